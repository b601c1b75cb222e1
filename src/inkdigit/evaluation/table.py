"""A CSV file as spreadsheets save it."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from inkdigit.errors import UsageError

_MOST_PROBLEMS = 20


class Table(NamedTuple):
    path: Path
    columns: list[str]  # in lower case
    rows: list[tuple[int, dict[str, str]]]  # with the line that each ends on
    delimiter: str


def refuse(path: Path, problems: list[tuple[int, str]]) -> None:
    """Raises if there are any, naming each with its line."""
    if problems:
        lines = [f"  line {line}: {problem}" for line, problem in sorted(problems)[:_MOST_PROBLEMS]]
        lines += [f"  and {len(problems) - _MOST_PROBLEMS} more"] * (len(problems) > _MOST_PROBLEMS)
        raise UsageError("\n".join([f"{path} cannot be used:", *lines]))


def read_table(path: Path, key: str) -> Table:
    """The header is the first row that has a `key` column and another. Rows above it are titles."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot open {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from error
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for cells in reader:
                columns = [cell.strip().lower() for cell in cells]
                if key in columns and len(columns) > 1:
                    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                    return Table(path, columns, _named(path, columns, rows), delimiter)
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}") from error
    raise UsageError(f"{path} has no header row with a {key!r} column and a label column")


def _named(
    path: Path, columns: list[str], rows: list[tuple[int, list[str]]]
) -> list[tuple[int, dict[str, str]]]:
    if twice := {name for name in columns if name and columns.count(name) > 1}:
        raise UsageError(f"{path} has two columns named {min(twice)!r}")
    width = max(index for index, name in enumerate(columns) if name) + 1
    named, problems = [], []
    for line, cells in rows:
        if not any(cells) or [cell.lower() for cell in cells] == columns:
            continue
        if any(cells[width:]):
            problems.append(
                (line, "more cells than the header has: put quotes round a value with a comma")
            )
        named.append((line, dict(zip(columns, cells, strict=False))))
    refuse(path, problems)
    return named
