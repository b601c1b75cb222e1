"""A whole cheque: its courtesy amount, date and MICR line."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Number

from inkdigit.decide.status import cheque_status
from inkdigit.decide.verdict import Verdict
from inkdigit.errors import InputError, UsageError, check_kind
from inkdigit.grammar import Amount, Date
from inkdigit.grammar.micr import Micr, micr_parts
from inkdigit.imaging import x9
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import each_page, load_page
from inkdigit.imaging.sources import Source, held, source_name
from inkdigit.locate.backs import is_back
from inkdigit.locate.cheque import ChequeLocator
from inkdigit.locate.crowding import holds_another_cheque
from inkdigit.locate.form import FormLocator
from inkdigit.locate.layout import Layout, LayoutSource, load_layout
from inkdigit.locate.regions import Region, holding
from inkdigit.locate.sheet import exposure_of, find_sheet
from inkdigit.pipeline import Judged, Reader, check_page, given_or_default
from inkdigit.records import Document, Reading, Status, value_text

_LIKELY = 0.5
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
        self._form = None if layout is None else FormLocator(load_layout(layout))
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
            amounts = None if expected is None else {page: expected}
            return self.read_page(load_page(source, page), name, page, amounts)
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
        return (self.judged(page, name, n, expected)[0] for n, page in each_page(source))

    def read_item(self, item: x9.Item, front: Grey | InputError, source: str) -> Document:
        document, _ = self.judged(front, source, item.number, item.amount, may_be_back=False)
        return replace(document, details={**document.details, **item.details})

    def read_page(
        self,
        page: Grey | InputError,
        source: str,
        number: int,
        expected: Mapping[int, Decimal] | None = None,
    ) -> Document:
        """`expected` is by page. If it is given, a filled cheque must have an amount in it."""
        amount = None if expected is None else expected.get(number)
        objections = holding(("no_expected_amount", expected is not None and amount is None))
        return self.judged(page, source, number, amount, amount is None, objections)[0]

    def judged(
        self,
        page: Grey | InputError,
        source: str,
        number: int,
        expected: Decimal | None = None,
        may_be_back: bool = True,
        objections: tuple[str, ...] = (),
    ) -> tuple[Document, Judged | None]:
        """The record, and its amount. `objections` send a filled cheque to review."""
        if isinstance(page, InputError):
            return Document.failed(source, number, page), None
        sheet = find_sheet(page, self.reader.detector)
        exposure = exposure_of(sheet.picture)
        if may_be_back and number % 2 == 0 and exposure != "too_dark" and is_back(page, sheet):
            status: Status = "review" if self.reader.trusts_nothing else "blank"
            return Document(source, number, status, reasons=("back_of_cheque",)), None
        try:
            boxes = self._form.boxes_on(page)[1] if self._form else []
        except InputError as error:
            return Document.failed(source, number, error), None
        locator = ChequeLocator(page, sheet, {box.place.name: box.strip for box in boxes})
        verdicts, details = self._verdicts(locator)
        rules = (*filter(None, [exposure]), *self._objections(locator, verdicts, expected))
        if (amount := verdicts["amount"]) is not None:
            rules += () if amount.empty else objections
            verdicts["amount"] = amount._replace(vetoes=tuple(dict.fromkeys(amount.vetoes + rules)))
        if expected is not None:
            details["expected"] = value_text(expected) or ""

        def recorded(name: str, verdict: Verdict | None) -> Judged:
            if verdict is not None:
                return self.reader.record(verdict, source, number)
            reasons = ("no_amount_box", *rules) if name == "amount" else ("not_found",)
            model = self.reader.recogniser.name
            return Judged(Reading(source, number, "review", reasons=reasons, model=model))

        fields = {name: recorded(name, verdicts[name]) for name in FIELDS}
        readings = {name: judged.reading for name, judged in fields.items()}
        status, reasons = cheque_status({n: readings[n] for n in FIELDS if n in self.required})
        return Document(source, number, status, readings, reasons, details), fields["amount"]

    def _verdicts(self, locator: ChequeLocator) -> tuple[dict[str, Verdict | None], dict[str, str]]:
        """In this order, since the code line tells how to read the date, and that where it is."""
        micr = self._verdict(locator.micr())
        details = micr_parts(micr.shown.spelling) if micr else {}
        dates = Date(locale=self.amount.locale)
        if micr and micr.confidence > _LIKELY and "country" in details:
            dates = dates.also_written_in(details["country"])
        date = self._verdict(locator.date(dates))
        dated = date.placed.writing if date and date.value and date.confidence > _LIKELY else None
        amount = self._verdict(locator.amount(self.amount, dated))
        return {"amount": amount, "date": date, "micr": micr}, details

    def _verdict(self, region: Region | None) -> Verdict | None:
        return None if region is None else self.reader.verdicts([region])[0]

    def _objections(
        self, locator: ChequeLocator, verdicts: dict[str, Verdict | None], expected: Decimal | None
    ) -> tuple[str, ...]:
        page, amount, limit = locator.page, verdicts["amount"], self.review_above

        def code_in(strip: Strip) -> str:
            return self.reader.verdicts([Region(page, Micr(), (strip,))])[0].shown.spelling

        value = amount and amount.value
        return holding(
            (
                "several_cheques",
                holds_another_cheque(page, locator.sheet, self.reader.detector, code_in),
            ),
            ("amount_mismatch", expected is not None and value != expected),
            ("above_limit", limit is not None and isinstance(value, Decimal) and value > limit),
        )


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


def read_cheque(
    source: Source, locale: str | None = None, expected: Decimal | None = None, page: int = 1
) -> Document:
    """Read one cheque with the bundled models. `ChequeReader` has more options."""
    return ChequeReader(amount=Amount(locale=locale)).read(source, expected, page)
