"""The records that every interface gives."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from inkdigit.errors import InputError

Status = Literal["accepted", "review", "blank", "error"]
Value = Decimal | datetime.date | str

STATUSES: tuple[Status, ...] = ("accepted", "review", "blank", "error")


class Box(NamedTuple):
    """In pixels of the input image, once its EXIF rotation is applied."""

    x: int
    y: int
    width: int
    height: int


class Character(NamedTuple):
    text: str
    span: tuple[int, int]  # the columns it starts and ends at
    confidence: float


class Alternative(NamedTuple):
    value: Value | None
    text: str
    confidence: float


def value_text(value: Value | None) -> str | None:
    if value is None:
        return None
    return format(value, "f") if isinstance(value, Decimal) else str(value)


@dataclass(frozen=True, slots=True)
class Reading:
    """One field. For an `error`, `reasons` holds a code and then a message."""

    source: str = ""
    page: int = 1
    status: Status = "review"
    text: str = ""
    value: Value | None = None
    confidence: float = 0.0
    alternatives: tuple[Alternative, ...] = ()
    reasons: tuple[str, ...] = ()
    box: Box | None = None
    characters: tuple[Character, ...] = ()
    model: str = ""

    @classmethod
    def failed(cls, source: str, page: int, error: InputError, model: str = "") -> "Reading":
        return cls(source, page, "error", reasons=(error.reason, error.message), model=model)

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON holds it."""
        return {
            "source": self.source,
            "page": self.page,
            "status": self.status,
            "text": self.text,
            "value": value_text(self.value),
            "confidence": self.confidence,
            "alternatives": [
                {"value": value_text(value), "text": text, "confidence": confidence}
                for value, text, confidence in self.alternatives
            ],
            "reasons": list(self.reasons),
            "box": None if self.box is None else list(self.box),
            "characters": [
                {"text": text, "span": list(span), "confidence": confidence}
                for text, span, confidence in self.characters
            ],
            "model": self.model,
        }


@dataclass(frozen=True, slots=True)
class Document:
    """A cheque or a form."""

    source: str
    page: int
    status: Status
    fields: Mapping[str, Reading] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()
    # Facts that are not readings: a MICR line's parts, the amount a cash letter records.
    details: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def failed(cls, source: str, page: int, error: InputError) -> "Document":
        return cls(source, page, "error", reasons=(error.reason, error.message))

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON holds it."""
        return {
            "source": self.source,
            "page": self.page,
            "status": self.status,
            "reasons": list(self.reasons),
            **self.details,
            "fields": {name: reading.to_dict() for name, reading in self.fields.items()},
        }


Record = Reading | Document
