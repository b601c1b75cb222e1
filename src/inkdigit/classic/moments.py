"""Features from an image's moments. Brightness is mass."""

from functools import cache
from math import comb, factorial

import numpy as np

from inkdigit.classic.images import ImageTransformer, Shape
from inkdigit.imaging.line import Grey


def _powers(places: Grey, order: int) -> Grey:
    """Powers 0 to `order`, on a new axis before the last."""
    powers = np.ones((order + 1, *places.shape))
    for power in range(1, order + 1):
        np.multiply(powers[power - 1], places, out=powers[power])
    return np.moveaxis(powers, 0, -2)


def _moments(mass: Grey, y: Grey, x: Grey, order: int) -> Grey:
    """[image, p, q] is the mean of y^p x^q. An empty image gives zeros."""
    moments = _powers(y, order) @ mass @ np.swapaxes(_powers(x, order), -1, -2)
    total = moments[:, :1, :1]
    return np.asarray(moments / np.where(total > 0, total, np.inf))


def _from_centre(mass: Grey) -> tuple[Grey, Grey]:
    """Each row's and each column's offset from each image's centre of mass."""
    y, x = (np.arange(side, dtype=float) for side in mass.shape[1:])
    rows, columns = mass @ np.ones_like(x), np.ones_like(y) @ mass
    total = np.maximum(rows.sum(axis=1), 1e-300)
    return y - (rows @ y / total)[:, None], x - (columns @ x / total)[:, None]


def _mass(images: Grey) -> Grey:
    return images.astype(float) if images.dtype.kind in "bu" else np.maximum(images, 0, dtype=float)


class RawMoments(ImageTransformer):
    """The mean of y^p x^q over the ink, for p + q from 1 to `order`. Sides run from 0 to 1."""

    def __init__(self, order: int = 3, *, image_shape: Shape = None) -> None:
        self.order, self.image_shape = order, image_shape

    def _orders(self) -> list[tuple[int, int]]:
        return [(p, total - p) for total in range(1, self.order + 1) for p in range(total + 1)]

    def _compute(self, images: Grey) -> Grey:
        y, x = ((np.arange(side) + 0.5) / side for side in images.shape[1:])
        p, q = np.transpose(self._orders())
        return _moments(_mass(images), y, x, self.order)[:, p, q]

    def _names(self, height: int, width: int) -> list[str]:
        return [f"moment_y{p}_x{q}" for p, q in self._orders()]


class Centroid(ImageTransformer):
    """The centre of mass, as shares of the width and height."""

    def _compute(self, images: Grey) -> Grey:
        return RawMoments(1)._compute(images)

    def _names(self, height: int, width: int) -> list[str]:
        return ["centroid_x", "centroid_y"]


class PixelCovariance(ImageTransformer):
    """The covariance matrix of the ink's coordinates, in pixels squared."""

    def _compute(self, images: Grey) -> Grey:
        mass = _mass(images)
        y, x = _from_centre(mass)
        return _moments(mass, y, x, 2)[:, (0, 1, 2), (2, 1, 0)]

    def _names(self, height: int, width: int) -> list[str]:
        return ["variance_x", "covariance_xy", "variance_y"]


class Eccentricity(ImageTransformer):
    """Of the ellipse with the ink's second moments: 0 for a circle, 1 for a line."""

    def _compute(self, images: Grey) -> Grey:
        xx, xy, yy = PixelCovariance()._compute(images).T
        spread = np.hypot(xx - yy, 2 * xy)
        return np.asarray(np.sqrt(2 * spread / np.maximum(xx + yy + spread, 1e-9)))

    def _names(self, height: int, width: int) -> list[str]:
        return ["eccentricity"]


def _zernike_orders(degree: int) -> list[tuple[int, int]]:
    return [(n, m) for n in range(degree + 1) for m in range(n % 2, n + 1, 2)]


@cache
def _zernike_from_moments(degree: int) -> Grey:
    """Each Zernike polynomial, as coefficients of y^p x^q."""
    orders = _zernike_orders(degree)
    table = np.zeros((degree + 1, degree + 1, len(orders)), complex)
    for index, (n, m) in enumerate(orders):
        for s in range((n - m) // 2 + 1):
            k = (n - m) // 2 - s
            radial = (-1) ** s * factorial(n - s) / (factorial(s) * factorial(k + m) * factorial(k))
            # The term is (x² + y²)^k (x - iy)^m.
            for a, b in np.ndindex(k + 1, m + 1):
                term = radial * comb(k, a) * comb(m, b) * (-1j) ** b
                table[2 * a + b, 2 * (k - a) + m - b, index] += term * (n + 1) / np.pi
    return table.reshape(-1, len(orders))


class Zernike(ImageTransformer):
    """Zernike moment magnitudes, which rotation does not change (Khotanzad and Hong, 1990).

    The disc lies on each image's centre of mass; `radius` is half the longer side by default.
    """

    def __init__(
        self, degree: int = 8, radius: float | None = None, *, image_shape: Shape = None
    ) -> None:
        self.degree, self.radius, self.image_shape = degree, radius, image_shape

    def _compute(self, images: Grey) -> Grey:
        # The polynomials are sums of ordinary moments, which take two small matrix products.
        mass, radius = _mass(images), self.radius or max(images.shape[1:]) / 2
        y, x = (offsets / radius for offsets in _from_centre(mass))
        mass *= (x * x)[:, None, :] <= (1 - y * y)[:, :, None]
        moments = _moments(mass, y, x, self.degree).reshape(len(mass), -1)
        return np.asarray(np.abs(moments @ _zernike_from_moments(self.degree)))

    def _names(self, height: int, width: int) -> list[str]:
        return [f"zernike_{n}_{m}" for n, m in _zernike_orders(self.degree)]
