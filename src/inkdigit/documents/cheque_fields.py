"""Reads a cheque's fields from where the detector, or a layout, put them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from inkdigit.documents.agreement import agreed
from inkdigit.documents.sheet import Sheet
from inkdigit.fields import Amount, Date, Field
from inkdigit.fields.micr import Micr
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.neural.detector import Found
from inkdigit.reader import Reader, Scored
from inkdigit.reading import Reading

_MICR = Micr()
_SURELY_THERE = 0.5


@dataclass
class ChequeFields:
    reader: Reader
    page: Grey
    sheet: Sheet
    placed: Mapping[str, Strip]  # by a layout
    source: str
    number: int

    def micr(self) -> Reading:
        if "micr" in self.placed:
            return self._read(_MICR, self.placed["micr"]).reading
        if (found := self.sheet.best("micr")) is None:
            return self._missing("not_found")
        # Nothing else is printed in this band, and a short group far along it is easily missed.
        line, band = found.strip, self.sheet.outline.padded(-0.08, 0)
        return self._agreed(
            _MICR, line.padded(1.5, 0.3), _spanning(line, [band]).padded(0, 0.3)
        ).reading

    def date(self, field: Date) -> Reading:
        if "date" in self.placed:
            return self._read(field, self.placed["date"]).reading
        if (found := self.sheet.best("date")) is None:
            return self._missing("not_found")
        near = found.strip.padded(1.5, 0)
        parts = (f.strip for thing in ("number", "date", "amount") for f in self.sheet.found[thing])
        whole = _spanning(found.strip, [part for part in parts if near.padded(1, 0).overlaps(part)])
        crops = (
            found.strip.padded(0.15, 0.25),
            found.strip.padded(0.5, 0.25),
            whole.padded(1.2, 0.25),
        )
        return self._agreed(field, *crops).reading

    def amount(self, field: Amount, date: Reading) -> Scored:
        if "amount" in self.placed:
            return self._read(field, self.placed["amount"])
        # The start of a free-hand date, 9-26, can look much like an amount.
        dated = (
            Strip.of_box(*date.box) if date.box and date.value and date.confidence > 0.5 else None
        )
        amounts, boxes = (
            [f for f in self.sheet.found[thing] if not (dated and dated.overlaps(f.strip))]
            for thing in ("amount", "amount_box")
        )
        if not amounts:
            return (
                self._unfilled(field, boxes[0])
                if boxes
                else Scored(self._missing("no_amount_box"), 0.0)
            )
        strip, sure = amounts[0]
        wide = _spanning(strip.padded(0.6, 0), [box for box, _ in boxes if box.overlaps(strip)])
        crops = (
            strip.padded(0.5, 0.25),
            strip.padded(0.8, 0.14),
            strip.padded(0.8, 0.5),
            wide.padded(0.4, 0.35),
        )
        reading, score = self._agreed(field, *crops)
        rivals = [
            other
            for other, also_sure in amounts[1:]
            if also_sure > _SURELY_THERE
            and not wide.overlaps(other)
            and any(other.overlaps(box) for box, _ in boxes)
        ]
        reading = reading.doubted(
            "unclear_extent" if sure < _SURELY_THERE or reading.status == "blank" else None,
            "several_amounts" if rivals else None,
            "clipped" if self._runs_off(strip.padded(0.3, 0)) else None,
        )
        return Scored(reading, score)

    def _unfilled(self, field: Amount, box: Found) -> Scored:
        reading, score = self._read(field, box.strip.padded(-0.05, -0.04))
        unsure = reading.status != "blank" or box.score < _SURELY_THERE or self._runs_off(box.strip)
        return Scored(reading.doubted("unclear_extent" if unsure else None), score)

    def _agreed(self, field: Field, *crops: Strip) -> Scored:
        tries = [self._read(field, crop) for crop in crops]
        whole = [each for each in tries if "unknown_layout" not in each.reading.reasons]
        return agreed(self.reader, whole or tries)

    def _read(self, field: Field, strip: Strip) -> Scored:
        return self.reader.scored(self.page, field, self.source, self.number, strip)

    def _missing(self, reason: str) -> Reading:
        return Reading(
            self.source, self.number, "review", reasons=(reason,), model=self.reader.recogniser.name
        )

    def _runs_off(self, strip: Strip) -> bool:
        corners = np.array(strip.corners())
        return bool((corners < 0).any() or (corners > self.page.shape[::-1]).any())


def _spanning(line: Strip, others: Iterable[Strip]) -> Strip:
    """The line, lengthened to reach the ends of the others."""
    start, end = -line.length / 2, line.length / 2
    for other in others:
        along, _ = line.offset_of(other.x, other.y)
        start, end = min(start, along - other.length / 2), max(end, along + other.length / 2)
    return Strip(*line.point((start + end) / 2), end - start, line.height, line.angle)
