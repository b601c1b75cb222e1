"""A field from the options that commands and layouts share."""

import dataclasses
from typing import Any

from inkdigit.errors import UsageError
from inkdigit.grammar.amount import Amount
from inkdigit.grammar.base import Field
from inkdigit.grammar.character import Char
from inkdigit.grammar.date import Date
from inkdigit.grammar.digits import Digits
from inkdigit.grammar.locales import locale_facts
from inkdigit.grammar.micr import Micr
from inkdigit.grammar.number import Number

KINDS: dict[str, type[Field]] = {
    "number": Number,
    "digits": Digits,
    "amount": Amount,
    "date": Date,
    "char": Char,
    "micr": Micr,
}


def make_field(kind: str = "number", **options: Any) -> Field:
    """Options that are None are left out. Any other must apply to that kind of field."""
    if kind not in KINDS:
        raise UsageError(f"unknown field {kind!r}: choose from {', '.join(KINDS)}")
    given = {name: value for name, value in options.items() if value is not None}
    if kind in ("digits", "micr") and "locale" in given:
        locale_facts(str(given.pop("locale")))  # digits read alike everywhere
    known = {option.name for option in dataclasses.fields(KINDS[kind])}
    if unknown := sorted(given.keys() - known):
        raise UsageError(f"a {kind} field has no option {unknown[0]!r}")
    return KINDS[kind](**given)
