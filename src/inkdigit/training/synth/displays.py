"""Digits built from parts: seven segments, 5x7 dots, and the E-13B characters of a MICR line."""

from functools import cache

import cv2
import numpy as np

from inkdigit.alphabet import AMOUNT, DASH, DIGITS, ON_US, TRANSIT
from inkdigit.imaging.dots import DOT_ROWS, dot_pattern
from inkdigit.imaging.line import Grey
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.ink import BASELINE, CELL_HEIGHT, DIGIT_HEIGHT, Ink, in_a_row

_TOP = BASELINE - DIGIT_HEIGHT

_LIT_SEGMENTS = {
    "0": ("abcdef",),
    "1": ("bc",),
    "2": ("abdeg",),
    "3": ("abcdg",),
    "4": ("bcfg",),
    "5": ("acdfg",),
    "6": ("acdefg", "acdefg", "acdefg", "cdefg"),
    "7": ("abc", "abc", "abcf"),
    "8": ("abcdefg",),
    "9": ("abcdfg", "abcdfg", "abcdfg", "abcfg"),
    "-": ("g",),
}
# Each segment's two ends, as (column, row) on a grid of 2 by 3 corners.
_SEGMENT_ENDS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 1)),
    "c": ((1, 1), (1, 2)),
    "d": ((0, 2), (1, 2)),
    "e": ((0, 1), (0, 2)),
    "f": ((0, 0), (0, 1)),
    "g": ((0, 1), (1, 1)),
}

# Bars as left, top, right, bottom on a grid 7 wide and 9 high, flush right.
_E13B_BARS = {
    "0": "0,.6,1,8.4 6,.6,7,8.4 .6,0,6.4,1 .6,8,6.4,9",
    "1": "3,0,5,1.3 4,0,5,5.5 3,5,7,9",
    "2": "3,0,7,1 6,0,7,5 3,4,7,5 3,4,4,9 3,8,7,9",
    "3": "2,0,6,1 5,0,6,5 2,4,6,5 5,4.4,7,9 2,8,7,9",
    "4": "1,0,3,7 1,6,7,7 5,5,7,9",
    "5": "2,0,7,1 2,0,3,5 2,4,7,5 6,4,7,9 2,8,7,9",
    "6": "1,0,5,1 4,0,5,2.4 1,0,2,9 1,5,7,6 6,5,7,9 1,8,7,9",
    "7": "2,0,7,1 2,0,3,3 6,0,7,3.8 5,3.3,6.5,4.3 4,4,5.2,9",
    "8": "1,0,6,1 1,0,2,5 5,0,6,5 1,4,6,5 0,4.5,2,9 5,4.5,7,9 0,8,7,9",
    "9": "1,0,7,1 1,0,2,5 1,4,7,5 6,0,7,5 5,4.5,7,9",
    TRANSIT: "0,1.5,2,7.5 4,0,7,3 4,6,7,9",
    AMOUNT: "0,5,2,9 3,2.5,4,6.5 5,0,7,4",
    ON_US: "0,1.5,1,7.5 2,1.5,3,7.5 4,.5,7,4.5",
    DASH: "0,2.5,2,6.5 3,2.5,5,6.5 6,2.5,7,6.5",
    " ": "",
}


