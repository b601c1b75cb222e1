"""The few facts about a locale that the grammars need, from Babel."""

from functools import cache
from typing import NamedTuple

from inkdigit.errors import UsageError


class LocaleFacts(NamedTuple):
    decimal_mark: str
    currency_decimals: int
    date_order: str  # such as "dmy"
    territory: str | None


@cache
def locale_facts(name: str) -> LocaleFacts:
    # Babel is slow to import, and most runs name no locale.
    from babel import Locale, UnknownLocaleError, numbers

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (ValueError, TypeError, AttributeError, UnknownLocaleError):
        raise UsageError(
            f"unknown locale {name!r}: use one such as en_US, en_IN or de_DE"
        ) from None
    currencies = numbers.get_territory_currencies(locale.territory) if locale.territory else []
    pattern = locale.date_formats["short"].pattern.lower()
    return LocaleFacts(
        numbers.get_decimal_symbol(locale),
        numbers.get_currency_precision(currencies[0]) if currencies else 2,
        "".join(sorted("dmy", key=pattern.find)),
        locale.territory,
    )
