"""Features that count ink by region, row and column."""

import numpy as np

from inkdigit.classic.images import ImageTransformer, Shape, inked
from inkdigit.imaging.line import Grey


def zone_weights(pixels: int, zones: int) -> Grey:
    """A matrix that averages pixels into equal zones. A pixel on a border is shared."""
    edges, starts = np.linspace(0, pixels, zones + 1)[:, None], np.arange(pixels)
    overlap = np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts)
    return np.asarray(np.maximum(overlap, 0) * zones / pixels)


def zone_means(images: Grey, down: int, across: int) -> Grey:
    return np.asarray(
        zone_weights(images.shape[1], down) @ images @ zone_weights(images.shape[2], across).T
    )


def _by_line(name: str, height: int, width: int) -> list[str]:
    return [f"{name}_row_{i}" for i in range(height)] + [f"{name}_column_{i}" for i in range(width)]


class Pixels(ImageTransformer):
    """The pixels themselves, each image scaled so that its brightest is 1."""

    def _compute(self, images: Grey) -> Grey:
        brightest = images.max(axis=(1, 2), keepdims=True)
        return np.asarray(images / np.where(brightest > 0, brightest, 1))

    def _names(self, height: int, width: int) -> list[str]:
        return [f"pixel_{row}_{column}" for row, column in np.ndindex(height, width)]


class Zoning(ImageTransformer):
    """The share of ink in each zone of a square grid."""

    def __init__(self, zones: int = 8, *, image_shape: Shape = None) -> None:
        self.zones, self.image_shape = zones, image_shape

    def _compute(self, images: Grey) -> Grey:
        return zone_means(inked(images), self.zones, self.zones)

    def _names(self, height: int, width: int) -> list[str]:
        return [f"zone_{row}_{column}" for row, column in np.ndindex(self.zones, self.zones)]


class ThirteenPoint(ImageTransformer):
    """The share of ink in 8 zones (4 down, 2 across), then in five larger regions."""

    def _compute(self, images: Grey) -> Grey:
        zones = zone_means(inked(images), 4, 4)
        eight = zones.reshape(-1, 8, 2).mean(axis=2)
        regions = (zones[:, :2], zones[:, 2:], zones[:, 1:3], zones[:, :, 1:3], zones)
        return np.column_stack([eight, *(region.mean(axis=(1, 2)) for region in regions)])

    def _names(self, height: int, width: int) -> list[str]:
        regions = ("top", "bottom", "middle_rows", "middle_columns", "whole")
        return [f"ink_{name}" for name in (*range(8), *regions)]


class Projections(ImageTransformer):
    """Row and column histograms: the count of ink pixels in each."""

    def _compute(self, images: Grey) -> Grey:
        ink = inked(images)
        return np.hstack([ink.sum(axis=2), ink.sum(axis=1)])

    def _names(self, height: int, width: int) -> list[str]:
        return _by_line("ink", height, width)


class Crossings(ImageTransformer):
    """How many strokes each row and column crosses."""

    def _compute(self, images: Grey) -> Grey:
        ink = inked(images)
        return np.hstack(
            [(np.diff(ink, axis=axis, prepend=False) & ink).sum(axis) for axis in (2, 1)]
        )

    def _names(self, height: int, width: int) -> list[str]:
        return _by_line("crossings", height, width)


class ContourProfile(ImageTransformer):
    """The distance to the first ink from each side. An empty line gives its full length."""

    def _compute(self, images: Grey) -> Grey:
        rows = inked(images)
        columns = rows.transpose(0, 2, 1)
        views = (rows, rows[..., ::-1], columns, columns[..., ::-1])
        return np.hstack([np.where(v.any(axis=2), v.argmax(axis=2), v.shape[2]) for v in views])

    def _names(self, height: int, width: int) -> list[str]:
        sides = {"left": height, "right": height, "top": width, "bottom": width}
        return [f"from_{side}_{i}" for side, count in sides.items() for i in range(count)]


class Size(ImageTransformer):
    """The height, width and aspect ratio of the ink's box."""

    def _compute(self, images: Grey) -> Grey:
        ink = inked(images)
        height, width = (
            lines.any(axis=1)
            * (lines.shape[1] - lines.argmax(axis=1) - lines[:, ::-1].argmax(axis=1))
            for lines in (ink.max(axis=2), ink.max(axis=1))
        )
        return np.column_stack([height, width, width / np.maximum(height, 1)])

    def _names(self, height: int, width: int) -> list[str]:
        return ["height", "width", "aspect"]
