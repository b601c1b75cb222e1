"""A cheque's fields, where the detector or a layout puts them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from inkdigit.grammar import Amount, Date
from inkdigit.grammar.micr import Micr
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.locate.regions import Region, holding, runs_off, unsureness
from inkdigit.locate.sheet import Sheet
from inkdigit.locate.tears import is_torn_at
from inkdigit.models.detector import Found

_MICR = Micr()
_SURELY_THERE = 0.5


@dataclass
class ChequeLocator:
    """Each method gives None where the field was not found."""

    page: Grey
    sheet: Sheet
    placed: Mapping[str, Strip]  # by a layout

    def micr(self) -> Region | None:
        if "micr" in self.placed:
            return Region(self.page, _MICR, (self.placed["micr"],))
        if (found := self.sheet.best("micr")) is None:
            return None
        # Nothing else is printed in this band, and a short group far along it is easily missed.
        line, band = found.strip, self.sheet.outline.padded(-0.08, 0)
        crops = line.padded(1.5, 0.3), _spanning(line, [band]).padded(0, 0.3)
        return Region(self.page, _MICR, crops)

    def date(self, field: Date) -> Region | None:
        if "date" in self.placed:
            return Region(self.page, field, (self.placed["date"],))
        if (found := self.sheet.best("date")) is None:
            return None
        near = found.strip.padded(2.5, 0)
        parts = (f.strip for thing in ("number", "date", "amount") for f in self.sheet.found[thing])
        whole = _spanning(found.strip, [part for part in parts if near.overlaps(part)])
        crops = (
            found.strip.padded(0.15, 0.25),
            found.strip.padded(0.5, 0.25),
            whole.padded(1.2, 0.25),
        )
        return Region(self.page, field, crops, {"unsure_place": unsureness(found.score)})

    def amount(self, field: Amount, dated: Strip | None) -> Region | None:
        """The start of a free-hand date, 9-26, can look much like an amount."""
        if "amount" in self.placed:
            return Region(self.page, field, (self.placed["amount"],))
        amounts, boxes = (
            [f for f in self.sheet.found[thing] if not (dated and dated.overlaps(f.strip))]
            for thing in ("amount", "amount_box")
        )
        if not amounts:
            return self._unfilled(field, boxes[0]) if boxes else None
        strip, sure = amounts[0]
        wide = _spanning(strip.padded(0.6, 0), [box for box, _ in boxes if box.overlaps(strip)])
        crops = (
            strip.padded(0.5, 0.25),
            strip.padded(0.8, 0.14),
            strip.padded(0.8, 0.5),
            wide.padded(0.4, 0.35),
        )
        rivals = [
            other
            for other, also_sure in amounts[1:]
            if also_sure > _SURELY_THERE
            and not wide.overlaps(other)
            and any(other.overlaps(box) for box, _ in boxes)
        ]
        vetoes = holding(("several_amounts", rivals), ("clipped", self._is_cut(strip)))
        clues = {"unsure_place": unsureness(sure)}
        return Region(self.page, field, crops, clues, vetoes, if_blank="unclear_extent")

    def _unfilled(self, field: Amount, box: Found) -> Region:
        unsure = box.score < _SURELY_THERE or runs_off(box.strip, self.page)
        return Region(
            self.page,
            field,
            (box.strip.padded(-0.05, -0.04),),
            vetoes=holding(("unclear_extent", unsure)),
            if_filled="unclear_extent",
        )

    def _is_cut(self, strip: Strip) -> bool:
        return runs_off(strip.padded(0.3, 0), self.page) or is_torn_at(self.page, strip)


def _spanning(line: Strip, others: Iterable[Strip]) -> Strip:
    """The line, lengthened to reach the ends of the others."""
    start, end = -line.length / 2, line.length / 2
    for other in others:
        along, _ = line.offset_of(other.x, other.y)
        start, end = min(start, along - other.length / 2), max(end, along + other.length / 2)
    return Strip(*line.point((start + end) / 2), end - start, line.height, line.angle)
