"""A whole cheque: its courtesy amount, date and MICR line."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Number

import numpy as np

from inkdigit.documents import x9
from inkdigit.documents.backs import is_back
from inkdigit.documents.cheque_fields import ChequeFields
from inkdigit.documents.crowding import holds_another_cheque
from inkdigit.documents.form import FormReader, document_status
from inkdigit.documents.layout import Layout, LayoutSource
from inkdigit.documents.sheet import find_sheet
from inkdigit.errors import InputError, UsageError, check_kind
from inkdigit.fields import Amount, Date
from inkdigit.fields.micr import micr_parts
from inkdigit.imaging.geometry import Strip, cut_out
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import each_page, load_page
from inkdigit.imaging.sources import Source, held, source_name
from inkdigit.reader import Reader, check_page, given_or_default
from inkdigit.reading import Document, Reading, Status, value_text

FIELDS = ("amount", "date", "micr")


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
        required = [required] if isinstance(required, str) else required
        if unknown := set(required) - set(FIELDS):
            raise UsageError(
                f"a cheque has no field {min(unknown)!r}: choose from {', '.join(FIELDS)}"
            )
        self.reader, self.amount = given_or_default(reader), amount or Amount()
        check_kind("the amount", self.amount, Amount, 'inkdigit.Amount(locale="en_IN")')
        _check_sum("review_above", review_above)
        self.review_above, self.required = review_above, {"amount", *required}
        self._form = None if layout is None else FormReader(layout, self.reader)
        if self._form:
            _check_layout(self._form.layout)

    def read(self, source: Source, expected: Decimal | None = None, page: int = 1) -> Document:
        """One cheque: a page of an image, or an item of a cash letter."""
        check_page(page)
        _check_sum("expected", expected)
        name = source_name(source)
        try:
            if x9.is_cash_letter(source := held(source)):
                item = x9.item_numbered(source, page)
                return self.read_item(item, item.front(), name)
            return self.read_page(load_page(source, page), name, page, expected)
        except InputError as error:
            return Document.failed(name, page, error)

    def read_all(self, source: Source, expected: Decimal | None = None) -> Iterator[Document]:
        """Every page of an image file, or every item of a cash letter, lazily."""
        _check_sum("expected", expected)
        name = source_name(source)
        try:
            source = held(source)
        except InputError as error:
            return iter([Document.failed(name, 1, error)])
        if x9.is_cash_letter(source):
            return (self.read_item(item, item.front(), name) for item in x9.items(source))
        # The amount is the file's, so it does not say that every page is a front.
        return (self.scored(page, name, n, expected)[0] for n, page in each_page(source))

    def read_item(self, item: x9.Item, front: Grey | InputError, source: str) -> Document:
        document, _ = self.scored(front, source, item.number, item.amount, may_be_back=False)
        return replace(document, details={**document.details, **item.details})

    def read_page(
        self, page: Grey | InputError, source: str, number: int, expected: Decimal | None = None
    ) -> Document:
        return self.scored(page, source, number, expected, may_be_back=expected is None)[0]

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
        if may_be_back and number % 2 == 0 and exposure != "too_dark" and is_back(page, sheet):
            status: Status = "review" if self.reader.trusts_nothing else "blank"
            return Document(source, number, status, reasons=("back_of_cheque",)), 0.0
        try:
            placed = self._form.places(page) if self._form else {}
        except InputError as error:
            return Document.failed(source, number, error), 0.0
        fields = ChequeFields(self.reader, page, sheet, placed, source, number)
        micr = fields.micr()
        details = micr_parts(micr.text)
        country = details.get("country") if micr.confidence > 0.5 else None
        dates = Date(locale=self.amount.locale)
        date = fields.date(dates.also_written_in(country) if country else dates)
        amount, score = fields.amount(self.amount, date)
        crowded = holds_another_cheque(page, sheet, self.reader)
        amount = amount.doubted(
            exposure, "several_cheques" if crowded else None, *self._objections(amount, expected)
        )
        if expected is not None:
            details["expected"] = value_text(expected) or ""
        readings = {"amount": amount, "date": date, "micr": micr}
        status, reasons = cheque_status(
            {name: readings[name] for name in FIELDS if name in self.required}
        )
        return Document(source, number, status, readings, reasons, details), score

    def _objections(self, amount: Reading, expected: Decimal | None) -> Iterator[str]:
        if expected is not None and amount.value != expected:
            yield "amount_mismatch"
        limit = self.review_above
        if limit is not None and isinstance(amount.value, Decimal) and amount.value > limit:
            yield "above_limit"


def cheque_status(required: Mapping[str, Reading]) -> tuple[Status, tuple[str, ...]]:
    """With no amount it is unfilled, whatever is printed on it. With one, nothing may be blank."""
    status, reasons = document_status(required)
    if status == "accepted" and required["amount"].status == "blank":
        filled_in = "date" in required and required["date"].status == "accepted"
        return ("review", (*reasons, "required_blank")) if filled_in else ("blank", reasons)
    if status == "accepted" and any(reading.status == "blank" for reading in required.values()):
        return "review", (*reasons, "required_blank")
    return status, reasons


def _check_sum(what: str, given: object) -> None:
    if given is not None:
        check_kind(what, given, Number, 'Decimal("2480.50")')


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
