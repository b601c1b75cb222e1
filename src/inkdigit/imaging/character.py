"""A crop of one character becomes the picture its network sees, in training and in reading."""

import cv2
import numpy as np

from inkdigit.imaging.line import Grey, Window, resized, scaled

SIDE = 32
_WORKING_SIDE = 96
_FAINTEST_INK = 12  # grey levels


def prepare_character(image: Grey) -> tuple[Grey, Window | None]:
    """Bright ink, centred, and where it was. The window is None if there is no ink.

    A character that is small in its crop stays a little smaller here: that is all that tells c
    from C.
    """
    scale = min(1.0, _WORKING_SIDE / min(image.shape), 4 * _WORKING_SIDE / max(image.shape))
    small = scaled(image, scale)
    small = cv2.GaussianBlur(small, (3, 3), 0.6)
    # In a tight crop much is ink, but little of the edge; in a ruled cell it is the other way.
    paper = np.concatenate(
        [small[0], small[-1], small[:, 0], small[:, -1], small[::2, ::2].ravel()]
    )
    ink = small.astype(np.float32) - float(np.median(paper))
    ink = np.maximum(ink if ink.max() > -ink.min() else -ink, 0)
    _erase_frame(ink)
    picture, strongest = np.zeros((SIDE, SIDE), np.uint8), float(ink.max())
    if strongest < _FAINTEST_INK:
        return picture, None
    x, y, width, height = cv2.boundingRect((ink > 0.4 * strongest).astype(np.uint8))
    fit = (18 + 12 * min(1, max(height, 0.7 * width) / len(ink) / 0.8)) / max(width, height)
    columns, rows = max(1, round(width * fit)), max(1, round(height * fit))
    fitted = resized(ink[y : y + height, x : x + width], columns, rows)
    top, left = (SIDE - rows) // 2, (SIDE - columns) // 2
    picture[top : top + rows, left : left + columns] = fitted * (255 / max(1, float(fitted.max())))
    return picture, Window(*(round(edge / scale) for edge in (x, y, x + width, y + height)))


def _is_rule(ruled: Grey, inked: Grey) -> bool:
    """Unlike the bar of a tightly cropped T, a rule is thin and has a clear line inside it."""
    inner = inked[ruled[-1] + 2, len(inked[0]) // 7 : -len(inked[0]) // 7]
    return len(ruled) <= max(3, len(inked) // 16) and not inner.any()


def _erase_frame(ink: Grey) -> None:
    """Rub out a cell's ruling: lines along the edge that stand clear of what is inside."""
    inked = ink > max(_FAINTEST_INK, 0.3 * float(ink.max()))
    if min(ink.shape) < 24:
        return
    for view, mask in ((ink, inked), (ink.T, inked.T)):
        for lines, flags in ((view, mask), (view[::-1], mask[::-1])):
            cover = flags[: len(flags) // 7 + 2].mean(axis=1)
            ruled = np.flatnonzero(cover[:-2] > 0.85)
            if len(ruled) and _is_rule(ruled, flags):
                lines[: ruled[-1] + 2] = 0
