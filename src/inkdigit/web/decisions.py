"""Reviewers' decisions, in SQLite. Nothing is ever deleted: an undo marks its decision."""

import datetime
import sqlite3
import threading
from pathlib import Path
from typing import NamedTuple

from inkdigit.errors import InkdigitError, UsageError

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    field TEXT NOT NULL,     -- a hash of the field's place in the results and its reading
    source TEXT NOT NULL,
    page INTEGER NOT NULL,
    name TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('value', 'blank', 'unreadable')),
    value TEXT,
    who TEXT NOT NULL,
    tab TEXT NOT NULL,
    made TEXT NOT NULL,
    undone TEXT
);
CREATE UNIQUE INDEX standing ON decisions (field) WHERE undone IS NULL;
CREATE INDEX by_tab ON decisions (tab);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class AlreadyDecided(InkdigitError):
    pass


class Decision(NamedTuple):
    verdict: str
    value: str | None
    who: str


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")


class Decisions:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            # Each statement commits by itself, and reaches the disk before it returns.
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = FULL")
            [(version,)] = self._database.execute("PRAGMA user_version")
            if version == 0:
                self._database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise UsageError(f"cannot use the review database {path}: {error}") from error
        if version > FORMAT_VERSION:
            self.close()
            raise UsageError(
                f"{path} has format version {version}, which is newer: upgrade inkdigit"
            )

    def close(self) -> None:
        self._database.close()

    def standing(self) -> dict[str, Decision]:
        with self._lock:
            rows = self._database.execute(
                "SELECT field, verdict, value, who FROM decisions WHERE undone IS NULL"
            )
            return {field: Decision(*rest) for field, *rest in rows}

    def add(
        self, field: str, source: str, page: int, name: str, decision: Decision, tab: str
    ) -> None:
        try:
            with self._lock:
                self._database.execute(
                    "INSERT INTO decisions "
                    "(field, source, page, name, verdict, value, who, tab, made) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        field,
                        source.encode(errors="backslashreplace").decode(),
                        page,
                        name,
                        *decision,
                        tab,
                        _now(),
                    ),
                )
        except sqlite3.IntegrityError:
            raise AlreadyDecided(
                "someone else has decided that field, and their decision stands"
            ) from None

    def undo(self, tab: str) -> str | None:
        """Take back this tab's latest standing decision, and say which field's it was."""
        with self._lock:
            rows = self._database.execute(
                "UPDATE decisions SET undone = ? WHERE id = "
                "(SELECT max(id) FROM decisions WHERE tab = ? AND undone IS NULL) RETURNING field",
                (_now(), tab),
            ).fetchall()
        return rows[0][0] if rows else None
