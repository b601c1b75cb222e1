"""Finding ink by its pixels alone: the check on a network that saw nothing."""

import cv2
import numpy as np

from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, scaled

_MOST_PIXELS = 1_500_000
_FAINTEST_INK = 14  # grey levels
_SMALLEST_MARK = 7  # pixels high; dust is smaller


def stray_ink(image: Grey) -> Strip | None:
    """The rectangle around all marks that are neither ruling, texture nor dust."""
    scale = min(1.0, (_MOST_PIXELS / image.size) ** 0.5)
    smooth = cv2.GaussianBlur(scaled(image, scale), (3, 3), 0)
    rows, columns = smooth.shape
    # Mirrored, or a frame on the very edge would pass for paper at its corners.
    paper = cv2.medianBlur(cv2.copyMakeBorder(smooth, 10, 10, 10, 10, cv2.BORDER_REFLECT), 21)
    detail = cv2.absdiff(smooth, paper[10:-10, 10:-10])
    level = max(_FAINTEST_INK, 7 * float(np.median(detail[::2, ::2])))
    inked = (detail > level).astype(np.uint8)
    if not inked.any():
        return None
    rules = np.zeros_like(inked)
    for along, across in (
        ((1, max(9, columns // 3)), (3, 1)),
        ((max(9, rows * 3 // 5), 1), (1, 3)),
    ):
        thickened = cv2.dilate(inked, np.ones(across, np.uint8))
        rules[cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones(along, np.uint8)) > 0] = 1
    inked[cv2.dilate(rules, np.ones((7, 7), np.uint8)) > 0] = 0
    marks = cv2.connectedComponentsWithStats(inked)[2][1:]
    marks = marks[
        (marks[:, cv2.CC_STAT_HEIGHT] >= _SMALLEST_MARK) & (marks[:, cv2.CC_STAT_AREA] > 14)
    ]
    if not len(marks):
        return None
    left, top = marks[:, :2].min(axis=0).tolist()
    right, bottom = (marks[:, :2] + marks[:, 2:4]).max(axis=0).tolist()
    return Strip.of_box(left, top, right - left, bottom - top).scaled(1 / scale)
