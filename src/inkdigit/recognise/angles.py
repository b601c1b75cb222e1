"""Reads a digit or a line whose way up is unknown."""

import math
from dataclasses import replace

import cv2
import numpy as np

from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, scaled
from inkdigit.recognise.evidence import Evidence
from inkdigit.records import Value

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


def best_way_up(ways: list[Evidence]) -> Evidence:
    """The clearest reading. Values that read well some other way up count against it."""
    best_of: dict[tuple[Value, ...], tuple[float, Evidence]] = {}
    for way in ways:
        if way.candidates and (values := way.candidates[0].meaning.values):
            score = way.candidates[0].probability * (1 - max(way.faults.values(), default=0))
            if score > best_of.get(values, (-1, None))[0]:
                best_of[values] = score, way
    if not best_of:
        return ways[0]
    ranked = sorted(best_of.values(), key=lambda pair: -pair[0])
    odds = [score / (1.001 - score) for score, _ in ranked]
    candidates = [
        replace(way.candidates[0], probability=each / (sum(odds) + 1))
        for (_, way), each in zip(ranked, odds, strict=True)
    ]
    best = ranked[0][1]
    if len(ranked) > 1 and ranked[1][0] > _RIVAL * ranked[0][0]:
        best.faults["ambiguous_orientation"] = 0.5
    return replace(best, candidates=candidates)
