"""A whole cheque: its courtesy amount, date and MICR line."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from inkdigit.documents import x9
from inkdigit.documents.cheque_fields import ChequeFields
from inkdigit.documents.form import FormReader, document_status
from inkdigit.documents.layout import Layout, LayoutSource
from inkdigit.documents.sheet import find_sheet
from inkdigit.errors import InputError, UsageError
from inkdigit.fields import Amount, Date
from inkdigit.fields.micr import micr_parts
from inkdigit.imaging.geometry import Strip, cut_out
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import Source, each_page, load_page, source_name
from inkdigit.reader import Reader, default_reader
from inkdigit.reading import Document, Reading, value_text

FIELDS = ("amount", "date", "micr")
_NO_FRONT = 0.45


class ChequeReader:
    """Safe to share between threads.

    `amount` is the amount's grammar; its locale also orders dates. A cheque takes the worst status
    of its `required` fields. A `layout` says where those of the fields that it names lie.
    """

    def __init__(
        self,
        reader: Reader | None = None,
        amount: Amount | None = None,
        review_above: Decimal | int | None = None,
        required: Collection[str] = (),
        layout: LayoutSource | None = None,
    ) -> None:
        if unknown := set(required) - set(FIELDS):
            raise UsageError(
                f"a cheque has no field {min(unknown)!r}: choose from {', '.join(FIELDS)}"
            )
        self.reader, self.amount = reader or default_reader(), amount or Amount()
        self.review_above, self.required = review_above, {"amount", *required}
        self._form = None if layout is None else FormReader(layout, self.reader)
        if self._form:
            _check_layout(self._form.layout)

    def read(self, source: Source, expected: Decimal | None = None, page: int = 1) -> Document:
        """One cheque: a page of an image, or an item of a cash letter."""
        name = source_name(source)
        if x9.is_cash_letter(source):
            item = x9.item_numbered(source, page)
            return self.read_item(item, item.front(), name)
        try:
            return self.read_page(load_page(source, page), name, page, expected)
        except InputError as error:
            return Document.failed(name, page, error)

    def read_all(self, source: Source, expected: Decimal | None = None) -> Iterator[Document]:
        """Every page of an image file, or every item of a cash letter, lazily."""
        name = source_name(source)
        if x9.is_cash_letter(source):
            return (self.read_item(item, item.front(), name) for item in x9.items(source))
        return (self.read_page(page, name, number, expected) for number, page in each_page(source))

    def read_item(self, item: x9.Item, front: Grey | InputError, source: str) -> Document:
        document, _ = self.scored(front, source, item.number, item.amount, may_be_back=False)
        return replace(document, details={**document.details, **item.details})

    def read_page(
        self, page: Grey | InputError, source: str, number: int, expected: Decimal | None = None
    ) -> Document:
        return self.scored(page, source, number, expected)[0]

    def scored(
        self,
        page: Grey | InputError,
        source: str,
        number: int,
        expected: Decimal | None = None,
        may_be_back: bool = True,
    ) -> tuple[Document, float]:
        """The record, and the amount's score before calibration."""
        if isinstance(page, InputError):
            return Document.failed(source, number, page), 0.0
        sheet = find_sheet(page, self.reader.detector)
        exposure = _exposure(sheet.picture)
        if (
            may_be_back
            and number % 2 == 0
            and sheet.evidence < _NO_FRONT
            and exposure != "too_dark"
        ):
            return Document(source, number, "blank", reasons=("back_of_cheque",)), 0.0
        try:
            placed = self._form.places(page) if self._form else {}
        except InputError as error:
            return Document.failed(source, number, error), 0.0
        fields = ChequeFields(self.reader, page, sheet, placed, source, number)
        micr = fields.micr()
        details = micr_parts(micr.text)
        country = details.get("country") if micr.confidence > 0.5 else None
        locale = self.amount.locale or (f"en_{country}" if country else None)
        date = fields.date(Date(locale=locale))
        amount, score = fields.amount(self.amount, date)
        amount = amount.doubted(exposure, *self._objections(amount, expected))
        if expected is not None:
            details["expected"] = value_text(expected) or ""
        readings = {"amount": amount, "date": date, "micr": micr}
        status, reasons = document_status(
            {name: readings[name] for name in FIELDS if name in self.required}
        )
        return Document(source, number, status, readings, reasons, details), score

    def _objections(self, amount: Reading, expected: Decimal | None) -> Iterator[str]:
        if expected is not None and amount.value != expected:
            yield "amount_mismatch"
        limit = self.review_above
        if limit is not None and isinstance(amount.value, Decimal) and amount.value > limit:
            yield "above_limit"


def parsed_amount(text: str | None, like: Amount) -> Decimal | None:
    """An amount that a user typed, in the same locale but free of its limits."""
    amount = None if text is None else replace(like, range=None).parse(text)
    if text is not None and not isinstance(amount, Decimal):
        raise UsageError(f"expected an amount such as 50000, not {text!r}")
    return amount if isinstance(amount, Decimal) else None


def _check_layout(layout: Layout) -> None:
    names = {place.name for place in layout.places}
    if not names or names - set(FIELDS):
        raise UsageError(f"a cheque's layout may name only the fields {', '.join(FIELDS)}")


def _exposure(picture: Grey) -> str | None:
    """Whether the scan has lost so much that strokes may be missing from it."""
    middle = cut_out(picture, Strip.of_box(0, 0, *picture.shape[::-1]).padded(-0.1, -0.08), 200)
    ink, paper = np.percentile(middle[::2], (0.5, 60))
    if paper < 55:
        return "too_dark"
    return "too_light" if ink > 195 else None


def read_cheque(
    source: Source, locale: str | None = None, expected: Decimal | None = None, page: int = 1
) -> Document:
    """Read one cheque with the bundled models. `ChequeReader` has more options."""
    return ChequeReader(amount=Amount(locale=locale)).read(source, expected, page)
