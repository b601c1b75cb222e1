"""Writes out a review: the corrected results, and labelled crops for `train`."""

import csv
import itertools
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PIL import Image

from inkdigit.batch.rows import encoded
from inkdigit.decide.status import cheque_status, document_status
from inkdigit.errors import InputError
from inkdigit.grammar import Char, Digits
from inkdigit.grammar.micr import Micr
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.records import Document, Reading, Record
from inkdigit.web.decisions import Decision
from inkdigit.web.results import Entry, Results, for_review
from inkdigit.web.review import Review


def export(review: Review) -> Path:
    """Into a new folder beside the results, which it returns."""
    results = review.results
    decided = [(review.queue[key], decision) for key, decision in dict(review.decided).items()]
    names = (
        results.path.with_name(f"{results.path.stem}-reviewed-{n}") for n in itertools.count(1)
    )
    folder = next(name for name in names if not name.exists())
    folder.mkdir()
    by_record: dict[int, dict[str, Decision]] = defaultdict(dict)
    for entry, decision in decided:
        by_record[entry.record][entry.name] = decision
    with (folder / results.path.name).open("wb") as file:
        file.write(encoded(results.format.header()))
        for index, record in enumerate(results.records()):
            file.write(
                encoded(results.format.line(_corrected(record, by_record.get(index), results)))
            )
    _write_labels(sorted(decided, key=lambda pair: pair[0][:2]), results, folder)
    return folder


def _decided(reading: Reading, decision: Decision) -> Reading:
    if decision.verdict == "unreadable":
        return for_review(reading, "unreadable_to_reviewer")
    return replace(
        reading,
        status="accepted" if decision.value else "blank",
        text=reading.text if decision.value == reading.value else decision.value or "",
        value=decision.value,
        confidence=1.0,
        alternatives=(),
        reasons=("reviewed",),
        characters=(),
    )


def _corrected(record: Record, decisions: dict[str, Decision] | None, results: Results) -> Record:
    if not decisions:
        return record
    if not isinstance(record, Document):
        return _decided(record, decisions[""])
    fields = {
        name: _decided(r, decisions[name]) if name in decisions else r
        for name, r in record.fields.items()
    }
    status_of = cheque_status if results.command == "cheque" else document_status
    status, reasons = status_of({name: fields[name] for name in results.required})
    return replace(record, status=status, reasons=reasons, fields=fields)


def crop_of(entry: Entry, results: Results, beside: float = 0.4, above: float = 0.15) -> Grey:
    """The field, or the whole image where that is the field."""
    reading = entry.reading
    page = results.page(reading.source, reading.page)
    if reading.box is None or results.command == "read":
        return page
    x, y, width, height = Strip.of_box(*reading.box).padded(beside, above).box(page.shape)
    return page[y : y + height, x : x + width]


def _write_labels(decided: list[tuple[Entry, Decision]], results: Results, folder: Path) -> None:
    """`train` takes one kind of field, so each kind has a folder if there are several."""
    by_kind = defaultdict(list)
    for entry, decision in decided:
        grammar, located = (
            results.grammars[entry.name],
            entry.reading.box or results.command == "read",
        )
        if (
            grammar is not None
            and not isinstance(grammar, Micr)
            and decision.verdict != "unreadable"
            and located
        ):
            by_kind[type(grammar)].append((entry, decision))
    for kind, pairs in by_kind.items():
        labels = folder / ("labels" if len(by_kind) == 1 else f"labels-{kind.__name__.lower()}")
        labels.mkdir()
        rows = [("file", "text" if kind in (Digits, Char) else "value")]
        for number, (entry, decision) in enumerate(pairs, 1):
            with suppress(InputError):  # its image has gone since
                Image.fromarray(crop_of(entry, results)).save(labels / f"{number}.png")
                rows.append((f"{number}.png", decision.value or ""))
        with (labels / "labels.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
