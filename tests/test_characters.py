"""Single characters, and writing at any angle."""

import cv2
import numpy as np
import pytest
from conftest import records, run, save
from PIL import Image

from inkdigit import Char, Digits, Reader, UsageError
from inkdigit.training.synth import machine, specimens
from inkdigit.training.synth.chance import Chance


def letter(text):
    return specimens.on_paper(
        machine.printed_words(text, specimens.materials().fonts.printed, Chance(0))
    )


def turned(picture, degrees):
    return Image.fromarray(picture).rotate(
        degrees, Image.BICUBIC, True, fillcolor=int(np.median(picture))
    )


@pytest.mark.parametrize("text", "AEHRbdeh37")
def test_one_character(text, reader):
    picture = letter(text)
    framed = cv2.rectangle(
        picture.copy(), (1, 1), (picture.shape[1] - 2, picture.shape[0] - 2), 20, 2
    )
    for form in (picture, 255 - picture, framed):
        reading = reader.read(form, Char())
        assert (reading.value, reading.text) == (text, text)
    assert reading.model.startswith("inkdigit-character@")


def test_look_alikes_are_doubtful_until_the_alphabet_settles_them(reader, tmp_path):
    ring = specimens.field("0")
    reading = reader.read(ring, Char())
    assert reading.status == "review" and {reading.value, reading.alternatives[0].value} <= set(
        "0Oo"
    )
    done = run(
        "read",
        save(ring, tmp_path / "o.png"),
        "--field",
        "char",
        "--alphabet",
        "A-Z",
        "--format",
        "jsonl",
    )
    assert [(r["text"], r["value"]) for r in records(done.stdout)] == [("O", "O")]


def test_what_is_not_one_allowed_character_is_not_accepted(reader):
    assert reader.read(specimens.field("482"), Char()).status == "review"
    assert reader.read(letter("H"), Char(alphabet="0-9")).status == "review"
    assert reader.read(np.full((40, 40), 230, np.uint8), Char()).value is None
    with pytest.raises(UsageError):
        Char(alphabet="A,B")


@pytest.mark.parametrize("degrees", [0, 50, 90, 200])
def test_a_line_at_any_angle(degrees):
    assert (
        Reader(any_angle=True).read(turned(specimens.field("20347"), degrees), Digits()).value
        == "20347"
    )


def test_six_against_nine_goes_to_review_unless_the_field_decides():
    reader, six = Reader(any_angle=True, max_error=0.2), turned(specimens.field("6"), 130)
    reading = reader.read(six, Digits())
    assert "ambiguous_orientation" in reading.reasons and {
        reading.value,
        reading.alternatives[0].value,
    } == {"6", "9"}
    assert reader.read(six, Digits(range="5..7")).value == "6"
