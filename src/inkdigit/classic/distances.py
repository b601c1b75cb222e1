"""Directional Distance Distribution."""

import numpy as np

from inkdigit.classic.images import ImageTransformer, Shape, inked
from inkdigit.classic.regions import zone_weights
from inkdigit.imaging.line import Grey

# Steps down and right, from east anticlockwise.
DIRECTIONS = {
    "e": (0, 1),
    "ne": (-1, 1),
    "n": (-1, 0),
    "nw": (-1, -1),
    "w": (0, -1),
    "sw": (1, -1),
    "s": (1, 0),
    "se": (1, 1),
}


class DirectionalDistanceDistribution(ImageTransformer):
    """Each pixel's distance to the other colour in 8 directions, by zone (Oh and Suen, 1997).

    The image wraps around. Paper pixels fill 8 of a zone's 16 slots and ink pixels the other 8. A
    line of one colour gives the image's longer side.
    """

    def __init__(self, zones: int = 4, *, image_shape: Shape = None) -> None:
        self.zones, self.image_shape = zones, image_shape

    def _compute(self, images: Grey) -> Grey:
        # With the batch last, every shift moves long runs of memory.
        ink = np.ascontiguousarray(inked(images).transpose(1, 2, 0))
        height, width, count = ink.shape
        longest = max(height, width)
        slots = np.empty((2, 8, height * width, count), np.float32)
        for index, (down, right) in enumerate(DIRECTIONS.values()):
            run = (ink == np.roll(ink, (-down, -right), (0, 1))).astype(np.int16)
            # A run as long as was looked goes on with the run that starts there.
            looked = 1
            while looked < longest - 1:
                run += (run == looked) * np.roll(run, (-down * looked, -right * looked), (0, 1))
                looked *= 2
            distance = np.minimum(run + 1, longest)
            slots[0, index] = (distance * ~ink).reshape(-1, count)
            slots[1, index] = (distance * ink).reshape(-1, count)
        zones = np.kron(zone_weights(height, self.zones), zone_weights(width, self.zones))
        return np.asarray((zones.astype(np.float32) @ slots).transpose(3, 2, 0, 1))

    def _names(self, height: int, width: int) -> list[str]:
        return [
            f"ddd_{row}_{column}_{colour}_{direction}"
            for row, column in np.ndindex(self.zones, self.zones)
            for colour in ("paper", "ink")
            for direction in DIRECTIONS
        ]
