"""The E-13B line along the foot of a cheque."""

import re
from dataclasses import dataclass
from functools import cached_property

from inkdigit.alphabet import AMOUNT, DASH, DIGITS, GAP, MICR_SIGNS, ON_US, TRANSIT, digits_of
from inkdigit.grammar.base import Field, Meaning
from inkdigit.grammar.limits import Limits

_SYMBOLS = frozenset(DIGITS + GAP + "".join(MICR_SIGNS))
_ENCODED = rf"(?:{AMOUNT}\d*{AMOUNT})?"
_SERIAL = rf"{ON_US}(?P<serial>\d{{6}}){ON_US}"
# Each is matched against the line without its spaces.
_LAYOUTS = {
    "US": rf"(?:{ON_US}(?P<auxiliary>[\d{DASH}]+){ON_US})?\d?{TRANSIT}(?P<routing>\d{{9}}){TRANSIT}"
    rf"(?:(?P<before>\d{{3,6}}){ON_US}|{ON_US})?"
    rf"(?P<account>[\d{DASH}]{{5,}}){ON_US}(?P<serial>\d*)",
    "IN": rf"{_SERIAL}(?P<routing>\d{{9}}){TRANSIT}(?:(?P<account>\d{{6,7}}){ON_US})?\d{{2,3}}",
    "GB": rf"{_SERIAL}(?P<routing>\d\d{DASH}\d{{4}}){TRANSIT}(?P<account>\d{{8}}){ON_US}\d{{0,2}}",
    "MY": rf"{ON_US}\d\d{_SERIAL}(?P<routing>\d\d{DASH}\d{{5}}){TRANSIT}"
    rf"(?P<account>\d{{10}}){ON_US}\d{{0,2}}",
}
_PATTERNS = {country: re.compile(layout + _ENCODED) for country, layout in _LAYOUTS.items()}


def micr_parts(line: str) -> dict[str, str]:
    """`country`, `routing`, `account` and `serial`, where the layout is a known one."""
    for country, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(line.replace(GAP, "")):
            parts = match.groupdict("")
            parts["serial"] = (
                parts.pop("auxiliary", "") or parts.pop("before", "") or parts["serial"]
            )
            named = {name: digits_of(parts[name]) for name in ("routing", "account", "serial")}
            return {"country": country} | {name: part for name, part in named.items() if part}
    return {}


@dataclass(frozen=True, kw_only=True)
class Micr(Field):
    """The value is the line without spaces."""

    spaced = True

    @cached_property
    def limits(self) -> Limits:
        return Limits()

    @cached_property
    def _aba(self) -> Limits:
        return Limits(check="aba")

    def _meaning(self, spelling: str) -> Meaning | None:
        if not _SYMBOLS.issuperset(spelling):
            return None
        values, parts = (spelling.replace(GAP, ""),), micr_parts(spelling)
        if not parts:
            return Meaning(values, "unknown_layout", 0.02)
        if parts["country"] == "US":
            return Meaning(values, breach=self._aba.breach(parts["routing"], parts["routing"]))
        return Meaning(values)
