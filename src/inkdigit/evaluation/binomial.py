"""Exact binomial bounds (Clopper and Pearson, 1934)."""

import math
from functools import cache

import numpy as np


def at_most(count: int, trials: int, rate: float) -> float:
    """The probability of no more than `count` events."""
    if count >= trials or rate <= 0:
        return 1.0
    k = np.arange(count)
    steps = np.log((trials - k) / (k + 1)) + math.log(rate) - math.log1p(-rate)
    logs = trials * math.log1p(-rate) + np.concatenate([[0], np.cumsum(steps)])
    return float(np.exp(logs).sum())


def upper_bound(count: int, trials: int, doubt: float) -> float:
    """The rate that the true one exceeds with probability `doubt` at most."""
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if at_most(count, trials, middle) > doubt else (low, middle)
    return high


def interval(count: int, trials: int) -> tuple[float, float]:
    """Two-sided, at 95%."""
    return 1 - upper_bound(trials - count, trials, 0.025), upper_bound(count, trials, 0.025)


@cache
def fewest_trials(count: int, rate: float, doubt: float) -> int:
    """The smallest sample in which `count` events still bound the rate below `rate`."""
    low, high = count, math.ceil((2 * count + 20) / rate)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if at_most(count, middle, rate) > doubt else (low, middle)
    return high
