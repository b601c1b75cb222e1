"""One list of candidates from several: crops are averaged, and independent networks multiplied."""

import math
from collections.abc import Sequence

from inkdigit.grammar.search import Candidate, Outcome
from inkdigit.records import Value

Opinion = list[Candidate]  # likeliest first

_UNLISTED = 2e-3  # the probability granted to a value that a search did not follow
_SHARPNESS = 8
_WEIGHT = 0.6  # of each opinion: 1 if they shared no mistake, 0.5 if they shared all


def probability_in(opinion: Opinion, wanted: Candidate) -> float:
    values = wanted.meaning.values
    return next((each.probability for each in opinion if each.meaning.values == values), 0.0)


def _by_value(opinions: Sequence[Opinion]) -> dict[tuple[Value, ...], Candidate]:
    """Each value once, under its likeliest spelling."""
    pooled: dict[tuple[Value, ...], Candidate] = {}
    for each in _ranked([candidate for opinion in opinions for candidate in opinion]):
        pooled.setdefault(each.meaning.values, Candidate(each.spelling, each.meaning, 0))
    return pooled


def _ranked(candidates: Sequence[Candidate]) -> Opinion:
    return sorted(candidates, key=lambda each: each.probability, reverse=True)


def opinion_of(crops: Sequence[Outcome]) -> Opinion:
    """A crop that takes in a label or cuts a stroke fits less, or is unsure, and counts less."""
    if len(crops) == 1:
        return crops[0].candidates
    weights = [
        crop.fit * crop.candidates[0].probability ** _SHARPNESS if crop.candidates else 0
        for crop in crops
    ]
    return averaged([crop.candidates for crop in crops], [weight + 1e-3 for weight in weights])


def averaged(opinions: Sequence[Opinion], weights: Sequence[float] = ()) -> Opinion:
    """For looks that make the same mistakes, whose agreement proves little."""
    pooled, weights = _by_value(opinions), weights or [1] * len(opinions)
    for opinion, weight in zip(opinions, weights, strict=True):
        for each in opinion:
            pooled[each.meaning.values].probability += each.probability * weight / sum(weights)
    return _ranked(list(pooled.values()))


def multiplied(opinions: Sequence[Opinion]) -> Opinion:
    """For independent networks: a value must satisfy each (a logarithmic opinion pool)."""
    pooled = list(_by_value(opinions).values())
    for each in pooled:
        chances = (max(probability_in(opinion, each), _UNLISTED) for opinion in opinions)
        each.probability = math.prod(chances) ** _WEIGHT
    left_over = (max(0, 1 - sum(c.probability for c in opinion)) + 1e-6 for opinion in opinions)
    total = math.prod(left_over) ** _WEIGHT + sum(each.probability for each in pooled)
    for each in pooled:
        each.probability /= total
    return _ranked(pooled)
