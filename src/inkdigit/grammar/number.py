"""Measurements and counts, with a sign and a decimal mark."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from inkdigit.alphabet import CURRENCY_SIGNS, GAP, RAISED
from inkdigit.grammar.amount import Amount
from inkdigit.grammar.base import Meaning
from inkdigit.grammar.numeric import NumericField, decimal_of, negated, well_grouped

_SIGNS = re.escape(CURRENCY_SIGNS)
_NUMBER = re.compile(
    rf"[{_SIGNS}]? ?([-+]?) ?[{_SIGNS}]?([.,]?\d+(?:[., ]\d+)*)([.,]?) ?[{_SIGNS}]?", re.ASCII
)
# Marks that only money has. A bare `72-80` or `87-` could be other things, so it is not here.
_MONEY = re.compile(rf"[*#{re.escape(RAISED)}]|[.,/][-=]+$|=$|(?: \d\d|xx)/100$")


@dataclass(frozen=True, kw_only=True)
class Number(NumericField):
    """A signed decimal number. With `decimals`, exactly that many must be written."""

    # A point or a minus too faint to see leaves a valid number, so nothing here can notice it.
    trust = 0.3

    @cached_property
    def _as_money(self) -> Amount:
        return Amount(locale=self.locale, decimals=self.decimals)

    def _meaning(self, spelling: str) -> Meaning | None:
        parts = _NUMBER.fullmatch(spelling)
        if parts is None:
            return self._as_money.interpret(spelling) if _MONEY.search(spelling) else None
        sign, figures, stop = parts.groups()
        meaning = self._unsigned(figures)
        if meaning is None:
            return None
        if sign == "-":
            values = (negated(v) for v in meaning.values if isinstance(v, Decimal))
            meaning = meaning._replace(values=tuple(values))
        if stop or not figures[0].isdigit():
            return meaning._replace(usualness=meaning.usualness * 0.2)
        return meaning

    def _unsigned(self, figures: str) -> Meaning | None:
        forms: list[tuple[str, str, bool]] = []  # whole part, decimals, whether the locale agrees
        at = max(figures.rfind("."), figures.rfind(","))
        whole, mark, last = figures[:at], figures[at], figures[at + 1 :]
        if at >= 0 and mark not in whole and GAP not in last and well_grouped(whole):
            forms.append((whole, last, self.decimal_mark in (None, mark)))
        if well_grouped(figures) and not ("." in figures and "," in figures):
            native = self.decimal_mark is None or self.decimal_mark not in figures
            forms.insert(0 if mark == "," else 1, (figures, "", native))
        if not forms:
            if at >= 0:
                return None
            # Spaced unevenly: one number, or two, or a point that did not show.
            return Meaning((decimal_of(figures),), "irregular_grouping", 0.3)
        fitting = [form for form in forms if self.decimals in (None, len(form[1]))]
        if not fitting:
            return Meaning((decimal_of(*forms[0][:2]),), breach="wrong_decimals")
        native_forms = [form for form in fitting if form[2]]
        values = tuple(decimal_of(whole, last) for whole, last, _ in native_forms or fitting)
        if len(values) > 1:
            return Meaning(values, "ambiguous_separator")
        return Meaning(values) if native_forms else Meaning(values, "unexpected_separator", 0.3)
