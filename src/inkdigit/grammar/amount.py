"""Sums of money, as people write them on cheques."""

import re
from dataclasses import dataclass
from functools import cached_property

from inkdigit.alphabet import CURRENCY_SIGNS, GAP
from inkdigit.grammar.base import Meaning
from inkdigit.grammar.locales import locale_facts
from inkdigit.grammar.numeric import NumericField, decimal_of, either_sign, well_grouped

_SIGNS = re.escape(CURRENCY_SIGNS)
_AMOUNT = re.compile(
    rf"""
    (?P<opening>(?:[{_SIGNS}*\#x=\ -]|(?<=₨)\.)*)
    (?P<figures>\d+(?:(?:[.,]\ ?|\ )\d+)*?|[.,]\d\d)
    (?:
        [.,]?(?P<apart>[\^\ ]?)(?P<hundredths>\d\d|xx|(?<=[\^\ ])\d)/(?:100|xx)
      | [.,]?\^(?P<raised>\d{{2,3}}|xx)
      | [.,]?(?:[-=:]|/(?!100))(?P<marked>\d{{2,3}})
    )?
    (?P<closing>[-=/.,:*\#x\ {_SIGNS}]*)
    """,
    re.VERBOSE | re.ASCII,
)
_LAST_GROUP = re.compile(r"(.*?)([.,] ?| )(\d+)", re.ASCII)
_LONGEST = 80


def _usual_stroke(spelling: str) -> bool:
    """A slanted 1 looks like the stroke, which closes rupees and shillings and seldom else."""
    return spelling[0] not in "$€£¥" and spelling.rstrip("*").endswith(("/-", "/="))


@dataclass(frozen=True, kw_only=True)
class Amount(NumericField):
    """A sum of money. `decimals` is the currency's, which `locale` otherwise gives; else 2."""

    @cached_property
    def _places(self) -> int:
        if self.decimals is not None:
            return self.decimals
        return 2 if self.locale is None else locale_facts(self.locale).currency_decimals

    def _meaning(self, spelling: str) -> Meaning | None:
        parts = _AMOUNT.fullmatch(spelling) if len(spelling) <= _LONGEST else None
        if parts is None:
            return None
        figures, closing = parts["figures"], parts["closing"]
        cents = parts["hundredths"] or parts["raised"] or parts["marked"]
        if cents is None:
            meaning = self._separated(figures, closing)
        elif len(cents) == 3 != self._places or not figures[0].isdigit():
            return None
        else:
            meaning = self._sum(figures, cents.replace("x", "0").zfill(2))
            if parts["apart"] == "" and cents != "xx" and spelling[parts.end("figures")].isdigit():
                meaning = meaning._replace(doubt="ambiguous_separator")
        if "/" in spelling and parts["hundredths"] is None and not _usual_stroke(spelling):
            meaning = meaning._replace(usualness=meaning.usualness * 0.08)
        if figures[0] == "0" and figures[1:2].isdigit():
            meaning = meaning._replace(usualness=meaning.usualness * 0.05)
        if parts["opening"].strip(CURRENCY_SIGNS + GAP) == "-" and "-" not in closing:
            # One dash in front is a guard on a cheque, and a minus in a ledger.
            return either_sign(meaning)
        return meaning

    def _separated(self, figures: str, closing: str) -> Meaning:
        """Figures whose last separator may start the cents."""
        split = _LAST_GROUP.fullmatch(figures)
        if split is None:
            return self._sum(figures)
        whole, mark, last = split[1], split[2][0], split[3]
        if len(last) == 3 == self._places and mark != GAP:
            if self.decimal_mark is None and well_grouped(figures) and whole.isdigit():
                return Meaning(
                    (decimal_of(whole, last), decimal_of(figures)), "ambiguous_separator"
                )
            if mark not in whole and self.decimal_mark in (mark, None):
                return self._sum(whole, last)
        if len(last) >= 3:
            return self._sum(figures)
        meaning = self._sum(whole, last)
        both = (*meaning.values, decimal_of(figures))
        if mark == GAP or (mark == "," and closing.startswith("/")):
            return Meaning(both, "ambiguous_separator", 0.1)
        if mark in whole:
            meaning = meaning._replace(usualness=meaning.usualness * 0.3)
        if len(last) == 1:
            return meaning._replace(usualness=meaning.usualness * 0.03)
        return meaning

    def _sum(self, whole: str, cents: str = "") -> Meaning:
        values = (decimal_of(whole, cents),)
        if len(cents.rstrip("0")) > self._places:
            return Meaning(values, breach="wrong_decimals")
        if not well_grouped(whole.replace(". ", ".").replace(", ", ",")):
            return Meaning(values, "irregular_grouping", 0.02)
        return Meaning(values)
