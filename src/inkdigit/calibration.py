"""From the search's score to an honest confidence, and from an error rate to a threshold."""

import math
from dataclasses import dataclass

_SUREST = 1 - 1e-6


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-9), _SUREST)
    return math.log(probability / (1 - probability))


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -60)))


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    intercept: float = 0.0
    # (error rate, the lowest confidence that keeps within it). With none, each reading must
    # itself be within the rate.
    thresholds: tuple[tuple[float, float], ...] | None = None

    def confidence(self, score: float) -> float:
        return logistic(self.slope * log_odds(score) + self.intercept)

    def threshold(self, max_error: float) -> float:
        """Infinite where the sample it was fitted to cannot vouch for so low a rate."""
        if self.thresholds is None:
            return 1 - max_error if max_error else math.inf
        return min(
            (level for rate, level in self.thresholds if rate <= max_error), default=math.inf
        )
