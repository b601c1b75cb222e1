"""Haralick's texture statistics."""

import numpy as np

from inkdigit.classic.images import ImageTransformer, Shape
from inkdigit.imaging.line import Grey

_NAMES = """angular_second_moment contrast correlation variance inverse_difference_moment
sum_average sum_variance sum_entropy entropy difference_variance difference_entropy
information_correlation_1 information_correlation_2 maximal_correlation""".split()


def _entropy(p: Grey) -> Grey:
    return np.asarray(-(p * np.log2(np.where(p > 0, p, 1))).sum(axis=-1))


def _over(a: Grey, b: Grey, otherwise: float) -> Grey:
    return np.asarray(np.divide(a, b, out=np.full_like(a, otherwise), where=b > 1e-12))


class Haralick(ImageTransformer):
    """The 14 statistics of Haralick, Shanmugam and Dinstein (1973), averaged over 4 directions.

    Each image is cut into `levels` equal bands up to its brightest. The first 13 are as mahotas
    defines them; the last is the paper's maximal correlation coefficient.
    """

    def __init__(self, levels: int = 8, *, image_shape: Shape = None) -> None:
        self.levels, self.image_shape = levels, image_shape

    def quantised(self, images: Grey) -> Grey:
        brightest = np.maximum(images.max(axis=(1, 2), keepdims=True).astype(np.float32), 1e-30)
        bands = images.astype(np.float32) / brightest * np.float32(self.levels)
        return np.asarray(np.clip(bands, 0, self.levels - 1).astype(np.intp))

    def _co_occurrence(self, images: Grey) -> Grey:
        grey, levels, count = self.quantised(images), self.levels, len(images)
        first = (grey + levels * np.arange(count)[:, None, None]) * levels
        pairs = (
            first[:, :, :-1] + grey[:, :, 1:],
            first[:, :-1, :-1] + grey[:, 1:, 1:],
            first[:, :-1] + grey[:, 1:],
            first[:, :-1, 1:] + grey[:, 1:, :-1],
        )
        counts = np.stack(
            [
                np.bincount(p.ravel(), minlength=count * levels**2) / max(1, 2 * p[0].size)
                for p in pairs
            ]
        )
        square = counts.reshape(4 * count, levels, levels)
        return np.asarray(square + square.transpose(0, 2, 1))

    def _compute(self, images: Grey) -> Grey:
        joint, levels = self._co_occurrence(images), self.levels
        p, marginal = joint.reshape(len(joint), -1), joint.sum(axis=1)
        (i, j), k, sums = (
            np.indices((levels, levels)).reshape(2, -1),
            np.arange(levels),
            np.arange(2 * levels - 1),
        )
        of_sum, of_difference = p @ np.eye(len(sums))[i + j], p @ np.eye(levels)[abs(i - j)]
        mean, sum_mean = marginal @ k, of_sum @ sums
        variance = marginal @ k**2 - mean**2
        entropy, marginal_entropy = _entropy(p), _entropy(marginal)
        information = np.maximum(2 * marginal_entropy - entropy, 0)
        roots = np.sqrt(np.where(marginal > 0, marginal, 1))
        # The paper's matrix Q is similar to the square of this symmetric one.
        spectrum = np.abs(np.linalg.eigvalsh(joint / roots[:, :, None] / roots[:, None, :]))
        statistics = [
            (p * p).sum(axis=1),
            of_difference @ k**2,
            _over(p @ (i * j) - mean**2, variance, 1),
            variance,
            of_difference @ (1 / (1 + k**2)),
            sum_mean,
            of_sum @ sums**2 - sum_mean**2,
            _entropy(of_sum),
            entropy,
            of_difference.var(axis=1),
            _entropy(of_difference),
            _over(-information, marginal_entropy, 0),
            np.sqrt(1 - np.exp(-2 * information)),
            np.sort(spectrum, axis=1)[:, -2],
        ]
        return np.asarray(np.column_stack(statistics).reshape(4, len(images), -1).mean(axis=0))

    def _names(self, height: int, width: int) -> list[str]:
        return list(_NAMES)
