"""Symbols on a matrix of 5x7 dots."""

import numpy as np

from inkdigit.imaging.line import Grey

# Rows from the top, one base-32 figure each, whose bits are the five dots.
DOT_ROWS = {
    "0": ("ehhhhhe", "ehjlphe", "4ahhha4"),
    "1": ("4c4444e", "4c44444", "4ck444v"),
    "2": ("eh1248v", "eh1eggv", "eh168gv"),
    "3": ("v2421he", "eh161he", "u11e11u"),
    "4": ("26aiv22", "hhhv111"),
    "5": ("vgu11he", "vggu11u"),
    "6": ("68guhhe", "ehguhhe"),
    "7": ("v124888", "v11248g", "vh12444"),
    "8": ("ehhehhe",),
    "9": ("ehhf12c", "ehhf1he"),
    "*": (
        "04lel40",
        "0level0",
        "0aevea0",
        "0hevel0",
        "0a4v4a0",
        "0re4er0",
        "0lealel",
        "0heveh0",
        "lal4lal",
        "0halah0",
        "0lalal0",
        "0la4al0",
    ),
    "x": ("0ha4ah0", "00ha4ah"),
    "#": ("aavavaa",),
    "$": ("4fke5u4",),
    "-": ("000v000",),
    "+": ("044v440",),
    "=": ("00v0v00",),
    ".": ("00000cc",),
    ",": ("0000c48",),
    ":": ("0cc0cc0",),
    "/": ("01248g0",),
    " ": ("0000000",),
}


def dot_pattern(symbol: str, variant: int = 0) -> Grey:
    rows = DOT_ROWS[symbol][variant % len(DOT_ROWS[symbol])]
    return np.array([[int(row, 32) >> bit & 1 for bit in (4, 3, 2, 1, 0)] for row in rows], bool)
