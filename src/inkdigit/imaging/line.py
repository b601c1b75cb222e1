"""A grey crop becomes the picture a line reader sees. Training and reading both come here."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# 8-bit, 0 is black. OpenCV's stubs do not track element types, so neither can this.
Grey = NDArray[Any]

PAPER = 160  # the level of paper in a prepared picture

_EDGE_KERNEL = np.ones((3, 3), np.uint8)
_FLAT_LEVELS = 10  # grey levels between neighbours below which a margin holds no ink
_SMALLEST_TRIM = 28  # pixels; zooming further would turn dust into writing
_NOISE_FLOOR = 2.0  # grey levels; keeps an empty field from being amplified into texture
_LEVELS_PER_DEVIATION = 24


class Window(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def of(self, image: Grey) -> Grey:
        return image[self.top : self.bottom, self.left : self.right]


@dataclass(frozen=True)
class LinePreparation:
    """The preprocessing settings that a model file carries."""

    height: int = 32
    width_step: int = 16
    widest: int = 1024
    # Short crops are widened by this, so that narrow touching digits get a frame each.
    stretch: float = 1.2

    def width_for(self, height: int, width: int) -> int:
        aspect = width / height
        widened = min(aspect * self.stretch, aspect + 3 * (self.stretch - 1))
        steps = max(3, round(widened * self.height / self.width_step))
        return min(steps * self.width_step, self.widest)

    def prepare(self, image: Grey) -> tuple[Grey, Window]:
        """Trim flat margins, scale, and even out light and polarity."""
        window = Window(0, 0, image.shape[1], image.shape[0])
        small = self._scaled(image)
        for _ in range(3):
            trimmed = _without_flat_margins(small, window)
            if trimmed is None:
                break
            window = trimmed
            small = self._scaled(window.of(image))
        return _normalised(small), window

    def _scaled(self, image: Grey) -> Grey:
        return resized(image, self.width_for(*image.shape), self.height)


def resized(image: Grey, width: int, height: int) -> Grey:
    """Scale without aliasing. Halving, then interpolating, is far quicker than INTER_AREA."""
    while True:
        rows, columns = image.shape[:2]
        across = 2 if columns >= 1.7 * width else 1
        down = 2 if rows >= 1.7 * height else 1
        if across == down == 1:
            return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
        image = cv2.resize(image, (columns // across, rows // down), interpolation=cv2.INTER_LINEAR)


def scaled(image: Grey, factor: float) -> Grey:
    rows, columns = (max(1, round(side * factor)) for side in image.shape)
    return resized(image, columns, rows)


def _without_flat_margins(small: Grey, window: Window) -> Window | None:
    """A tighter window, or None where there is too little to gain."""
    edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, _EDGE_KERNEL)
    strongest = cv2.minMaxLoc(edges)[1]
    if strongest < 3:
        return None
    inked = cv2.threshold(edges, min(_FLAT_LEVELS, strongest / 5), 1, cv2.THRESH_BINARY)[1]
    x, y, columns, rows = cv2.boundingRect(inked)
    if rows > 0.7 * small.shape[0] and columns > 0.7 * small.shape[1]:
        return None
    width, height = window.right - window.left, window.bottom - window.top
    across, down = width / small.shape[1], height / small.shape[0]
    ink_width, ink_height = columns * across, rows * down
    above = max(0.12 * ink_height, (_SMALLEST_TRIM - ink_height) / 2)
    beside = max(0.35 * ink_height, (max(_SMALLEST_TRIM, ink_height) - ink_width) / 2)
    tighter = Window(
        window.left + max(0, round(x * across - beside)),
        window.top + max(0, round(y * down - above)),
        window.left + min(width, round(x * across + ink_width + beside)),
        window.top + min(height, round(y * down + ink_height + above)),
    )
    area = (tighter.right - tighter.left) * (tighter.bottom - tighter.top)
    return tighter if 0 < area < 0.85 * width * height else None


def _normalised(small: Grey) -> Grey:
    """Ink is the rarer tone, so the third moment tells the polarity. It comes out dark."""
    side = small.shape[0] + 1
    paper = cv2.boxFilter(small, cv2.CV_32F, (side, side), borderType=cv2.BORDER_REFLECT)
    detail = cv2.subtract(small, paper, dtype=cv2.CV_32F)
    squares = cv2.multiply(detail, detail)
    gain = _LEVELS_PER_DEVIATION / (cv2.mean(squares)[0] ** 0.5 + _NOISE_FLOOR)
    if cv2.mean(cv2.multiply(squares, detail))[0] > 0:
        gain = -gain
    return cv2.addWeighted(detail, gain, detail, 0, PAPER, dtype=cv2.CV_8U)
