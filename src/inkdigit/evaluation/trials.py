"""Reads labelled data: fields, whole cheques, or a cash letter."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from inkdigit.documents import x9
from inkdigit.documents.cheque import ChequeReader
from inkdigit.documents.sheet import find_sheet
from inkdigit.errors import InputError, UsageError
from inkdigit.evaluation.labels import Example, Label, LabelKind, first_files, load_examples
from inkdigit.evaluation.scoring import Trial
from inkdigit.fields import Amount, Field, Number
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import load_page
from inkdigit.reader import Reader
from inkdigit.reading import Document, Reading

_SMALLEST_CHEQUE = 200  # pixels high


def trials_of(
    data: Path, reader: Reader, field: Field, kind: LabelKind | None, cheques: bool | None
) -> tuple[int, Iterator[Trial]]:
    """How many there are, and each as it is read. `cheques=None` looks at the first images."""
    amount = Amount(**field.__getstate__()) if isinstance(field, Number) else field
    if data.is_file() and x9.is_cash_letter(data):
        if not (count := sum(1 for _ in x9.items(data))):
            raise UsageError(f"{data} holds no cheques")
        return count, cash_letter_trials(_cheque_reader(reader, amount), data)
    if cheques is None:
        cheques = isinstance(amount, Amount) and _are_cheques(first_files(data), reader)
    examples = load_examples(data, amount if cheques else field, kind, prefer_value=cheques)
    if cheques:
        return len(examples), cheque_trials(_cheque_reader(reader, amount), examples)
    return len(examples), field_trials(reader, field, examples)


def _cheque_reader(reader: Reader, field: Field) -> ChequeReader:
    if not isinstance(field, Amount):
        raise UsageError("on whole cheques, the field that is measured is the amount")
    return ChequeReader(reader, field)


def _are_cheques(files: list[Path], reader: Reader) -> bool:
    votes = 0
    for file in files:
        try:
            page = load_page(file)
        except InputError:
            continue  # it is reported with its line when its turn comes
        votes += (
            min(page.shape) >= _SMALLEST_CHEQUE and find_sheet(page, reader.detector).evidence > 1
        )
    return votes > len(files) / 2


def pictures_of(reading: Reading) -> Grey | None:
    """The page that a reading came from."""
    try:
        return x9.page_or_front(reading.source, reading.page)
    except InputError:
        return None


def image_of(example: Example) -> Grey:
    try:
        return load_page(example.path, example.page)
    except InputError as error:
        raise UsageError(f"line {example.line}: {example.path}: {error}") from error


def field_trials(reader: Reader, field: Field, examples: Iterable[Example]) -> Iterator[Trial]:
    for example in examples:
        yield Trial(
            example.label, *reader.scored(image_of(example), field, str(example.path), example.page)
        )


def _amount_trial(label: Label, document: Document, score: float) -> Trial:
    unread = Reading(document.source, document.page, document.status, reasons=document.reasons)
    return Trial(label, document.fields.get("amount", unread), score)


def cheque_trials(cheques: ChequeReader, examples: Iterable[Example]) -> Iterator[Trial]:
    for example in examples:
        yield _amount_trial(
            example.label, *cheques.scored(image_of(example), str(example.path), example.page)
        )


def cash_letter_trials(cheques: ChequeReader, path: Path) -> Iterator[Trial]:
    """The recorded amounts are the labels, so the reader is not shown them."""
    for item in x9.items(path):
        if item.fatal:
            raise UsageError(f"{path}: {item.front()}")
        scored = cheques.scored(item.front(), str(path), item.number, may_be_back=False)
        yield _amount_trial(Label("value", str(item.amount), item.amount), *scored)
