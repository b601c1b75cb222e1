"""Records as they pass from workers to the output, and the count kept of them."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from inkdigit.batch.formats import Format
from inkdigit.records import Document, Record


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


class Row(NamedTuple):
    """A record ready to write, with what the closing summary needs."""

    source: str
    line: str
    status: str
    amount: Decimal | None  # a cheque's

    @classmethod
    def of(cls, record: Record, form: Format) -> "Row":
        is_cheque = isinstance(record, Document) and form.details
        amount = getattr(record, "fields", {}).get("amount") if is_cheque else None
        value = Decimal(str(amount.value)) if amount and amount.value is not None else None
        return cls(record.source, form.line(record), record.status, value)


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    accepted_total: Decimal = Decimal(0)

    def add(self, row: Row) -> None:
        self.statuses[row.status] += 1
        if row.status == "accepted" and row.amount is not None:
            self.accepted_total += row.amount
