"""Cutting a line or a photo into characters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from inkdigit.classic.preprocess import close_gaps
from inkdigit.imaging.line import Grey

# Down, down-right, down-left, right, left.
_MOVES = ((1, 0), (1, 1), (1, -1), (0, 1), (0, -1))
CORNERS = ("top-left", "top-right", "bottom-left", "bottom-right")


class Segment(NamedTuple):
    ink: Grey  # trimmed
    x: int
    y: int

    @classmethod
    def around(cls, ink: Grey, x: int = 0, y: int = 0) -> "Segment":
        left, top, width, height = cv2.boundingRect(ink.astype(np.uint8))
        return cls(ink[top : top + height, left : left + width], x + left, y + top)

    @property
    def right(self) -> int:
        return int(self.x + self.ink.shape[1])

    @property
    def bottom(self) -> int:
        return int(self.y + self.ink.shape[0])


def merged(segments: Sequence[Segment]) -> Segment:
    x, y = min(s.x for s in segments), min(s.y for s in segments)
    ink = np.zeros((max(s.bottom for s in segments) - y, max(s.right for s in segments) - x), bool)
    for s in segments:
        ink[s.y - y : s.bottom - y, s.x - x : s.right - x] |= s.ink
    return Segment(ink, x, y)


def components(ink: Grey, smallest: int = 1) -> list[Segment]:
    """Connected components of at least `smallest` pixels, from left to right."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((ink > 0).astype(np.uint8))
    found = [
        Segment(labels[y : y + height, x : x + width] == label, x, y)
        for label, (x, y, width, height, area) in enumerate(boxes.tolist())
        if label and area >= smallest
    ]
    return sorted(found, key=lambda segment: segment.x + segment.right)


def drop_path(ink: Grey, row: int, column: int) -> Grey:
    """The column at which a drop from here leaves each row. It cuts down only when it is stuck."""
    height, width = ink.shape
    path, came_from = np.full(height, column), 0
    while row < height - 1:
        for down, right in _MOVES:
            back = not down and right == -came_from
            if not back and 0 <= column + right < width and not ink[row + down, column + right]:
                break
        else:
            down, right = 1, 0
        row, column, came_from = row + down, column + right, 0 if down else right
        path[row] = column
    return path


def drop_fall(ink: Grey, corner: str = "top-left") -> tuple[Grey, Grey]:
    """Split two touching characters along a falling drop's path (Congedo and others, 1995).

    The drop starts in the first gap, scanning from that corner, that has ink on both sides in the
    middle half of the image. Gives the left ink and the right.
    """
    if corner not in CORNERS:
        raise ValueError(f"corner must be one of {', '.join(CORNERS)}")
    down, right = -1 if "bottom" in corner else 1, -1 if "right" in corner else 1
    view, width = ink[::down, ::right] > 0, ink.shape[1]
    between = (
        np.maximum.accumulate(view, 1) & np.maximum.accumulate(view[:, ::-1], 1)[:, ::-1] & ~view
    )
    between[:, : width // 4] = between[:, width - width // 4 :] = False
    row, column = np.argwhere(between)[0] if between.any() else (0, width // 2)
    near = (np.arange(width) <= drop_path(view, int(row), int(column))[:, None])[::down, ::right]
    left = near if right == 1 else ~near
    return (ink > 0) & left, (ink > 0) & ~left


def best_drop_fall(segment: Segment, confidence: Callable[[list[Segment]], Grey]) -> list[Segment]:
    """Of the four variants' cuts, the one whose halves have the highest summed confidence."""
    variants = (drop_fall(segment.ink, corner) for corner in CORNERS)
    cuts = [(left, right) for left, right in variants if left.any() and right.any()]
    if not cuts:
        return [segment]
    halves = [Segment.around(half, segment.x, segment.y) for cut in cuts for half in cut]
    best = int(confidence(halves).reshape(-1, 2).sum(axis=1).argmax())
    return halves[2 * best : 2 * best + 2]


def over_segment(segment: Segment, narrowest: int) -> list[Segment]:
    """Slices no wider than a character, cut where the columns hold the least ink."""
    width = segment.ink.shape[1]
    if width < 2 * narrowest + 1:
        return [segment]
    cut = narrowest + int(segment.ink.sum(axis=0)[narrowest:-narrowest].argmin())
    parts = ((segment.ink[:, :cut], segment.x), (segment.ink[:, cut:], segment.x + cut))
    return [
        s
        for ink, x in parts
        if ink.any()
        for s in over_segment(Segment.around(ink, x, segment.y), narrowest)
    ]


def viterbi(
    emissions: dict[tuple[int, int], Grey], transitions: Grey
) -> list[tuple[int, int, int]]:
    """The likeliest way to group slices into characters, as (start, end, state) triples.

    `emissions[start, end]` holds each state's log probability for those slices as one character.
    `transitions[a, b]` is the log probability that b follows a; its last row is for the start.
    """
    states = transitions.shape[1]
    best = {0: np.append(np.full(states, -np.inf), 0)}
    back: dict[tuple[int, int], tuple[int, int]] = {}
    for (start, end), emitted in sorted(emissions.items()):
        ways = best[start][:, None] + transitions
        scores, known = (
            ways.max(axis=0) + emitted,
            best.setdefault(end, np.full(states + 1, -np.inf)),
        )
        for state in np.flatnonzero(scores > known[:states]).tolist():
            known[state], back[end, state] = scores[state], (start, int(ways[:, state].argmax()))
    path, end = [], max(best)
    state = int(best[end].argmax())
    while end:
        start, before = back[end, state]
        path.append((start, end, state))
        end, state = start, before
    return path[::-1]


def contour_digits(photo: Grey, painted: bool = False) -> list[Segment]:
    """Characters in a photo, by their outlines (Chychkarov and others). `painted` mends gaps."""
    blurred = cv2.GaussianBlur(photo, (5, 5), 0)
    light = cv2.threshold(blurred, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    ink = light == 0 if light.mean() > 127 else light > 0
    ink = close_gaps(ink, max(3, len(photo) // 12)) if painted else ink
    edges = cv2.Canny(ink.astype(np.uint8) * 255, 50, 150)
    # A median filter would erase edges one pixel wide, so they are thickened first.
    outlines = cv2.medianBlur(cv2.dilate(edges, np.ones((2, 2), np.uint8)), 3)
    found = cv2.findContours(outlines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return _characters(ink, [cv2.boundingRect(contour) for contour in found])


def mser_digits(photo: Grey) -> list[Segment]:
    """Characters as maximally stable extremal regions (Matas and others, 2002)."""
    blurred = cv2.GaussianBlur(photo, (3, 3), 0)
    ink = np.zeros(photo.shape, bool)
    if min(photo.shape) >= 3:
        dark = np.median(blurred) > blurred.mean()
        finder = cv2.MSER.create(min_area=20, max_area=photo.size // 3)
        for region in finder.detectRegions(blurred)[0]:
            x, y = np.transpose(region)
            ink[y, x] |= (blurred[y, x].mean() < blurred.mean()) == dark
    return _characters(ink, [(s.x, s.y, *s.ink.shape[::-1]) for s in components(ink)])


def _characters(ink: Grey, boxes: Sequence[Sequence[int]]) -> list[Segment]:
    tallest = max((height for *_, height in boxes), default=0)
    inside = [
        (ink[y : y + h, x : x + w], x, y)
        for x, y, w, h in sorted(map(tuple, boxes))
        if h > 0.45 * tallest
    ]
    return [Segment.around(part, x, y) for part, x, y in inside if part.any()]
