"""Finds lines of digits on a page, and a cheque's fields among them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, scaled
from inkdigit.imaging.page import prepare_page
from inkdigit.neural import layout
from inkdigit.neural.modelfile import ModelFile

_ON = 0.3
_MOST_FOUND = 3000


class Found(NamedTuple):
    strip: Strip  # on the page as given
    score: float


class Maps(NamedTuple):
    cells: Grey
    scale: float  # of what the network saw, against the page

    def strips(self, thing: str, level: float = _ON) -> list[Found]:
        """Surest first."""
        logits = self.cells[layout.THINGS.index(thing)]
        heights = self.cells[layout.BOX_HEIGHT if thing == "amount_box" else layout.HEIGHT]
        on = (logits > math.log(level / (1 - level))).astype(np.uint8)
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(on)
        found = []
        for label, (x, y, width, height, _) in enumerate(
            boxes.tolist()[1 : min(count, _MOST_FOUND)], 1
        ):
            rows, columns = np.nonzero(labels[y : y + height, x : x + width] == label)
            rows, columns = rows + y, columns + x
            sure = 1 / (1 + np.exp(-logits[rows, columns]))
            shape = np.stack(
                [
                    columns + 0.5,
                    rows + 0.5,
                    heights[rows, columns],
                    self.cells[layout.ANGLE][rows, columns],
                ]
            )
            strip = _fitted(shape, sure / sure.sum()).scaled(layout.CELL / self.scale)
            found.append(Found(strip, float(sure @ sure / sure.sum())))
        return sorted(found, key=lambda each: -each.score)


def _fitted(shape: Grey, weights: Grey) -> Strip:
    """The strip through some cells, from rows of x, y, log height and angle."""
    x, y, log_height, angle = (shape @ weights).tolist()
    height = math.exp(log_height) * layout.UNIT_HEIGHT / layout.CELL
    axis = Strip(x, y, 0, height, angle)
    along, down = axis.offset_of(shape[0], shape[1])
    if np.ptp(along) > 3 * height:
        # A long band shows its own direction better than the network tells it.
        axis = axis._replace(
            angle=angle + math.atan((along * down) @ weights / (along**2 @ weights))
        )
        along, _ = axis.offset_of(shape[0], shape[1])
    start, end = float(np.min(along)), float(np.max(along))
    return Strip(*axis.point((start + end) / 2), end - start + 1, height, axis.angle)


class Detector:
    def __init__(self, model: ModelFile) -> None:
        self._session = model.session()

    def look(self, page: Grey, scale: float) -> Maps:
        small = scaled(page, scale)
        picture, (rows, columns) = prepare_page(small), small.shape
        cells = self._session.run(None, {"pictures": picture[None, None].astype(np.float32)})[0][0]
        return Maps(cells[:, : -(-rows // layout.CELL), : -(-columns // layout.CELL)], scale)
