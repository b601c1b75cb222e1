import json
import zipfile
from dataclasses import replace
from decimal import Decimal

import cv2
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
        for member in (
            "weights.npz",
            "large-network",
            "large-weights.npz",
            "second-network",
            "second-weights.npz",
        ):
            new.writestr(member, b"")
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


def test_a_model_in_the_first_format_opens_whole(first_format_model, amount):
    model = load_model(first_format_model)
    assert (model.network, model.weights) == (
        bundled_model("line").network,
        bundled_model("line").weights,
    )
    assert model.calibration == Calibration(1.5, -0.25, ((0.01, 0.9),))
    # Its label is in stored results, and resuming compares it.
    assert replace(model, network=b"").label == "ours@510db67f9209"
    assert Reader(model).read(amount, Amount()).value == Decimal("1250.75")


def test_only_a_doubt_goes_to_the_second_network(amount):
    reader = Reader(replace(bundled_model("line"), second_network=b"will not load"))
    assert reader.read(amount, Amount()).status == "accepted"
    with pytest.raises(ModelError, match="will not load"):
        reader.read(cv2.blur(amount, (25, 9)), Amount())


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(ModelError, match="upgrade inkdigit"):
        Reader(altered(tmp_path / "model", format_version=4))


@given(
    st.sampled_from(
        ["format_version", "role", "alphabet", "preparation", "calibration", "engine", "extra"]
    ),
    st.sampled_from(
        [None, "x", [], 7.5, {"height": 0}, {"height": 10**9}, {"stretch": "wide"}, {"slope": 1}]
    ),
)
def test_nonsense_in_the_description_is_refused(tmp_path_factory, key, value):
    with pytest.raises(ModelError):
        Reader(altered(tmp_path_factory.getbasetemp() / "nonsense", **{key: value}))


def test_the_bundled_models_are_small():
    assert 1e6 < sum(path.stat().st_size for path in BUNDLED.iterdir()) < 15e6
