"""Writing before it meets paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdigit.alphabet import OTHER_WRITING
from inkdigit.imaging.line import Grey, scaled

DIGIT_HEIGHT = 40
# Machine-made glyphs stand in cells of this height, on this row.
CELL_HEIGHT, BASELINE = 68, 54


@dataclass
class Ink:
    cover: Grey  # 255 where the paper is wholly covered
    spelling: str
    top: float = BASELINE - DIGIT_HEIGHT  # of the digits; strokes and commas may pass these
    bottom: float = BASELINE
    pitch: float = 0  # of the comb that the symbols stand in, if they do
    first_cell: float = 0
    # Where the first and last symbols lie, to know what a crop would cut.
    first: tuple[float, float] = (0, 0)
    last: tuple[float, float] = (0, 0)

    @property
    def height(self) -> float:
        return self.bottom - self.top


def columns_inked(cover: Grey) -> tuple[int, int]:
    x, _, width, _ = cv2.boundingRect(cover)
    return x, x + width


def in_a_row(cells: list[Grey], spelling: str, gap: int, pitch: int = 0) -> Ink:
    """Machine-made glyphs side by side, or centred in the cells of a comb."""
    if pitch:
        pitch = max(pitch, *(cell.shape[1] for cell in cells))
        lefts = [i * pitch + (pitch - cell.shape[1]) // 2 for i, cell in enumerate(cells)]
    else:
        lefts = np.cumsum([0] + [max(2, cell.shape[1] + gap) for cell in cells[:-1]]).tolist()
    width = max(left + cell.shape[1] for left, cell in zip(lefts, cells, strict=True))
    cover = np.zeros((CELL_HEIGHT, width), np.uint8)
    for left, cell in zip(lefts, cells, strict=True):
        target = cover[:, left : left + cell.shape[1]]
        np.maximum(target, cell, out=target)
    (a, b), (c, d) = columns_inked(cells[0]), columns_inked(cells[-1])
    first, last = (lefts[0] + a, lefts[0] + b), (lefts[-1] + c, lefts[-1] + d)
    return Ink(cover, spelling, pitch=pitch, first=first, last=last)


def joined(left: Ink, right: Ink, gap: int, spelling: str) -> Ink:
    """Two pieces of writing on one baseline."""
    above = round(max(left.bottom, right.bottom))
    below = max(ink.cover.shape[0] - round(ink.bottom) for ink in (left, right))
    shift = left.cover.shape[1] + gap
    cover = np.zeros((above + below, shift + right.cover.shape[1]), np.uint8)
    for ink, x in ((left, 0), (right, shift)):
        y = above - round(ink.bottom)
        cover[y : y + ink.cover.shape[0], x : x + ink.cover.shape[1]] = ink.cover
    last = (right.last[0] + shift, right.last[1] + shift)
    return Ink(cover, spelling, above - DIGIT_HEIGHT, above, first=left.first, last=last)


def lifted(image: Grey) -> Ink:
    """Real writing, taken off its white paper with its joins and shading. It is left unspelled."""
    cover = cv2.subtract(np.full_like(image, np.median(image)), image)
    cover = cv2.normalize(cover, cover, 0, 255, cv2.NORM_MINMAX)
    cover[cover < 20] = 0
    weights = cover.sum(axis=1) + 1e-3
    rows = np.arange(len(cover))
    middle = np.average(rows, weights=weights)
    height = max(12, 4 * np.average((rows - middle) ** 2, weights=weights) ** 0.5)
    scale = DIGIT_HEIGHT / height
    top = float(middle * scale - DIGIT_HEIGHT / 2)
    return Ink(scaled(cover, scale), OTHER_WRITING, top, top + DIGIT_HEIGHT)
