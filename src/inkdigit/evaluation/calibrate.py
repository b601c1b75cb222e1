"""Fits confidence and thresholds to labelled data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit.errors import UsageError
from inkdigit.evaluation.binomial import fewest_trials
from inkdigit.evaluation.scoring import Trial
from inkdigit.models.calibration import Calibration

DOUBT = 0.05  # the probability, over samples, that a bound does not hold
RATES = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2)
# Pulls towards the earlier calibration, which are what keeps a small sample sane. That on each
# further feature is strong, so that a bound found on the same sample is not flattered.
_INTERCEPT_PULL, _SLOPE_PULL, _FEATURE_PULL = 2.0, 8.0, 200.0


def usable(trials: Sequence[Trial]) -> list[Trial]:
    """Those whose fate the calibration decides."""
    return [trial for trial in trials if trial.eligible and trial.features]


def fitted_confidence(
    trials: Sequence[Trial], earlier: Calibration, pull: float = _FEATURE_PULL
) -> Calibration:
    """Logistic regression on the evidence (after Platt, 1999), with no thresholds."""
    trials = usable(trials)
    names = sorted({*earlier.weights, *(name for t in trials for name in t.features)} - {"score"})
    inputs = np.array(
        [(1, t.features["score"], *(t.features.get(name, 0) for name in names)) for t in trials],
        float,
    ).reshape(-1, 2 + len(names))
    right = np.array([t.right for t in trials], float)
    start = np.array(
        [earlier.intercept, earlier.slope, *(earlier.weights.get(n, 0) for n in names)]
    )
    pulls, weights = np.diag([_INTERCEPT_PULL, _SLOPE_PULL, *[pull] * len(names)]), start
    for _ in range(100):
        p = 1 / (1 + np.exp(-np.clip(inputs @ weights, -40, 40)))
        gradient = inputs.T @ (p - right) + pulls @ (weights - start)
        step = np.linalg.solve((inputs.T * (p * (1 - p))) @ inputs + pulls, gradient)
        weights = weights - step / max(1, 3 * np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    intercept, slope, *others = np.round(weights, 6).tolist()
    return replace(
        earlier,
        slope=max(0.05, slope),
        intercept=intercept,
        thresholds=None,
        weights=dict(zip(names, others, strict=True)),
    )


def passing(trials: Sequence[Trial], calibration: Calibration, max_error: float) -> list[Trial]:
    """Those that would skip review."""
    level = calibration.threshold(max_error)
    return [trial for trial in usable(trials) if calibration.confidence(trial.features) >= level]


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
    fitted, open_to_it = fitted_confidence(trials, earlier), usable(trials)
    needed = fewest_trials(0, max_error, DOUBT)
    if len(open_to_it) < needed:
        raise UsageError(
            f"the sample is too small: a bound of {max_error * 100:g}% needs at least "
            f"{needed} accepted samples, and only {len(open_to_it)} of these {len(trials)} "
            "could be accepted"
        )
    confidence = np.array([fitted.confidence(t.features) for t in open_to_it])
    wrong = np.array([not t.right for t in open_to_it])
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
