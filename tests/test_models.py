import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkdigit import Amount, ModelError, Reader
from inkdigit.calibration import Calibration
from inkdigit.neural.modelfile import BUNDLED, bundled_model, load_model

LINE = BUNDLED / "line.inkmodel"


def altered(path, **changes):
    with zipfile.ZipFile(LINE) as old, zipfile.ZipFile(path, "w") as new:
        new.writestr("model.json", json.dumps(json.loads(old.read("model.json")) | changes))
        new.writestr("network", old.read("network"))
        new.writestr("weights.npz", b"")
    return path


def test_a_model_survives_saving(tmp_path):
    bundled_model("line").save(tmp_path / "copy")
    assert load_model(tmp_path / "copy") == bundled_model("line")


def test_a_model_replaces_only_its_own_role(amount):
    strict = replace(bundled_model("line"), name="strict", calibration=Calibration(thresholds=()))
    reading = Reader([strict, BUNDLED / "detector.inkmodel"]).read(amount, Amount())
    assert reading.status == "review" and reading.model.startswith("strict@")
    with pytest.raises(ModelError, match="two of the models"):
        Reader([strict, LINE])


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-500], lambda b: b[:9000] + b"????" + b[9004:], lambda b: b""]
)
def test_a_damaged_model_is_refused(damage, tmp_path):
    (tmp_path / "model").write_bytes(damage(LINE.read_bytes()))
    with pytest.raises(ModelError, match="damaged"):
        Reader(tmp_path / "model")


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(ModelError, match="upgrade inkdigit"):
        Reader(altered(tmp_path / "model", format_version=2))


@given(
    st.sampled_from(["format_version", "role", "alphabet", "preparation", "calibration", "extra"]),
    st.sampled_from(
        [None, "x", [], 7.5, {"height": 0}, {"height": 10**9}, {"stretch": "wide"}, {"slope": 1}]
    ),
)
def test_nonsense_in_the_description_is_refused(tmp_path_factory, key, value):
    with pytest.raises(ModelError):
        Reader(altered(tmp_path_factory.getbasetemp() / "nonsense", **{key: value}))


def test_the_bundled_models_are_small():
    assert 1e6 < sum(path.stat().st_size for path in BUNDLED.iterdir()) < 15e6
