"""What a run is to do. A job is small and picklable; each worker starts it for itself."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from inkdigit import __version__
from inkdigit.batch.inputs import Unit
from inkdigit.documents import x9
from inkdigit.errors import InputError
from inkdigit.fields import Amount, Date, Field
from inkdigit.fields.micr import Micr
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import each_page
from inkdigit.reader import DEFAULT_MAX_ERROR, Page, Reader, role_for
from inkdigit.reading import Document, Reading, Record

Command = Literal["read", "find", "cheque", "form"]
Pages = Iterable[tuple[int, Grey | InputError]]


@dataclass(frozen=True)
class Job:
    command: Command
    field: Field
    models: tuple[Path, ...] = ()
    max_error: float = DEFAULT_MAX_ERROR
    layout: Path | None = None
    review_above: Decimal | None = None
    required: tuple[str, ...] = ()
    annotate: Path | None = None
    any_angle: bool = False

    def anywhere(self) -> "Job":
        """For workers with another working folder."""
        return replace(
            self,
            models=tuple(path.resolve() for path in self.models),
            layout=self.layout and self.layout.resolve(),
        )

    def failed(self, source: str, page: int, error: InputError) -> Record:
        kind = Reading if self.command in ("read", "find") else Document
        return kind.failed(source, page, error)


class StartedJob:
    """Raises `UsageError` at once if the job's options cannot be worked with."""

    def __init__(self, job: Job) -> None:
        self.job, self.reader = job, Reader(job.models, job.max_error, any_angle=job.any_angle)
        # Of each document, with None for a tick box. Empty where records are readings.
        self.fields: dict[str, Field | None] = {}
        self.required: list[str] = []
        self.pages_stand_alone = True
        self._read: Callable[[Pages, Unit], Iterable[Record]] = getattr(
            self, f"_start_{job.command}"
        )()

    def settings(self) -> dict[str, Any]:
        """All that bears on the records, to store beside them."""
        job, field = self.job, self.job.field
        grammars = [field, *(each for each in self.fields.values() if each)]
        roles = list(dict.fromkeys(map(role_for, grammars)))
        roles += ["detector"] * (job.command in ("find", "cheque"))
        return {
            "version": __version__,
            "command": job.command,
            "field": _described(field),
            "fields": {name: _described(each) for name, each in self.fields.items()},
            "max_error": job.max_error,
            "any_angle": job.any_angle,
            "models": [self.reader.model(role).label for role in roles],
            "layout": job.layout and hashlib.sha256(job.layout.read_bytes()).hexdigest(),
            "review_above": None if job.review_above is None else str(job.review_above),
            "required": self.required,
        }

    def records(self, unit: Unit) -> Iterator[Record]:
        pages = _pages(unit)
        if self.job.annotate is None:
            yield from self._read(pages, unit)
            return
        from inkdigit.batch.annotate import annotated

        yield from annotated(lambda pages: self._read(pages, unit), pages, self.job.annotate)

    def all_records(self, units: list[Unit]) -> list[Record]:
        """The same as `records` gives for each in turn, but quicker for small fields."""
        if self.job.command != "read" or self.job.annotate is not None:
            return [record for unit in units for record in self.records(unit)]
        pages = (Page(unit.source, *page) for unit in units for page in _pages(unit))
        return list(self.reader.read_pages(pages, self.job.field))

    def _start_read(self) -> Callable[[Pages, Unit], Iterable[Record]]:
        read, field = self.reader.read_pages, self.job.field
        return lambda pages, unit: read((Page(unit.source, *page) for page in pages), field, 1)

    def _start_find(self) -> Callable[[Pages, Unit], Iterable[Record]]:
        from inkdigit.documents.find import Finder

        read = Finder(self.reader, self.job.field).read_page
        return lambda pages, unit: (
            r for number, page in pages for r in read(page, unit.source, number)
        )

    def _start_form(self) -> Callable[[Pages, Unit], Iterable[Record]]:
        from inkdigit.documents.form import FormReader

        assert self.job.layout is not None
        forms = FormReader(self.job.layout, self.reader)
        self.fields = {place.name: place.field for place in forms.layout.places}
        self.required = [place.name for place in forms.layout.places if place.required]
        self.pages_stand_alone = len(forms.layout.references) == 1
        return lambda pages, unit: forms.read_pages(pages, unit.source)

    def _start_cheque(self) -> Callable[[Pages, Unit], Iterable[Record]]:
        from inkdigit.documents.cheque import FIELDS, ChequeReader

        job = self.job
        assert isinstance(job.field, Amount)
        cheques = ChequeReader(self.reader, job.field, job.review_above, job.required, job.layout)
        self.fields = dict(
            zip(FIELDS, (job.field, Date(locale=job.field.locale), Micr()), strict=True)
        )
        self.required = sorted(cheques.required)

        def read(pages: Pages, unit: Unit) -> Iterator[Document]:
            for number, page in pages:
                if isinstance(unit.content, x9.Item):
                    yield cheques.read_item(unit.content, page, unit.source)
                    continue
                expected = None if unit.expected is None else unit.expected.get(number)
                document = cheques.read_page(page, unit.source, number, expected)
                if unit.expected is not None and expected is None and document.status == "accepted":
                    document = replace(document, status="review", reasons=("no_expected_amount",))
                yield document

        return read


def _described(field: Field | None) -> dict[str, Any]:
    if field is None:
        return {"kind": "tick"}
    return {"kind": type(field).__name__.lower(), **field.__getstate__()}


def _pages(unit: Unit) -> Pages:
    if isinstance(unit.content, InputError):
        return [(unit.first, unit.content)]
    if isinstance(unit.content, x9.Item):
        return [(unit.first, unit.content.front())]
    try:
        return each_page(unit.opened(), unit.first, unit.last)
    except InputError as error:
        return [(unit.first, error)]