def seven_segment(spelling: str, chance: Chance) -> Ink:
    thick, width = chance.spread(2, 7.5), chance.uniform(13, 26)
    gap, spacing = chance.uniform(0, 1.8), chance.randint(5, 15)
    if chance.happens(0.5):
        # The slim digits of a utility meter.
        thick, gap, spacing = chance.uniform(2, 4.2), chance.uniform(0, 0.9), chance.randint(5, 10)
    unlit = int(chance.uniform(15, 85)) if chance.happens(0.25) else 0
    variant, half = chance.randrange(12), thick / 2
    width = max(width, 2.6 * thick)
    bars = {}
    for name, ends in _SEGMENT_ENDS.items():
        a, b = np.array(ends) * (width - thick, (DIGIT_HEIGHT - thick) / 2) + (half, _TOP + half)
        on = (b - a) / np.hypot(*(b - a))
        a, b, on, side = a + on * gap, b - on * gap, on * half, on[::-1] * half
        outline = [a, a + on + side, b - on + side, b, b - on - side, a + on - side]
        bars[name] = (np.array(outline) * 16).astype(np.int32)
    cells: list[Grey] = []
    for symbol in spelling:
        if symbol in ".:":
            radius = min(spacing / 2, max(1.2, half * chance.uniform(0.6, 1.3)))
            for y in (BASELINE - radius + chance.uniform(0, 2),) if symbol == "." else (26, 43):
                centre = (int((width + spacing / 2) * 16), int(y * 16))
                cv2.circle(cells[-1], centre, int(radius * 16), 255, -1, cv2.LINE_AA, 4)
            continue
        cell = np.zeros((CELL_HEIGHT, int(width) + spacing + 1), np.uint8)
        lit = _LIT_SEGMENTS[symbol][variant % len(_LIT_SEGMENTS[symbol])]
        for name in bars if unlit else lit:
            level = chance.randint(205, 255) if name in lit else unlit
            cv2.fillConvexPoly(cell, bars[name], level, cv2.LINE_AA, 4)
        if symbol == "-" and chance.happens(0.6):
            # A sign of its own: short, and often some way from the digits.
            short = cell[:, int(width * chance.uniform(0, 0.45)) :]
            cell = np.pad(short, ((0, 0), (0, chance.randint(0, 24)))) if not unlit else cell
        cells.append(cell)
    if spelling[-2:-1] == "." and chance.happens(0.5):
        # Meters often show their tenths small.
        scale = chance.uniform(0.4, 0.75)
        shrink = np.array(
            [[scale + chance.uniform(0, 0.15), 0, 1], [0, scale, (1 - scale) * BASELINE]]
        )
        cells[-1] = cv2.warpAffine(cells[-1], shrink, cells[-1].shape[::-1])
    if unlit and chance.happens(0.4):
        dark = np.zeros((CELL_HEIGHT, int(width) + spacing), np.uint8)
        cv2.fillPoly(dark, list(bars.values()), unlit, cv2.LINE_AA, 4)
        cells = [dark] * chance.randint(1, 2) + cells
    return in_a_row(cells, spelling, -1)


def dot_matrix(spelling: str, chance: Chance, in_comb: bool = False) -> Ink:
    spelling = "".join(symbol for symbol in spelling if symbol in DOT_ROWS)
    across, size = chance.choice((4, 5, 5, 6, 6)), chance.randint(4, 7)
    faulty = chance.uniform(0.01, 0.07) if chance.happens(0.35) else 0
    unlit, variant = chance.choice((0, 0, 0, 0, 35)), chance.randrange(36)
    cells = []
    for symbol in spelling:
        lit = dot_pattern(symbol, variant)
        if faulty and symbol in DIGITS:
            lit ^= chance.arrays.random(lit.shape) < faulty
        cell = np.zeros((CELL_HEIGHT, 5 * across + 4), np.uint8)
        cell[_TOP + 2 : BASELINE : 6, 4::across] = np.where(lit, 255, unlit)
        cells.append(cell)
    ink = in_a_row(cells, spelling, chance.randint(0, 8), chance.randint(48, 95) if in_comb else 0)
    ink.cover = cv2.dilate(ink.cover, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size)))
    return ink


@cache
def _e13b(symbol: str) -> Grey:
    unit = 4 * DIGIT_HEIGHT / 9
    cell = np.zeros((4 * CELL_HEIGHT, 4 * 43), np.uint8)
    for bar in _E13B_BARS[symbol].split():
        left, top, right, bottom = (round(float(edge) * unit) for edge in bar.split(","))
        cell[4 * _TOP + top : 4 * _TOP + bottom, 24 + left : 24 + right] = 255
    return cv2.resize(cell, (43, CELL_HEIGHT), interpolation=cv2.INTER_AREA)


def e13b(spelling: str, chance: Chance) -> Ink:
    cells = [np.tile(_e13b(s), chance.randint(1, 3) if s == " " else 1) for s in spelling]
    ink = in_a_row(cells, spelling, 0)
    # Blurring and cutting at a level rounds the corners and spreads or starves the ink.
    level = chance.uniform(55, 140)
    ink.cover = cv2.addWeighted(
        blurred := cv2.GaussianBlur(ink.cover, (7, 7), 1.6), 5, blurred, 0, 128 - 5 * level
    )
    return ink
