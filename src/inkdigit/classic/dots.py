"""Digits on a 5x7 matrix with faulty dots."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from inkdigit.alphabet import DIGITS
from inkdigit.imaging.dots import dot_pattern
from inkdigit.imaging.line import Grey

TEMPLATES = np.array([dot_pattern(digit) for digit in DIGITS])


def make_dot_digits(
    n_samples: int = 1000, flip: float = 0.1, random_state: Any = None
) -> tuple[Grey, Grey]:
    """Images shaped (n_samples, 7, 5) and labels. Each dot flips with probability `flip`."""
    if not 0 <= flip <= 1:
        raise ValueError(f"flip is a probability, and cannot be {flip}")
    random = check_random_state(random_state)
    labels = random.permutation(np.arange(n_samples) % 10)
    return (TEMPLATES[labels] ^ (random.random((n_samples, 7, 5)) < flip)).astype(np.uint8), labels


class NearestTemplate(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The nearest of the classes' median patterns, by Hamming (city-block) distance.

    Fitted to the clean digits, it is the Bayes classifier for dots that flip independently.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self.templates_ = np.array([np.median(X[y == label], axis=0) for label in self.classes_])
        return self

    def predict(self, X: Any) -> Grey:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        return np.asarray(
            self.classes_[pairwise_distances_argmin(X, self.templates_, metric="manhattan")]
        )
