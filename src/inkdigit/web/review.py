"""The queue of fields for a person: the doubtful ones, and a random sample of the rest."""

import threading
import time
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from inkdigit.errors import UsageError
from inkdigit.evaluation.metrics import Share
from inkdigit.grammar.numeric import NumericField
from inkdigit.records import value_text
from inkdigit.web.decisions import AlreadyDecided, Decision, Decisions
from inkdigit.web.results import Entry, Results

_FEWEST_SAMPLED = 20
_CLAIM_SECONDS = 120
# With these, confirming the guess would settle nothing.
_NEVER_AS_GUESSED = {
    "ambiguous_separator",
    "wrong_length",
    "wrong_decimals",
    "out_of_range",
    "check_failed",
}


class Review:
    def __init__(self, path: Path, sample: float) -> None:
        self.results = Results(path)
        entries = {entry.key: entry for entry in self.results.entries()}
        self.decisions = Decisions(path.with_name(path.name + ".review.sqlite"))
        self.decided = self.decisions.standing()
        if self.decided.keys() - entries.keys():
            self.decisions.close()
            raise UsageError(
                f"{path} has changed since it was reviewed: "
                "move its .review.sqlite away to start again"
            )
        # Keys are hashes, so the lowest are a random sample, and the same one next time.
        passed = sorted(key for key, entry in entries.items() if entry.reading.status != "review")
        count = max(_FEWEST_SAMPLED, round(sample * len(passed))) if sample else 0
        self._sampled = set(passed[:count]) | (self.decided.keys() & passed)
        self.queue = {
            k: e for k, e in entries.items() if e.reading.status == "review" or k in self._sampled
        }
        self._claims: dict[str, tuple[str, float]] = {}
        self._lock = threading.Lock()

    def next_for(self, tab: str, count: int = 2) -> list[str]:
        """Undecided fields, preferring those that no other tab is showing."""
        with self._lock:
            free: list[str] = []
            taken: list[str] = []
            now = time.monotonic()
            for key in self.queue:
                if key not in self.decided:
                    owner, until = self._claims.get(key, (tab, now))
                    (free if owner == tab or until < now else taken).append(key)
                    if len(free) == count:
                        break
            self._claims |= dict.fromkeys(free, (tab, now + _CLAIM_SECONDS))
            return free or taken[:1]

    def decide(self, key: str, typed: str | None, who: str, tab: str) -> None:
        """`typed` is None if the field cannot be read. Raises if it does not fit the grammar."""
        entry = self.queue[key]
        value = self._value(entry, typed.strip()) if typed and typed.strip() else None
        decision = Decision(
            "unreadable" if typed is None else "value" if value else "blank", value, who
        )
        try:
            self.decisions.add(
                key, entry.reading.source, entry.reading.page, entry.name, decision, tab
            )
        except AlreadyDecided:
            self.decided = self.decisions.standing()
            raise
        with self._lock:
            self.decided[key] = decision

    def undo(self, tab: str) -> str | None:
        if key := self.decisions.undo(tab):
            with self._lock:
                self.decided.pop(key, None)
                self._claims[key] = tab, time.monotonic() + _CLAIM_SECONDS
        return key

    def _value(self, entry: Entry, typed: str) -> str | None:
        grammar = self.results.grammars[entry.name]
        if grammar is None:
            if typed.lower() not in ("yes", "x"):
                raise UsageError("type yes for a tick, or nothing for an empty box")
            return "yes"
        meaning = grammar.interpret(grammar.spelling_of(typed))
        # The guess is shown in its plain form, which needs no locale to read.
        if typed == entry.reading.value and not _NEVER_AS_GUESSED.intersection(
            entry.reading.reasons
        ):
            return typed
        if meaning is None:
            raise UsageError(f"this field cannot hold {typed}")
        if meaning.breach:
            raise UsageError(f"{typed} does not fit this field: {meaning.breach.replace('_', ' ')}")
        if len(meaning.values) > 1:
            options = " or ".join(_unambiguous(value) for value in meaning.values)
            raise UsageError(f"{typed} has two meanings: type {options}")
        return value_text(meaning.values[0]) if meaning.values else None

    def is_wrong(self, key: str, decision: Decision) -> bool:
        entry = self.queue[key]
        read = value_text(entry.reading.value)
        if read and decision.value and isinstance(self.results.grammars[entry.name], NumericField):
            return Decimal(read) != Decimal(decision.value)
        return decision.verdict == "unreadable" or read != decision.value

    def progress(self) -> dict[str, Any]:
        with self._lock:
            checked = [(key, self.decided[key]) for key in self._sampled & self.decided.keys()]
        wrong = sum(self.is_wrong(*pair) for pair in checked)
        rate = asdict(Share.of(wrong, len(checked)))
        return {
            "done": len(self.decided),
            "total": len(self.queue),
            "checked": len(checked),
            "wrong": wrong,
            "rate": rate,
        }


def _unambiguous(value: object) -> str:
    text = str(value)
    return text + "0" if isinstance(value, Decimal) and value.as_tuple().exponent == -3 else text
