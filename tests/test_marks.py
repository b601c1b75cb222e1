"""Marks that are not digits, and plain numbers that are easy to miss, with the bundled model."""

from decimal import Decimal

import numpy as np
import pytest

from inkdigit import Amount, Digits, Number
from inkdigit.training.synth import machine, marks, specimens
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.ink import in_a_row

SEEDS = range(8)


def printed(text, seed):
    return specimens.on_paper(
        machine.printed(text, specimens.materials().fonts, Chance(seed)), seed
    )


@pytest.mark.parametrize("draw", [printed, specimens.field])
def test_brackets_leave_the_sign_in_doubt(draw, reader):
    readings = list(reader.read_many([draw("(798.89)", seed) for seed in SEEDS]))
    assert {r.status for r in readings} == {"review"}
    doubted = [r for r in readings if r.reasons == ("ambiguous_sign",)]
    assert len(doubted) >= 6
    assert {doubted[0].value, doubted[0].alternatives[0].value} == {
        Decimal("798.89"),
        Decimal("-798.89"),
    }


def test_no_range_settles_brackets():
    for field in (Number(range="0.."), Amount(range="0..")):
        assert field.interpret("(12)").doubt == "ambiguous_sign"


@pytest.mark.parametrize(
    "text", ["884g", "12kg", "~73", "<5", ">40", "5'4\"", "A1234", "45%", "36°"]
)
def test_what_stands_beside_a_number_is_never_joined_to_it(text, reader):
    assert {r.status for r in reader.read_many([printed(text, s) for s in SEEDS])} == {"review"}


@pytest.mark.parametrize("field", [Number(), Amount(), Digits()])
def test_two_numbers_far_apart_are_not_one(field, reader):
    left, right = specimens.field("84"), specimens.field("598")
    reading = reader.read(np.hstack([np.pad(left, ((0, 0), (0, 130)), "edge"), right]), field)
    assert reading.status == "review" and "several_numbers" in reading.reasons


@pytest.mark.parametrize("turn", [np.s_[::-1, ::-1], np.s_[:, ::-1], np.s_[::-1]])
def test_writing_upside_down_or_mirrored(turn, reader):
    readings = reader.read_many([specimens.field("6847", seed)[turn] for seed in SEEDS])
    assert all("upside_down" in reading.reasons for reading in readings)


def test_an_overwritten_digit_is_seldom_accepted(reader):
    inks = [marks.overwritten(specimens.materials(), Chance(seed)) for seed in range(100)]
    readings = reader.read_many([specimens.on_paper(ink) for ink in inks])
    assert sum(reading.status == "accepted" for reading in readings) <= 3


def tidily(seed):
    writer = marks.Marker(specimens.materials().glyphs, Chance(seed))
    vars(writer).update(vars(specimens.tidy_writer(seed)))
    return writer


@pytest.mark.parametrize(
    ("way", "text"),
    [("guarded", "375"), ("ticked", "58"), *(("with_plain_ones", n) for n in ("1", "11", "41"))],
)
def test_plain_numbers_that_invite_a_mistake(way, text, reader):
    inks = [getattr(tidily(seed), way)(text) for seed in SEEDS]
    readings = list(reader.read_many([specimens.on_paper(ink) for ink in inks]))
    assert sum(r.value == int(text) for r in readings) >= 7
    assert all(r.status == "review" or r.value == int(text) for r in readings)


def test_a_raised_point_is_a_point(reader):
    font = specimens.materials().fonts.printed[0]
    cells = [np.roll(font.glyph(s), -18 * (s == "."), axis=0) for s in "29.95"]
    assert reader.read(specimens.on_paper(in_a_row(cells, "29.95", 1))).text == "29.95"
