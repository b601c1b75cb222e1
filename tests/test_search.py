"""The search and the reader's decisions, on made-up network outputs."""

import itertools
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkdigit import Amount, Digits, Number, Reader
from inkdigit.alphabet import LINE_ALPHABET
from inkdigit.grammar.search import search
from inkdigit.imaging.line import Window
from inkdigit.models.calibration import Calibration
from inkdigit.models.protocols import Recogniser, View


class Fake(Recogniser):
    name, alphabet, calibration = "fake", LINE_ALPHABET, Calibration()

    def __init__(self, *symbols, faults=None):
        self.faults = faults or {}
        self.frames = np.zeros((2 * len(symbols) + 1, len(LINE_ALPHABET) + 1), np.float32)
        for index, choices in enumerate(symbols):
            for symbol, p in ({choices: 1} if isinstance(choices, str) else choices).items():
                self.frames[2 * index + 1, LINE_ALPHABET.index(symbol) + 1] = p
        self.frames[:, 0] = 1 - self.frames.sum(axis=1)

    def look(self, image):
        return View(self.frames, Window(0, 0, *image.shape[::-1]), self.faults, None)


def read(field, *symbols, max_error=0.01, **more):
    reader = Reader(max_error=max_error, recogniser=Fake(*symbols, **more))
    return reader.read(np.full((32, 100), 255, np.uint8), field)


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_search_agrees_with_brute_force(seed, length):
    alphabet, field = "17.", Number()
    frames = np.random.default_rng(seed).dirichlet([0.15] * 4, length).astype(np.float32)
    exact = Counter()
    for path in itertools.product(range(4), repeat=length):
        spelling = "".join(alphabet[c - 1] for c, _ in itertools.groupby(path) if c)
        if meaning := field.interpret(spelling):
            exact[meaning.values] += frames[range(length), path].prod() * meaning.usualness
    [(best, most)] = exact.most_common(1)
    candidates = search(frames, alphabet, field).candidates
    if most > 0.05:
        assert exact[candidates[0].meaning.values] == pytest.approx(most, abs=0.01)
        found = {c.meaning.values: c.probability for c in candidates}
        for values, p in exact.items():
            assert found.get(values, 0) / found[best] * most == pytest.approx(p, abs=0.03)


def test_spellings_of_one_value_add_up():
    reading = read(Amount(), "7", "2", {".": 0.4, ",": 0.35, "-": 0.25}, "8", "0")
    assert (reading.status, reading.text, reading.value) == ("accepted", "72.80", Decimal("72.80"))
    assert [round(c.confidence, 2) for c in reading.characters] == [1, 1, 0.4, 1, 1]


def test_a_doubtful_digit_gives_alternatives_and_follows_max_error():
    symbols = "4", {"1": 0.9, "7": 0.1}
    reading = read(Amount(), *symbols)
    assert (reading.status, reading.reasons) == ("review", ("low_confidence",))
    assert [(a.value, round(a.confidence, 3)) for a in reading.alternatives] == [(47, 0.1)]
    assert read(Amount(), *symbols, max_error=0.2).status == "accepted"
    assert read(Number(), *symbols).confidence < reading.confidence


def test_a_number_bent_to_its_check_digit_is_never_accepted():
    reading = read(Digits(check="luhn"), "1", {"3": 0.7, "8": 0.3}, max_error=0.9)
    assert (reading.value, reading.status, reading.reasons) == ("18", "review", ("check_failed",))


def test_a_check_digit_settles_a_small_doubt():
    symbols = "1", {"8": 0.97, "3": 0.03}
    assert read(Digits(), *symbols).status == "review"
    assert read(Digits(check="luhn"), *symbols).status == "accepted"


def test_characters_are_not_deleted_to_fit():
    reading = read(Digits(), *"12.5")
    assert (reading.status, reading.text, reading.value) == ("review", "12.5", None)


def test_a_value_out_of_range_is_shown_as_written():
    reading = read(Number(range="0..100"), *"150")
    assert (reading.value, reading.reasons) == (150, ("out_of_range",))


def test_an_ambiguous_form_shares_its_confidence():
    reading = read(Number(), *"1.500", max_error=0.9)
    assert reading.reasons == ("ambiguous_separator",)
    assert reading.confidence == pytest.approx(0.5, abs=0.01)
    assert {reading.value, reading.alternatives[0].value} == {Decimal("1.5"), 1500}


def test_blank_and_nearly_blank():
    assert read(Amount()).status == read(Amount(), "$").status == "blank"
    assert read(Amount(), {"1": 0.2}).status == "review"


def test_several_lines_point_to_find():
    assert read(Number(), "1", faults={"several_lines": 0.9}).reasons == (
        "several_lines",
        "use_find",
    )
