import json
import zipfile
from dataclasses import replace
from decimal import Decimal

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkdigit import Amount, ChequeReader, ModelError, Reader
from inkdigit.models.calibration import Calibration, logistic
from inkdigit.models.file import BUNDLED, bundled_model, load_model
from inkdigit.pipeline import Page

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


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_in_an_earlier_format_opens_whole(version, earlier_models, amount, cheque):
    model = load_model(earlier_models[version])
    with zipfile.ZipFile(earlier_models[version]) as stored:
        assert (model.network, model.weights) == (
            stored.read("network"),
            stored.read("weights.npz"),
        )
        assert model.second_weights == (stored.read("large-weights.npz") if version == 2 else b"")
    assert model.calibration == Calibration(1.5, -0.25, ((0.01, 0.9),))
    # Its label is in stored results.
    assert replace(model, network=b"", second_network=b"").label == "ours@510db67f9209"
    reader = Reader(model)
    sharp, blurred = reader.read_many([amount, cv2.blur(amount, (25, 9))], Amount())
    assert (sharp.status, sharp.value, blurred.status) == ("accepted", Decimal("1250.75"), "review")
    assert ChequeReader(reader).read(cheque).fields["amount"].value == Decimal("2480.50")


def test_an_earlier_model_keeps_its_own_confidence(earlier_models, amount):
    [judged] = Reader(earlier_models[2]).judge_pages([Page("", 1, amount)], Amount())
    assert judged.reading.confidence == round(logistic(1.5 * judged.features["score"] - 0.25), 6)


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
        [
            "format_version",
            "role",
            "outputs",
            "alphabet",
            "preparation",
            "calibration",
            "engine",
            "extra",
        ]
    ),
    st.sampled_from(
        [None, "x", [], 7.5, {"height": 0}, {"height": 10**9}, {"stretch": "wide"}, {"slope": 1}]
    ),
)
def test_nonsense_in_the_description_is_refused(tmp_path_factory, key, value):
    with pytest.raises(ModelError):
        Reader(altered(tmp_path_factory.getbasetemp() / "nonsense", **{key: value}))


def test_the_bundled_models_are_small():
    assert 1e6 < sum(path.stat().st_size for path in BUNDLED.glob("*.inkmodel")) < 25e6
