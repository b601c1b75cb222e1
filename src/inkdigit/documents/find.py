"""Every number in a photo or page."""

from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np

from inkdigit.documents.agreement import agreed
from inkdigit.errors import InputError, UsageError
from inkdigit.fields import Field, Number
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import each_page
from inkdigit.imaging.sources import Source, source_name
from inkdigit.neural.detector import Found
from inkdigit.reader import Reader, check_field, given_or_default, role_for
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
    score: float  # the detector's
    reading: Reading


class Finder:
    """Finds and reads numbers. The field is also a filter: what it cannot hold is left out."""

    def __init__(self, reader: Reader | None = None, field: Field = _NUMBER) -> None:
        check_field(field)
        self.reader, self.field = given_or_default(reader), field
        if role_for(field) != "line" or self.reader.any_angle:
            raise UsageError(
                "find looks for numbers tilted up to 45 degrees: not for letters, nor at any angle"
            )

    def find(self, source: Source) -> list[Reading]:
        """In reading order. A page with no number gives one `blank` record."""
        name = source_name(source)
        return [r for number, page in each_page(source) for r in self.read_page(page, name, number)]

    def read_page(self, page: Grey | InputError, source: str, number: int) -> list[Reading]:
        if isinstance(page, InputError):
            return [Reading.failed(source, number, page, self.reader.recogniser.name)]
        numbers = []
        for rivals in _grouped(self._candidates(page)):
            numbers += _best_of([self._read(page, found, source, number) for found in rivals])
        nothing = Reading(
            source,
            number,
            "review" if self.reader.trusts_nothing else "blank",
            reasons=("no_number_found",),
            model=self.reader.recogniser.name,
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
            maps = self.reader.detector.look(page, scale)
            # Lines written close together run into one at the usual level, and part at a higher.
            strips = maps.strips("number") + maps.strips("number", _SURELY_WRITING)
            found += [f for f in strips if low <= f.strip.height * scale <= high and f.score > 0.33]
        return found

    def _read(self, page: Grey, found: Found, source: str, number: int) -> _Number:
        strip = found.strip.padded(0.45, 0.25)
        read = partial(self.reader.scored, page, self.field, source, number)
        tries = [read(strip)]
        if tries[0].reading.status == "review" and len(tries[0].reading.characters) > 2:
            tries += [read(found.strip.padded(0.6, above)) for above in (0.1, 0.4)]
        reading = agreed(self.reader, tries).reading
        if isinstance(reading.value, Decimal) and reading.value > 0:
            # A minus can stand apart from its number, as on a meter.
            more = 0.9 * found.strip.height
            wider = Strip(*strip.point(-more / 2), strip.length + more, strip.height, strip.angle)
            signed = read(wider).reading
            if signed.value == -reading.value:
                reading = signed.doubted("unclear_extent")
        return _Number(found.strip, found.score, reading)


def _alike(a: Strip, b: Strip) -> bool:
    apart = max(
        abs(a.x - b.x),
        abs(a.length - b.length) / 2,
        3 * abs(a.y - b.y),
        2 * abs(a.height - b.height),
    )
    return apart < 0.3 * a.height


def _worth_giving(number: _Number) -> bool:
    reading = number.reading
    if reading.value is None or _NOT_ASKED_FOR.intersection(reading.reasons):
        return False
    if "several_lines" in reading.reasons:
        return False
    # Clutter that reads as a digit or two is common, and long doubtful readings are real.
    return bool(reading.confidence * number.score > 0.5 / len(reading.characters) ** 1.5)


def _best_of(rivals: list[_Number]) -> list[_Number]:
    """Different scales may each have seen a number whole, in part, or run into the next."""
    rivals = sorted(
        rivals,
        key=lambda n: -n.score * (0.15 + n.reading.confidence) * len(n.reading.characters) ** 1.15,
    )
    kept: list[_Number] = []
    for number in filter(_worth_giving, rivals):
        strip, score, reading = number
        if any(strip.overlaps(other.strip) for other in kept):
            continue
        disputed = any(
            other.reading.value != reading.value
            and other.reading.confidence > 0.5
            and len(other.reading.characters) >= len(reading.characters)
            and strip.overlaps(other.strip)
            for other in rivals
        )
        if reading.status == "accepted" and (disputed or score < _SURELY_WRITING):
            number = number._replace(reading=reading.doubted("unclear_extent"))
        kept.append(number)
    return kept


def _near(strips: list[Strip], strip: Strip, boxes: Grey) -> list[int]:
    """Which of `strips`, whose centres and reaches are `boxes`, overlap this one."""
    close = (np.abs(boxes[:, :2] - strip[:2]) < boxes[:, 2:] + _reach(strip)).all(axis=1)
    return [index for index in np.flatnonzero(close).tolist() if strip.overlaps(strips[index])]


def _reach(strip: Strip) -> Grey:
    return np.asarray(np.ptp(strip.corners(), axis=0) / 2)


def _grouped(found: list[Found]) -> list[list[Found]]:
    """Strips that overlap, directly or through others. Near copies are dropped."""
    strips = [each.strip for each in found]
    boxes = np.array([(*strip[:2], *_reach(strip)) for strip in strips])
    groups, ungrouped = [], set(range(len(found)))
    while ungrouped:
        members = [min(ungrouped)]
        ungrouped.remove(members[0])
        for member in members:
            joining = [
                index for index in _near(strips, strips[member], boxes) if index in ungrouped
            ]
            ungrouped.difference_update(joining)
            members += joining
        group: list[Found] = []
        for each in sorted((found[index] for index in members), key=lambda each: -each.score):
            if not any(_alike(each.strip, other.strip) for other in group):
                group.append(each)
        groups.append(group)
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
