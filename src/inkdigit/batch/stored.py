"""Reads a results file back. Values come as the strings that were written."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from inkdigit.batch.formats import CHEQUE_DETAILS, FIELD_COLUMNS, FormatName, from_cell
from inkdigit.errors import UsageError
from inkdigit.reading import Alternative, Box, Character, Document, Reading, Record


def stored_records(path: Path, form: FormatName) -> Iterator[tuple[int, Record | None]]:
    """Each whole record with the offset of its end. A CSV's header comes as None."""
    end = 0
    try:
        with path.open("rb") as file:
            for end, cells in _jsonl(file) if form == "jsonl" else _csv(file):
                yield end, cells and _record(cells)
    except OSError as error:
        raise UsageError(f"cannot open {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        raise UsageError(f"{path} is not a results file, or was changed near byte {end}") from error


def _jsonl(file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    offset = 0
    for line in file:
        if line.endswith(b"\n"):
            yield (offset := offset + len(line)), json.loads(line)


def _csv(file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    offset, text, columns = 0, b"", None
    for line in file:
        offset, text = offset + len(line), text + line
        if line.endswith(b"\n") and not text.count(b'"') % 2:
            cells, text = [from_cell(cell) for cell in next(csv.reader([text.decode()]))], b""
            yield offset, columns and _nested(dict(zip(columns, cells, strict=True)))
            columns = columns or cells


def _nested(row: dict[str, Any]) -> dict[str, Any]:
    """A CSV row in the shape of JSON."""
    names = [column.removesuffix(".status") for column in row if column.endswith(".status")]
    for column in ("alternatives", "characters", "box"):
        if column in row:
            row[column] = json.loads(row[column] or "null")
    row["reasons"] = (
        row["reasons"].split("; ", 1 if row["status"] == "error" else -1) if row["reasons"] else []
    )
    if names:
        row["fields"] = {
            name: _nested(
                {"source": row["source"], "value": row[name]}
                | {c: row[f"{name}.{c}"] for c in FIELD_COLUMNS}
            )
            for name in names
            if row[f"{name}.status"]
        }
        for name in names:
            del row[name]
    return row


def _record(cells: dict[str, Any]) -> Record:
    if "fields" not in cells:
        return _reading(cells)
    fields = {name: _reading(field) for name, field in cells["fields"].items()}
    details = {name: cells[name] for name in CHEQUE_DETAILS if cells.get(name)}
    return Document(
        cells["source"],
        int(cells["page"]),
        cells["status"],
        fields,
        tuple(cells["reasons"]),
        details,
    )


def _reading(cells: dict[str, Any]) -> Reading:
    return Reading(
        cells["source"],
        int(cells["page"]),
        cells["status"],
        cells["text"],
        cells["value"] or None,
        float(cells["confidence"]),
        tuple(Alternative(**each) for each in cells.get("alternatives", ())),
        tuple(cells["reasons"]),
        cells["box"] and Box(*cells["box"]),
        tuple(
            Character(c["text"], tuple(c["span"]), c["confidence"])
            for c in cells.get("characters", ())
        ),
        cells.get("model", ""),
    )
