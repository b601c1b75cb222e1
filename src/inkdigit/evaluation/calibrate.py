"""Fits confidence and thresholds to labelled data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit.calibration import Calibration, log_odds
from inkdigit.errors import UsageError
from inkdigit.evaluation.binomial import fewest_trials
from inkdigit.evaluation.scoring import Trial

DOUBT = 0.05  # the probability, over samples, that a bound does not hold
RATES = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2)
_PULL = 2.0  # towards the earlier calibration, which is what keeps a small sample sane


def fitted_confidence(trials: Sequence[Trial], earlier: Calibration) -> Calibration:
    """Logistic regression on the score's log odds (Platt, 1999), with no thresholds."""
    usable = [t for t in trials if t.eligible]
    inputs = np.array([(log_odds(t.score), 1.0) for t in usable]).reshape(-1, 2)
    right = np.array([t.right for t in usable], float)
    start = weights = np.array([earlier.slope, earlier.intercept])
    pull = np.diag([4 * _PULL, _PULL])
    for _ in range(100):
        p = 1 / (1 + np.exp(-np.clip(inputs @ weights, -40, 40)))
        gradient = inputs.T @ (p - right) + pull @ (weights - start)
        step = np.linalg.solve((inputs.T * (p * (1 - p))) @ inputs + pull, gradient)
        weights = weights - step / max(1, 3 * np.abs(step).max())
    return Calibration(max(0.05, float(weights[0])), float(weights[1]))


def bounded_threshold(confidence: NDArray[Any], wrong: NDArray[Any], rate: float) -> float | None:
    """The lowest threshold that keeps the error under `rate`, with probability 1 - `DOUBT`.

    Thresholds are tested from strict to loose, each by an exact binomial test, and testing stops at
    the first that fails. That fixed order is what pays for trying many. A large sample is walked
    from two starts, which share the doubt, so that a few early errors do not end it.
    """
    order = np.argsort(-confidence, kind="stable")
    confidence, errors, size = confidence[order], np.cumsum(wrong[order]), len(order)
    starts = (0.1, 0.5) if size >= 4 * fewest_trials(0, rate, DOUBT) else (0.0,)
    doubt, passed = DOUBT / len(starts), []
    for start in starts:
        allowed = 0
        while fewest_trials(allowed + 1, rate, doubt) <= start * size:
            allowed += 1 + allowed // 20
        while (count := fewest_trials(allowed, rate, doubt)) <= size:
            # Readings that tie with the last one pass with it.
            level = confidence[count - 1]
            if errors[np.searchsorted(-confidence, -level, side="right") - 1] > allowed:
                break
            passed.append(float(level))
            allowed += 1 + allowed // 20
    return min(passed, default=None)


def calibrated(trials: Sequence[Trial], earlier: Calibration, max_error: float) -> Calibration:
    """Raises unless the sample can vouch for `max_error`."""
    if not max_error > 0:
        raise UsageError("no sample can vouch for an error rate of 0")
    fitted, usable = fitted_confidence(trials, earlier), [t for t in trials if t.eligible]
    needed = fewest_trials(0, max_error, DOUBT)
    if len(usable) < needed:
        raise UsageError(
            f"the sample is too small: a bound of {max_error * 100:g}% needs at least "
            f"{needed} accepted samples, and only {len(usable)} of these {len(trials)} "
            "could be accepted"
        )
    confidence = np.array([round(fitted.confidence(t.score), 6) for t in usable])
    wrong = np.array([not t.right for t in usable])
    levels = {
        rate: bounded_threshold(confidence, wrong, rate) for rate in sorted({*RATES, max_error})
    }
    table = tuple((rate, level) for rate, level in levels.items() if level is not None)
    if levels[max_error] is None:
        looser = [rate for rate, _ in table if rate > max_error]
        hint = (
            f"; it can vouch for {looser[0] * 100:g}% (--max-error {looser[0]})" if looser else ""
        )
        raise UsageError(
            f"the sample is too small, or holds too many confident mistakes, for a bound of "
            f"{max_error * 100:g}% ({needed} accepted samples do only if none is wrong){hint}. "
            "`evaluate --report` shows those mistakes, which are often wrong labels"
        )
    return replace(fitted, thresholds=table)
