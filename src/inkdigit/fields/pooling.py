"""One list of candidates from several looks at a field."""

import math
from collections.abc import Sequence

from inkdigit.fields.search import Candidate, Outcome
from inkdigit.reading import Value

_UNLISTED = 2e-3  # the probability granted to a value that a search did not follow
_WEIGHT = 0.6  # of each opinion: 1 if they shared no mistake, 0.5 if they shared all


def _by_value(outcomes: Sequence[Outcome]) -> dict[tuple[Value, ...], Candidate]:
    """Each value once, under its likeliest spelling."""
    everything = (candidate for outcome in outcomes for candidate in outcome.candidates)
    pooled: dict[tuple[Value, ...], Candidate] = {}
    for each in sorted(everything, key=lambda c: c.probability, reverse=True):
        pooled.setdefault(each.meaning.values, Candidate(each.spelling, each.meaning, 0))
    return pooled


def _ranked(pooled: dict[tuple[Value, ...], Candidate]) -> list[Candidate]:
    return sorted(pooled.values(), key=lambda c: c.probability, reverse=True)


def averaged(outcomes: Sequence[Outcome]) -> list[Candidate]:
    """For looks by networks that make the same mistakes, whose agreement proves little."""
    pooled = _by_value(outcomes)
    for outcome in outcomes:
        for candidate in outcome.candidates:
            pooled[candidate.meaning.values].probability += candidate.probability / len(outcomes)
    return _ranked(pooled)


def multiplied(outcomes: Sequence[Outcome]) -> list[Candidate]:
    """For independent opinions: a value must satisfy each (a logarithmic opinion pool)."""
    pooled = _by_value(outcomes)
    opinions = [{c.meaning.values: c.probability for c in o.candidates} for o in outcomes]
    for values, candidate in pooled.items():
        chances = (max(opinion.get(values, 0), _UNLISTED) for opinion in opinions)
        candidate.probability = math.prod(chances) ** _WEIGHT
    none_of_them = math.prod(max(0, 1 - sum(o.values())) + 1e-6 for o in opinions) ** _WEIGHT
    total = none_of_them + sum(candidate.probability for candidate in pooled.values())
    for candidate in pooled.values():
        candidate.probability /= total
    return _ranked(pooled)
