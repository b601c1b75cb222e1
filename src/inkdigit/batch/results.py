"""A results file: records only, with the run's settings in a small file beside it."""

import json
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple

from inkdigit.batch.formats import Format
from inkdigit.batch.stored import stored_records
from inkdigit.errors import UsageError
from inkdigit.files import replacing
from inkdigit.reading import Document, Record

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


def amount_of(record: Record, form: Format) -> Decimal | None:
    """A cheque's, for the total."""
    amount = record.fields.get("amount") if isinstance(record, Document) and form.details else None
    return Decimal(str(amount.value)) if amount and amount.value is not None else None


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


def settings_path(results: Path) -> Path:
    return results.with_name(results.name + ".run.json")


def open_results(
    path: Path, form: Format, settings: dict[str, Any], resume: bool, overwrite: bool
) -> tuple[IO[bytes], Done]:
    """The file, placed to take the next record."""
    settings = json.loads(
        json.dumps({"format_version": FORMAT_VERSION, "format": form.name, **settings}, default=str)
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
            partial.write_text(json.dumps(settings | {"folder": str(Path.cwd())}, indent=1) + "\n")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    file.write(encoded(form.header()))
    return file, Done()


def stored_settings(results: Path) -> dict[str, Any]:
    beside = settings_path(results)
    try:
        settings = dict(json.loads(beside.read_bytes()))
        newer = settings["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise UsageError(
            f"{results} was not written with --out, or {beside.name} is missing or damaged"
        ) from error
    if newer:
        raise UsageError(f"{results} has a newer format: upgrade inkdigit")
    return settings


def _check_same_run(path: Path, settings: dict[str, Any]) -> None:
    earlier = stored_settings(path)
    for name, value in settings.items():
        if earlier.get(name) != value:
            raise UsageError(
                f"cannot resume {path}: it was begun with {name} {earlier.get(name)}, not {value}"
            )


def _resumed(path: Path, form: Format) -> tuple[IO[bytes], Done]:
    """Cuts off the last page's records, which may be incomplete, and notes all before them."""
    done, start, kept = Done(), 0, 0
    latest: list[Record] = []
    for end, record in stored_records(path, form.name):
        if record is None:
            kept = end
        else:
            source = encoded(record.source).decode()
            if (source, record.page) != done.unfinished:
                for earlier in latest:
                    done.tally.add(earlier.status, amount_of(earlier, form))
                done.unfinished, latest, kept = (source, record.page), [], start
            done.sources.add(source)
            latest.append(record)
        start = end
    appending = path.open("ab")
    appending.truncate(kept)
    if not kept:
        appending.write(encoded(form.header()))
    return appending, done
