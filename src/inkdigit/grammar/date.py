"""Dates in figures, free-hand or in boxes."""

import datetime
import re
from dataclasses import dataclass, replace
from functools import cached_property

from inkdigit.alphabet import GAP
from inkdigit.grammar.base import Field, Meaning
from inkdigit.grammar.limits import Limits, Range
from inkdigit.grammar.locales import locale_facts

_SEPARATED = re.compile(r"(\d{1,4})(?: ?[-/.,] ?| )(\d\d?)(?: ?[-/.,] ?| )(\d{1,4})\.?", re.ASCII)
_YEARS = range(1800, 2200)
_YEARS_AHEAD = 10


@dataclass(frozen=True, kw_only=True)
class Date(Field):
    """A date. Without a `locale`, one that reads differently day or month first is ambiguous."""

    spaced = True

    locale: str | None = None
    range: Range = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self._orders

    @cached_property
    def limits(self) -> Limits:
        return Limits(range=self.range, bound=datetime.date.fromisoformat)

    @cached_property
    def _orders(self) -> tuple[str, ...]:
        return ("dmy", "mdy") if self.locale is None else locale_facts(str(self.locale)).date_orders

    def also_written_in(self, country: str) -> "Date":
        """For a cheque from there. Where that contradicts the locale, neither order is trusted."""
        theirs = replace(self, locale=f"en_{country}")
        if self.locale is None:
            return theirs
        return self if set(theirs._orders) <= set(self._orders) else replace(self, locale=None)

    def _meaning(self, spelling: str) -> Meaning | None:
        separated, digits = _SEPARATED.fullmatch(spelling), spelling.replace(GAP, "")
        readings: list[tuple[str, tuple[str, ...]]] = []
        if separated:
            orders = ("ymd",) if len(separated[1]) == 4 else self._orders
            readings += [(order, separated.groups()) for order in orders]
        elif digits.isascii() and digits.isdigit() and len(digits) in (6, 8):
            for order in (*self._orders, "ymd") if len(digits) == 8 else self._orders:
                first = len(digits) - 4 if order[0] == "y" else 2
                readings.append(
                    (order, (digits[:first], digits[first : first + 2], digits[first + 2 :]))
                )
        found = (_date(**dict(zip(order, parts, strict=True))) for order, parts in readings)
        dates = tuple(dict.fromkeys(date for date in found if date))
        if not dates:
            return None
        return Meaning(dates, "ambiguous_date" if len(dates) > 1 else None)


def _date(d: str, m: str, y: str) -> datetime.date | None:
    year = int(y)
    if len(y) == 2:
        latest = datetime.date.today().year + _YEARS_AHEAD
        year = latest - (latest - year) % 100
    if year not in _YEARS or len(d) > 2 or len(m) > 2:
        return None
    try:
        return datetime.date(year, int(m), int(d))
    except ValueError:
        return None
