"""A results file: records only, with the run's settings in a small file beside it."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple

from inkdigit.batch.formats import Format, from_cell
from inkdigit.errors import UsageError
from inkdigit.files import replacing

FORMAT_VERSION = 1


class Row(NamedTuple):
    """A record ready to write, with what the closing summary needs."""

    line: str
    status: str
    amount: Decimal | None


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    accepted_total: Decimal = Decimal(0)

    def add(self, status: str, amount: Decimal | None) -> None:
        self.statuses[status] += 1
        if status == "accepted" and amount is not None:
            self.accepted_total += amount


@dataclass
class Done:
    """What an earlier run left."""

    tally: Tally = field(default_factory=Tally)
    sources: set[str] = field(default_factory=set)
    unfinished: tuple[str, int] | None = None  # the source and page to go on from


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


def settings_path(results: Path) -> Path:
    return results.with_name(results.name + ".run.json")


def open_results(
    path: Path, form: Format, settings: dict[str, Any], resume: bool, overwrite: bool
) -> tuple[IO[bytes], Done]:
    """The file, placed to take the next record."""
    settings = json.loads(
        json.dumps({"format_version": FORMAT_VERSION, "format": form.name, **settings})
    )
    try:
        if resume and path.is_file() and path.stat().st_size:
            _check_same_run(path, settings)
            return _resumed(path, form)
        if path.exists() and not (overwrite or resume):
            raise UsageError(
                f"{path} exists: add --resume to go on with it, or --overwrite to replace it"
            )
        # Emptied first, so that old records never stand beside new settings.
        file = path.open("wb")
        with replacing(settings_path(path)) as partial:
            partial.write_text(json.dumps(settings, indent=1) + "\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    file.write(encoded(form.header()))
    return file, Done()


def _check_same_run(path: Path, settings: dict[str, Any]) -> None:
    beside = settings_path(path)
    try:
        earlier = dict(json.loads(beside.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"cannot resume {path}: {beside.name} is missing or damaged") from error
    for name, value in settings.items():
        if earlier.get(name) != value:
            raise UsageError(
                f"cannot resume {path}: it was begun with {name} {earlier.get(name)}, not {value}"
            )


def _resumed(path: Path, form: Format) -> tuple[IO[bytes], Done]:
    """Cuts off the last page's records, which may be incomplete, and notes all before them."""
    done, start, kept = Done(), 0, 0
    latest: list[tuple[str, Decimal | None]] = []
    with path.open("rb") as file:
        try:
            for end, record in _stored(file, form):
                if record is None:
                    kept = end
                else:
                    source, page, status, amount = record
                    if (source, page) != done.unfinished:
                        for earlier in latest:
                            done.tally.add(*earlier)
                        done.unfinished, latest, kept = (source, page), [], start
                    done.sources.add(source)
                    latest.append((status, amount))
                start = end
        except (ValueError, LookupError, TypeError, ArithmeticError, csv.Error) as error:
            raise UsageError(
                f"cannot resume {path}: it was changed or damaged after byte {start}"
            ) from error
    appending = path.open("ab")
    appending.truncate(kept)
    if not kept:
        appending.write(encoded(form.header()))
    return appending, done


def _stored(
    file: IO[bytes], form: Format
) -> Iterator[tuple[int, tuple[str, int, str, Decimal | None] | None]]:
    """Each whole record with the offset of its end. A CSV's header comes as None."""
    offset, text, columns = 0, b"", None
    for line in file:
        offset, text = offset + len(line), text + line
        if not line.endswith(b"\n") or (form.name == "csv" and text.count(b'"') % 2):
            continue
        if form.name == "jsonl":
            record = json.loads(text)
            amount = record.get("fields", {}).get("amount", {}).get("value")
        else:
            cells = [from_cell(cell) for cell in next(csv.reader([text.decode()]))]
            if columns is None:
                columns, text = cells, b""
                yield offset, None
                continue
            record = dict(zip(columns, cells, strict=True))
            amount = record.get("amount")
        text, source = b"", encoded(record["source"]).decode()
        total = Decimal(amount) if amount and form.details else None
        yield offset, (source, int(record["page"]), record["status"], total)
