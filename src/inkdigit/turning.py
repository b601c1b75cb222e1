"""Reads a digit or a line whose way up is unknown."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, scaled
from inkdigit.looking import Evidence
from inkdigit.reading import Value

_WORKING_SIDE = 256
_DEGREES_APART = 15
_RIVAL = 0.9  # of the best score: another value, another way up, reads about as well


def strips_around_ink(image: Grey) -> list[Strip]:
    """Level strips round the ink at each likely angle: all round a digit, along a line."""
    scale = min(1.0, _WORKING_SIDE / max(image.shape))
    small = scaled(image, scale)
    small = cv2.GaussianBlur(small, (3, 3), 0)
    ink = cv2.absdiff(small, np.full_like(small, np.median(small)))
    rows, columns = np.nonzero(ink > cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)[0])
    if len(rows) < 3 or ink.max() < 12:
        return []
    x, y = (np.stack([columns, rows]) + 0.5) / scale
    variances, axes = np.linalg.eigh(np.cov(x, y))
    main = math.atan2(axes[1, 1], axes[0, 1])
    # A lone 1 is long too, so a long shape is also tried upright.
    step = 90 if variances[1] > 7 * variances[0] else _DEGREES_APART
    strips = []
    for degrees in range(0, 360, step):
        axis = Strip(0, 0, 0, 0, main + math.radians(degrees))
        along, down = (np.asarray(offsets) for offsets in axis.offset_of(x, y))
        centre = axis.point((along.min() + along.max()) / 2, (down.min() + down.max()) / 2)
        strips.append(
            Strip(*centre, np.ptp(along) + 1, max(4, np.ptp(down) + 1), axis.angle).padded(
                0.35, 0.22
            )
        )
    return strips


def best_way_up(strips: list[Strip], weigh: Callable[[Strip], Evidence]) -> Evidence:
    """The clearest reading. Values that read well some other way up count against it."""
    views = [weigh(strip) for strip in strips]
    best_of: dict[tuple[Value, ...], tuple[float, Evidence]] = {}
    for view in views:
        if view.candidates and (values := view.candidates[0].meaning.values):
            score = view.candidates[0].probability * (1 - max(view.faults.values(), default=0))
            if score > best_of.get(values, (-1, None))[0]:
                best_of[values] = score, view
    if not best_of:
        return views[0]
    ranked = sorted(best_of.values(), key=lambda pair: -pair[0])
    odds = [score / (1.001 - score) for score, _ in ranked]
    best = ranked[0][1]
    candidates = [view.candidates[0] for _, view in ranked]
    for candidate, each in zip(candidates, odds, strict=True):
        candidate.probability = each / (sum(odds) + 1)
    faults = (
        best.faults | {"ambiguous_orientation": 0.5}
        if len(ranked) > 1 and ranked[1][0] > _RIVAL * ranked[0][0]
        else best.faults
    )
    return Evidence(candidates, best.as_seen, faults, best.looks)
