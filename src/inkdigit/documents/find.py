"""Every number in a photo or page."""

from typing import NamedTuple

import cv2
import numpy as np

from inkdigit.errors import InputError
from inkdigit.fields import Field, Number
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import Source, each_page, source_name
from inkdigit.neural.detector import Found
from inkdigit.reader import Reader, default_reader
from inkdigit.reading import Reading

_NUMBER = Number()
_MOST_PIXELS = 2_200_000  # that the detector looks at in one go
_SCALE_STEP = 2.2
_SMALLEST_SIDE = 180
_BEST_HEIGHTS = (9, 52)  # of writing, in the detector's pixels
_SURELY_WRITING = 0.6
_NOT_ASKED_FOR = {
    "not_a_number",
    "not_this_field",
    "wrong_length",
    "out_of_range",
    "wrong_decimals",
}


class _Number(NamedTuple):
    strip: Strip
    reading: Reading


class Finder:
    """Finds and reads numbers. The field is also a filter: what it cannot hold is left out."""

    def __init__(self, reader: Reader | None = None, field: Field = _NUMBER) -> None:
        self.reader, self.field = reader or default_reader(), field

    def find(self, source: Source) -> list[Reading]:
        """In reading order. A page with no number gives one `blank` record."""
        name = source_name(source)
        return [r for number, page in each_page(source) for r in self.read_page(page, name, number)]

    def read_page(self, page: Grey | InputError, source: str, number: int) -> list[Reading]:
        if isinstance(page, InputError):
            return [self.reader.read_page(page, self.field, source, number)]
        numbers = []
        for rivals in _grouped(self._candidates(page)):
            numbers += self._best_of(rivals, page, source, number)
        nothing = Reading(
            source, number, "blank", reasons=("no_number_found",), model=self.reader.recogniser.name
        )
        return _in_reading_order(numbers) or [nothing]

    def _candidates(self, page: Grey) -> list[Found]:
        scale = min(1.0, (_MOST_PIXELS / page.size) ** 0.5)
        scales = [scale]
        while max(page.shape) * (scale := scale / _SCALE_STEP) > _SMALLEST_SIDE:
            scales.append(scale)
        found = []
        for scale in scales:
            low = 7 if scale == scales[0] else _BEST_HEIGHTS[0]
            high = np.inf if scale == scales[-1] else _BEST_HEIGHTS[1]
            strips = self.reader.detector.look(page, scale).strips("number")
            found += [f for f in strips if low <= f.strip.height * scale <= high and f.score > 0.45]
        return found

    def _best_of(self, rivals: list[Found], page: Grey, source: str, number: int) -> list[_Number]:
        """Different scales may each have seen a number whole, in part, or run into the next."""
        read = []
        for strip, score in rivals:
            reading = self.reader.scored(
                page, self.field, source, number, strip.padded(0.45, 0.25)
            ).reading
            worth = score * (0.15 + reading.confidence) * len(reading.characters) ** 1.15
            read.append((worth, score, _Number(strip, reading)))
        kept: list[_Number] = []
        read.sort(key=lambda each: -each[0])
        for _, score, candidate in read:
            reading = candidate.reading
            if any(_overlap(candidate.strip, other.strip) for other in kept):
                continue
            if reading.value is None or _NOT_ASKED_FOR.intersection(reading.reasons):
                continue
            if reading.confidence * score < 0.1:
                continue
            disputed = any(
                other.reading.value != reading.value
                and other.reading.confidence > 0.5
                and len(other.reading.characters) >= len(reading.characters)
                and _overlap(candidate.strip, other.strip)
                for _, _, other in read
            )
            if reading.status == "accepted" and (disputed or score < _SURELY_WRITING):
                reading = reading.doubted("unclear_extent")
            kept.append(_Number(candidate.strip, reading))
        return kept


def _overlap(a: Strip, b: Strip) -> bool:
    if abs(a.x - b.x) + abs(a.y - b.y) > a.length + b.length + a.height + b.height:
        return False
    shared, _ = cv2.intersectConvexConvex(*(np.array(s.corners(), np.float32) for s in (a, b)))
    return shared > 0.35 * min(a.length * a.height, b.length * b.height)


def _grouped(found: list[Found]) -> list[list[Found]]:
    groups: list[list[Found]] = []
    for one in found:
        touching = [group for group in groups if any(_overlap(one.strip, o.strip) for o in group)]
        groups = [group for group in groups if not any(group is other for other in touching)]
        groups.append([one, *(other for group in touching for other in group)])
    return groups


def _in_reading_order(numbers: list[_Number]) -> list[Reading]:
    """Lines from the top and numbers from the left, allowing for the page's tilt."""
    if not numbers:
        return []
    angles, lengths = zip(*((n.strip.angle, n.strip.length) for n in numbers), strict=True)
    axis = Strip(0, 0, 0, 0, float(np.average(angles, weights=np.square(lengths))))
    placed = sorted(
        ((*axis.offset_of(n.strip.x, n.strip.y), n) for n in numbers), key=lambda p: p[0]
    )
    lines: list[list[tuple[float, _Number]]] = []
    for _, down, number in placed:
        line = min(lines, key=lambda line: abs(line[-1][0] - down), default=None)
        if line and abs(line[-1][0] - down) < 0.6 * max(
            number.strip.height, line[-1][1].strip.height
        ):
            line.append((down, number))
        else:
            lines.append([(down, number)])
    lines.sort(key=lambda line: sum(down for down, _ in line) / len(line))
    return [number.reading for line in lines for _, number in line]


def find(source: Source, field: Field = _NUMBER) -> list[Reading]:
    """Every number in a photo or page, in reading order, with the bundled models."""
    return Finder(field=field).find(source)
