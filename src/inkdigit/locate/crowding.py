"""Notices a second cheque in the picture, which would otherwise go unread and unmissed."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

import numpy as np

from inkdigit.alphabet import MICR_SIGNS, digits_of
from inkdigit.imaging.geometry import Strip, transformed
from inkdigit.imaging.line import Grey
from inkdigit.locate.sheet import NO_FRONT, Sheet, is_cheque_shaped, view_of
from inkdigit.models.detector import Detector, Found
from inkdigit.models.outputs import CHEQUE_WIDTH

_USUAL_ASPECT = 2.3
# Away from the foot of its picture, the detector sees only pieces of a code line.
_MOST_PIECES, _FEWEST_DIGITS = 30, 6
_REACH = 6  # heights to either side of a piece
_SMALLEST_CHEQUE = 0.2  # of the picture's longer side, for the search


def holds_another_cheque(
    page: Grey, sheet: Sheet, detector: Detector, code_in: Callable[[Strip], str]
) -> bool:
    """`code_in` reads a strip as a code line."""
    outline, found = sheet.outline, list(sheet.code_lines)
    one_sheet = is_cheque_shaped(outline.height, outline.length)
    width = outline.length if one_sheet else min(outline.length, outline.height * _USUAL_ASPECT)
    if not one_sheet or page.size > 1.7 * outline.length * outline.height:
        found += _all_over(page, max(width, _SMALLEST_CHEQUE * max(page.shape)), detector)
    found.sort(key=lambda each: -each.score * each.strip.length)
    lines = [strip for strip, _ in found[:_MOST_PIECES]]

    @cache
    def is_code(line: Strip) -> bool:
        """The detector also takes rows of plain print for one."""
        text = code_in(line.padded(_REACH, 0.3))
        return len(digits_of(text)) >= _FEWEST_DIGITS and any(sign in text for sign in MICR_SIGNS)

    outside = (line for line in lines if not outline.overlaps(line))
    if one_sheet and sheet.evidence > NO_FRONT and any(map(is_code, outside)):
        return True
    pairs = (pair for pair in combinations(lines, 2) if _apart(*pair, width))
    return any(is_code(first) and is_code(second) for first, second in pairs)


def _all_over(page: Grey, cheque_width: float, detector: Detector) -> Iterator[Found]:
    """Cheques on one page need not lie the same way up."""
    whole = np.array(Strip.of_box(0, 0, *page.shape[::-1]).corners(), np.float32)
    for quarters in range(4):
        across = page.shape[1 - quarters % 2]
        corners, width = (
            np.roll(whole, quarters, axis=0),
            round(CHEQUE_WIDTH * across / cheque_width),
        )
        picture, to_page = view_of(page, corners, max(8, width))
        for strip, score in detector.look(picture, 1).strips("micr"):
            yield Found(transformed(strip, to_page), score)


def _apart(first: Strip, second: Strip, cheque_width: float) -> bool:
    """Whether they cannot be pieces of one line."""
    first, second = sorted((first, second), key=lambda strip: -strip.length)
    along, down = first.offset_of(second.x, second.y)
    span = abs(along) + (first.length + second.length) / 2
    return abs(down) > 2 * first.height + 0.1 * abs(along) or span > 1.05 * cheque_width
