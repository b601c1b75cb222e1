"""Pen paths: drawing them from shapes, and what haste does to them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.training.synth.chance import Chance

Points = NDArray[np.float32]

POINTS_PER_HEIGHT = 64
_SHORTEST_BENT = 24  # points; dots and ticks are left as they are


def spline(knots: Points, steps: int = 8) -> Points:
    """The Catmull-Rom curve through the knots."""
    padded = np.concatenate([2 * knots[:1] - knots[1:2], knots, 2 * knots[-1:] - knots[-2:-1]])
    before, start, end, after = (padded[i : len(knots) - 1 + i, None] for i in range(4))
    t = np.linspace(0, 1, steps, endpoint=False, dtype=np.float32)[:, None]
    curve = start + 0.5 * t * (
        end
        - before
        + t * (2 * before - 5 * start + 4 * end - after + t * (3 * (start - end) + after - before))
    )
    return np.concatenate([curve.reshape(-1, 2), knots[-1:]]).astype(np.float32)


def along(stroke: Points) -> Points:
    """Evenly spaced points with a pressure that eases at both ends."""
    distance = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    at = np.linspace(0, distance[-1], int(distance[-1] * POINTS_PER_HEIGHT) + 2)
    pressure = np.ones_like(at)
    if distance[-1] > 0.3:
        pressure = np.minimum(1, np.minimum(0.75 + 3 * at, 0.5 + 3 * (at[-1] - at)))
    columns = [np.interp(at, distance, stroke[:, 0]), np.interp(at, distance, stroke[:, 1])]
    return np.stack([*columns, pressure], axis=1).astype(np.float32)


def varied_strokes(shape: str, chance: Chance) -> list[Points]:
    """One writer's version of a shape from `allographs`, in digit heights."""
    strokes = []
    for stroke in shape.split("|"):
        runs = [[point.split(",") for point in run.split()] for run in stroke.split(">")]
        knots = np.array([point for run in runs for point in run], np.float32) / 100
        reach = min(1.0, float(np.ptp(knots, axis=0).max()) + 0.1)
        knots += chance.arrays.normal(0, chance.uniform(0.02, 0.045) * reach, knots.shape)
        knots += chance.arrays.normal(0, 0.025, 2)
        corners = np.cumsum([0] + [len(run) for run in runs])
        pieces: list[Points] = [
            knots.astype(np.float32)[max(0, a - 1) : b]
            for a, b in zip(corners, corners[1:], strict=False)
        ]
        strokes.append(np.concatenate([spline(piece) for piece in pieces]))
    return strokes


def dragged(strokes: list[Points], chance: Chance) -> list[Points]:
    """The strokes as one, the pen never quite leaving the paper."""
    parts = [strokes[0]]
    for stroke in strokes[1:]:
        link = along(np.stack([parts[-1][-1, :2], stroke[0, :2]]))
        link[:, 2] = chance.uniform(0.25, 1)
        parts += [link, stroke]
    return [np.concatenate(parts)]


def hurried(stroke: Points, haste: float, chance: Chance) -> Points:
    """The path of a quick pen: ends run on, corners round off or loop, and the aim drifts."""
    if len(stroke) < _SHORTEST_BENT:
        return stroke
    path = _ended(_ended(stroke[::-1], haste, chance)[::-1], haste, chance)
    span = 1 + 2 * int(chance.uniform(1, 3 + 6 * haste))
    path = np.asarray(cv2.blur(path, (1, span), borderType=cv2.BORDER_REPLICATE), np.float32)
    # Wrist and fingers fall out of step, which turns a cusp into a loop.
    lag = min(len(path) // 8, int(abs(chance.gauss(0, 3.2 * haste))))
    if lag:
        axis = chance.randrange(2)
        path[:-lag, axis] = path[lag:, axis]
        path = path[:-lag]
    drift = chance.arrays.standard_normal((len(path) // 45 + 2, 3), np.float32)
    drift *= np.array([0.035 * haste, 0.035 * haste, 0.08], np.float32)
    return np.asarray(path + cv2.resize(drift, (3, len(path))), np.float32)


def _ended(stroke: Points, haste: float, chance: Chance) -> Points:
    """Stopped short, run on in a curve, or flicked away as the pen lifts."""
    way = chance.random() / haste
    if way < 0.2:
        return stroke[: -chance.randint(1, min(8, len(stroke) // 8))]
    if way > 0.55:
        return stroke
    count = chance.randint(3, 14)
    heading = np.arctan2(*(stroke[-1, 1::-1] - stroke[-5, 1::-1]))
    if way > 0.42:
        heading += chance.choice((-1, 1)) * chance.uniform(1.5, 2.8)
    headings = heading + chance.gauss(0, 0.07) * np.arange(count)
    steps = [np.cos(headings), np.sin(headings), np.full(count, -chance.uniform(0, 2))]
    more = stroke[-1] + np.stack(steps, axis=1).cumsum(axis=0) / POINTS_PER_HEIGHT
    return np.concatenate([stroke, more], dtype=np.float32)
