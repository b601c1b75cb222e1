"""A one-against-one RBF SVM that stays quick with a hundred classes."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from inkdigit.imaging.line import Grey

_LARGEST_GRAM = 16_000  # samples; 2 GB
_QUERIES_AT_ONCE = 200


class PairwiseSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """scikit-learn's `SVC` to train, with matrix products to predict, and with probabilities.

    Each pair's decision goes through a logistic of slope `sharpness`, and the pairs are coupled as
    by Price, Knerr, Personnaz and Dreyfus (1995). `partial_fit` learns from new samples and the
    support vectors so far, which stand in for all the earlier ones.
    """

    def __init__(
        self,
        C: float = 2.8,
        gamma: float = 0.0075,
        class_weight: str | None = "balanced",
        sharpness: float = 5.0,
    ) -> None:
        self.C, self.gamma, self.class_weight, self.sharpness = C, gamma, class_weight, sharpness

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        return self._fit(X, y, y)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        if not hasattr(self, "classes_"):
            return self.fit(X, y)
        X, y = validate_data(self, X, y, dtype=float, reset=False)
        kept = np.repeat(self.classes_, self.n_support_)
        seen = np.repeat(self.classes_, self.class_counts_)
        return self._fit(
            np.vstack([self.support_vectors_, X]), np.append(kept, y), np.append(seen, y)
        )

    def _fit(self, X: Grey, y: Grey, seen: Grey) -> Self:
        self.classes_, self.class_counts_ = np.unique(seen, return_counts=True)
        weights = compute_class_weight(self.class_weight, classes=self.classes_, y=seen)
        svc = SVC(
            C=self.C, gamma=self.gamma, class_weight=dict(enumerate(weights)), cache_size=1000
        )
        labels = np.searchsorted(self.classes_, y)
        if len(X) <= _LARGEST_GRAM:
            svc.set_params(kernel="precomputed").fit(rbf_kernel(X, gamma=self.gamma), labels)
        else:
            svc.fit(X, labels)
        sign = -1 if len(self.classes_) == 2 else 1  # scikit-learn flips the two-class case
        self.support_vectors_, self.n_support_ = X[svc.support_], svc.n_support_
        self.dual_coef_, self.intercept_ = (
            sign * svc.dual_coef_,
            sign * svc.intercept_,
        )
        return self

    def _decisions(self, X: Grey) -> Grey:
        """[sample, a, b] is positive where a beats b."""
        kernel = rbf_kernel(X, self.support_vectors_, gamma=self.gamma)
        count, ends = len(self.classes_), np.cumsum(self.n_support_)
        parts = np.stack(
            [
                kernel[:, a:b] @ self.dual_coef_[:, a:b].T
                for a, b in zip(ends - self.n_support_, ends, strict=True)
            ],
            1,
        )
        a, b = np.triu_indices(count, 1)
        decisions = np.zeros((len(X), count, count))
        decisions[:, a, b] = parts[:, a, b - 1] + parts[:, b, a] + self.intercept_
        return decisions - decisions.transpose(0, 2, 1)

    def predict_proba(self, X: Any) -> Grey:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        parts = []
        for start in range(0, len(X), _QUERIES_AT_ONCE):
            against = -self.sharpness * self._decisions(X[start : start + _QUERIES_AT_ONCE])
            parts.append(1 / np.exp(np.minimum(against, 50)).sum(axis=2))
        coupled = np.concatenate(parts)
        return np.asarray(coupled / coupled.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> Grey:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])
