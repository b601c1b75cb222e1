"""An SVM among the nearest neighbours."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from inkdigit.imaging.line import Grey

_QUERIES_AT_ONCE = 256
_GROUP = 64
_KERNEL_CELLS_AT_ONCE = 2_000_000
_TOLERANCE = 1e-4
_MOST_STEPS = 20_000


class SVMKNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """SVM-KNN (Zhang, Berg, Maire and Malik, 2006).

    If a query's `n_neighbors` nearest neighbours agree, that is the answer. Otherwise their
    distances become a kernel, which for Euclidean distance is the linear one, and one-against-one
    SVMs trained on just those neighbours vote. All the queries' SVMs are solved together.
    """

    def __init__(self, n_neighbors: int = 3, C: float = 0.5) -> None:
        self.n_neighbors, self.C = n_neighbors, C

    def fit(self, X: Any, y: Any) -> Self:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        self.samples_, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        return self

    def predict(self, X: Any) -> Grey:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        near = _nearest(self.samples_, X, min(self.n_neighbors, len(self.samples_)))
        labels = self.labels_[near]
        answers, disputed = (
            labels[:, 0].copy(),
            np.flatnonzero((labels != labels[:, :1]).any(axis=1)),
        )
        step = max(1, _KERNEL_CELLS_AT_ONCE // (near.shape[1] * max(near.shape[1] * 4, X.shape[1])))
        for start in range(0, len(disputed), step):
            some = disputed[start : start + step]
            answers[some] = self._vote(self.samples_[near[some]] - X[some, None], labels[some])
        return np.asarray(self.classes_[answers])

    def _vote(self, offsets: Grey, labels: Grey) -> Grey:
        """With the query as origin, an SVM's decision there is its bias."""
        present = np.zeros((len(labels), len(self.classes_)), bool)
        np.put_along_axis(present, labels, True, axis=1)
        query, first, second = np.nonzero(np.triu(present[:, :, None] & present[:, None, :], 1))
        signs = (labels[query] == first[:, None]).astype(float) - (labels[query] == second[:, None])
        biases = _biases(offsets @ offsets.transpose(0, 2, 1), query, signs, self.C)
        votes = np.zeros(present.shape, int)
        np.add.at(votes, (query, np.where(biases > 0, first, second)), 1)
        return np.asarray(votes.argmax(axis=1))


def _nearest(samples: Grey, queries: Grey, count: int) -> Grey:
    """Brute force in single precision, with the samples in groups.

    The nearest `count` lie in the `count` groups with the nearest members, so only one pass goes
    over all the distances.
    """
    centre, groups = samples.mean(axis=0), max(count, -(-len(samples) // _GROUP))
    centred = samples - centre
    scale = 1 / (np.abs(centred).max() or 1)
    centred *= scale
    # With a 1 appended to each query, one product gives the distances less the query's own norm.
    table = np.zeros((groups * _GROUP, samples.shape[1] + 1), np.float32)
    table[:, -1] = 1e30
    table[: len(samples)] = np.column_stack([-2 * centred, (centred**2).sum(axis=1)])
    extended = np.column_stack([(queries - centre) * scale, np.ones(len(queries))]).astype(
        np.float32
    )
    found, buffer = [], np.empty((_QUERIES_AT_ONCE, len(table)), np.float32)
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        some = extended[start : start + _QUERIES_AT_ONCE]
        distances = np.matmul(some, table.T, out=buffer[: len(some)])
        best = np.argpartition(distances.reshape(len(some), _GROUP, groups).min(axis=1), count - 1)[
            :, :count
        ]
        members = (best[:, :, None] + groups * np.arange(_GROUP)).reshape(len(some), -1)
        order = np.argpartition(np.take_along_axis(distances, members, 1), count - 1)[:, :count]
        found.append(np.take_along_axis(members, order, 1))
    return np.concatenate(found)


def _biases(kernels: Grey, query: Grey, signs: Grey, C: float) -> Grey:
    """Sequential minimal optimisation (Fan, Chen and Lin, 2005) on many small SVMs at once.

    Each row of `signs` is one SVM over `kernels[query]`; a 0 leaves that sample out.
    """
    low, high = np.minimum(signs, 0) * C, np.maximum(signs, 0) * C
    weights, slopes, biases = np.zeros_like(signs), signs.copy(), np.zeros(len(signs))
    diagonals, unsolved = np.einsum("qii->qi", kernels), np.arange(len(signs))
    for step in range(_MOST_STEPS + 1):
        rising = np.where(weights < high, slopes, -np.inf)
        falling = np.where(weights > low, slopes, np.inf)
        top, bottom = rising.max(axis=1), falling.min(axis=1)
        going = (top - bottom > _TOLERANCE) & (step < _MOST_STEPS)
        biases[unsolved] = (top + bottom) / 2
        if not going.any():
            break
        unsolved, query, low, high, weights, slopes, rising, falling, top = (
            array[going]
            for array in (unsolved, query, low, high, weights, slopes, rising, falling, top)
        )
        each, i = np.arange(len(query)), rising.argmax(axis=1)
        row = kernels[query, i]
        gains = np.maximum(top[:, None] - falling, 0)
        curvatures = np.maximum(row[each, i, None] + diagonals[query] - 2 * row, 1e-12)
        j = (gains**2 / curvatures).argmax(axis=1)
        room = np.minimum((high - weights)[each, i], (weights - low)[each, j])
        move = np.minimum(gains[each, j] / curvatures[each, j], room)
        weights[each, i] += move
        weights[each, j] -= move
        slopes -= move[:, None] * (row - kernels[query, j])
    return biases
