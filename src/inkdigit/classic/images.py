"""The base of every transformer over a batch of images."""

import math
from collections import defaultdict
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_array, validate_data

from inkdigit.classic import preprocess
from inkdigit.imaging.line import Grey

Shape = tuple[int, int] | None
_PIXELS_AT_ONCE = 200_000  # so that the temporaries stay in the processor's cache


def inked(images: Grey) -> Grey:
    """Where each image is over half its own brightest."""
    return np.asarray(images > images.max(axis=(1, 2), keepdims=True) / 2)


class ImageTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes an array of images, a list of images of any sizes, or rows of pixels.

    Rows are taken for square images unless `image_shape` says otherwise. Nothing is learnt, so
    `transform` works without `fit`.
    """

    def __init__(self, *, image_shape: Shape = None) -> None:
        self.image_shape = image_shape

    def _compute(self, images: Grey) -> Grey:
        raise NotImplementedError

    def _names(self, height: int, width: int) -> list[str]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        self.shape_ = self._batches(X, reset=True)[0][1].shape[1:]
        return self

    def transform(self, X: Any) -> Grey:
        places, parts = [], []
        for indices, images in self._batches(X, reset=False):
            step = max(1, _PIXELS_AT_ONCE // images[0].size)
            for start in range(0, len(images), step):
                chunk = images[start : start + step]
                parts.append(self._compute(chunk).reshape(len(chunk), -1))
            places.append(indices)
        if len({part.shape[1] for part in parts}) > 1:
            raise ValueError(
                f"{type(self).__name__} needs images of one size: put a Normaliser first"
            )
        features = np.concatenate(parts, dtype=np.float64)
        return features if len(places) == 1 else features[np.argsort(np.concatenate(places))]

    def get_feature_names_out(self, input_features: Any = None) -> Grey:
        if not hasattr(self, "shape_"):
            raise NotFittedError("feature names depend on the images' size: call fit first")
        return np.array(self._names(*self.shape_), object)

    def _batches(self, X: Any, reset: bool) -> list[tuple[Grey, Grey]]:
        """Images of one size together, with their places in `X`."""
        if isinstance(X, list | tuple) and X and np.ndim(X[0]) == 2:
            by_shape = defaultdict(list)
            for index, image in enumerate(X):
                by_shape[np.shape(image)].append(index)
            return [
                (np.array(i), check_array([X[j] for j in i], allow_nd=True))
                for i in by_shape.values()
            ]
        if getattr(X, "ndim", 2) > 2:
            if X.ndim != 3:
                raise ValueError(
                    f"expected grey images shaped (count, height, width), not {X.shape}"
                )
            return [(np.arange(len(X)), check_array(X, allow_nd=True))]
        rows = validate_data(self, X, reset=reset)
        side = math.isqrt(rows.shape[1])
        if self.image_shape is None and side**2 != rows.shape[1]:
            raise ValueError(
                f"rows of {rows.shape[1]} pixels are not square images: give image_shape"
            )
        return [
            (np.arange(len(rows)), rows.reshape(len(rows), *(self.image_shape or (side, side))))
        ]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = True
        return tags


class Normaliser(ImageTransformer):
    """Trims each image to its ink and centres it in a square. Gives rows of pixels, 0 to 255."""

    def __init__(
        self,
        size: int = 28,
        border: float = 0.0,
        *,
        keep_aspect: bool = True,
        binary: bool = False,
        deslant: bool = False,
        thin: bool = False,
        image_shape: Shape = None,
    ) -> None:
        self.size, self.border, self.keep_aspect = size, border, keep_aspect
        self.binary, self.deslant, self.thin, self.image_shape = binary, deslant, thin, image_shape

    def _compute(self, images: Grey) -> Grey:
        return np.stack(
            [
                self._one(image)
                for image in (inked(images) if self.binary or self.deslant else images)
            ]
        )

    def _one(self, image: Grey) -> Grey:
        image = preprocess.correct_slant(image) if self.deslant else np.maximum(image, 0)
        square = preprocess.fit_square(image, self.size, self.border, self.keep_aspect)
        if self.thin:
            return preprocess.thin(square > 127) * 255
        return (square > 127) * 255 if self.binary else square

    def _names(self, height: int, width: int) -> list[str]:
        return [f"pixel_{row}_{column}" for row, column in np.ndindex(self.size, self.size)]
