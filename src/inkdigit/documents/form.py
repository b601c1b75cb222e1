"""The named fields of filled-in forms."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import cv2
import numpy as np

from inkdigit.calibration import logistic
from inkdigit.documents.align import Alignment, align, darkness, features_of
from inkdigit.documents.layout import LayoutSource, Place, load_layout
from inkdigit.errors import InputError, UsageError
from inkdigit.fields import Number
from inkdigit.imaging.geometry import Strip, cut_out, transformed
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import each_page
from inkdigit.imaging.sources import Source, source_name
from inkdigit.reader import Reader, given_or_default
from inkdigit.reading import Document, Reading, Status

_INK_HEIGHT = 48
# Shares of a tick box that new ink covers: a speck, a clear mark, and a box scribbled out.
_SPECK, _MARK, _FILLED = 0.008, 0.035, 0.6


def document_status(required: Mapping[str, Reading]) -> tuple[Status, tuple[str, ...]]:
    """The worst status among the fields, and their reasons. Blank only if all of them are."""
    statuses = {reading.status for reading in required.values()}
    reasons = tuple(
        dict.fromkeys(code for reading in required.values() for code in reading.reasons)
    )
    if "review" in statuses:
        return "review", reasons
    return "blank" if statuses == {"blank"} else "accepted", reasons


class FormReader:
    """Reads forms of one layout. Safe to share between threads."""

    def __init__(self, layout: LayoutSource, reader: Reader | None = None) -> None:
        self.layout, self.reader = load_layout(layout), given_or_default(reader)
        self._features = [features_of(page) for page in self.layout.references]
        for number, features in enumerate(self._features, 1):
            if align(features, features) is None:
                raise UsageError(f"reference page {number} has too little print to align scans by")

    def read_all(self, source: Source) -> Iterator[Document]:
        """One record for each form in a file, lazily."""
        return self.read_pages(each_page(source), source_name(source))

    def read_pages(
        self, pages: Iterable[tuple[int, Grey | InputError]], source: str
    ) -> Iterator[Document]:
        """A form's pages follow one another. It ends when a page, or a first page, comes again."""
        form: dict[int, tuple[int, dict[str, Reading]]] = {}
        for number, page in pages:
            try:
                if isinstance(page, InputError):
                    raise page
                which, alignment = self._aligned(page)
            except InputError as error:
                # Pages either side of a lost one may be two people's.
                if form:
                    yield self._document(form, source)
                form = {}
                yield Document.failed(source, number, error)
                continue
            if which in form or (form and which == 0 and number > len(self._features)):
                yield self._document(form, source)
                form = {}
            places = (place for place in self.layout.places if place.page == which)
            form[which] = (
                number,
                {p.name: self._read(p, page, alignment, source, number) for p in places},
            )
            if len(form) == len(self._features):
                yield self._document(form, source)
                form = {}
        if form:
            yield self._document(form, source)

    def places(self, page: Grey) -> dict[str, Strip]:
        """Where the fields lie on a scan."""
        which, alignment = self._aligned(page)
        on_it = (place for place in self.layout.places if place.page == which)
        return {place.name: transformed(place.strip, alignment.to_scan) for place in on_it}

    def _aligned(self, page: Grey) -> tuple[int, Alignment]:
        scan = features_of(page)
        fits = [
            (i, fit)
            for i, reference in enumerate(self._features)
            if (fit := align(reference, scan))
        ]
        if not fits:
            raise InputError(
                "not_aligned", "the page does not match any reference page of the layout"
            )
        return max(fits, key=lambda fit: fit[1].print_found)

    def _document(self, form: dict[int, tuple[int, dict[str, Reading]]], source: str) -> Document:
        first = min(number for number, _ in form.values())
        absent = Reading(source, first, "review", reasons=("page_missing",))
        fields = {
            p.name: form[p.page][1][p.name] if p.page in form else absent
            for p in self.layout.places
        }
        status, reasons = document_status(
            {p.name: fields[p.name] for p in self.layout.places if p.required}
        )
        return Document(source, first, status, fields, reasons)

    def _read(
        self, place: Place, page: Grey, alignment: Alignment, source: str, number: int
    ) -> Reading:
        strip = transformed(place.strip, alignment.to_scan)
        corners = np.array(strip.padded(-0.05, -0.05).corners())
        off_the_scan = (corners < 0).any() or (corners > page.shape[::-1]).any()
        fresh = _fresh_ink(page, strip, self.layout.references[place.page], place.strip)
        margin = _INK_HEIGHT // 4
        inside = float(fresh[margin:-margin, margin:-margin].mean())
        if place.field is None:
            reading = replace(_tick(inside), source=source, page=number, box=strip.box(page.shape))
            unsure = reading.confidence < self.reader.threshold(Number()) and not reading.reasons
            reading = reading.doubted("low_confidence" if unsure else None)
        else:
            reading = self.reader.scored(
                page, place.field, source, number, strip.padded(0.06, 0.06)
            ).reading
            reading = replace(reading, box=reading.box or strip.box(page.shape))
            marked = fresh[margin:-margin, margin:-margin].sum() > 25
            reading = reading.doubted(
                "unread_ink" if marked and reading.status == "blank" else None,
                "printed_on_form" if not inside and reading.status == "accepted" else None,
                "clipped" if _spills(fresh, margin) else None,
            )
        return reading.doubted("clipped" if off_the_scan else None)


def _fresh_ink(page: Grey, strip: Strip, reference: Grey, place: Strip) -> Grey:
    """Where a field and a margin round it are dark on the scan and not on the reference."""
    height = _INK_HEIGHT * 3 // 2
    printed = darkness(cut_out(reference, place.padded(0.25, 0.25), height), 41)
    scanned = cv2.resize(cut_out(page, strip.padded(0.25, 0.25), height), printed.shape[::-1])
    dark = darkness(cv2.blur(scanned, (2, 2)), 41)
    reach = 2 * max(2, round(2 * _INK_HEIGHT / place.height)) + 1
    unprinted = cv2.dilate(printed, np.ones((reach, reach), np.uint8)) < 45
    return np.asarray(unprinted & (dark > float(np.median(dark)) + 28), np.uint8)


def _spills(fresh: Grey, margin: int) -> bool:
    """Whether writing runs across the box's left or right side, so that part may be lost."""
    band = fresh[margin:-margin]
    for side in (band, band[:, ::-1]):
        if side[:, : margin // 2].sum() > 12 and side[:, margin : margin * 2].sum() > 12:
            return True
    return False


def _tick(covered: float) -> Reading:
    """The confidence is a score from the ink's area, not a calibrated probability."""
    middle = (_SPECK + _MARK) / 2
    confidence = round(logistic(5 * abs(covered - middle) / (_MARK - middle)), 6)
    if covered < _SPECK:
        return Reading(status="blank", confidence=confidence)
    reading = Reading(status="accepted", text="x", value="yes", confidence=confidence)
    return reading.doubted(
        "faint_mark" if covered < _MARK else "filled_in" if covered > _FILLED else None
    )


def read_form(layout: LayoutSource, source: Source) -> Document:
    """Read a file that holds one form. `FormReader.read_all` takes files of many."""
    forms = list(FormReader(layout).read_all(source))
    if len(forms) > 1:
        failure = next((form for form in forms if form.status == "error"), None)
        if failure is None:
            raise UsageError(
                f"the file holds {len(forms)} forms: use FormReader(layout).read_all()"
            )
        return failure
    return forms[0]
