"""The neural line reader."""

import math
from functools import cache

import numpy as np

from inkdigit.calibration import logistic
from inkdigit.errors import ModelError
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, LinePreparation, Window
from inkdigit.neural.layout import BOTTOM, FAULTS, INSIDE, TOP
from inkdigit.neural.modelfile import ModelFile
from inkdigit.recognition import Recogniser, View

_MOST_SQUEEZE = 1.5


class LineRecogniser(Recogniser):
    def __init__(self, model: ModelFile) -> None:
        self.name, self.alphabet, self.calibration = model.label, model.alphabet, model.calibration
        self._session = model.session()
        # Loaded at the first doubt, which a short run may never meet.
        self._large = cache(lambda: LineRecogniser(model.large())) if model.large_network else None
        try:
            self.preparation = LinePreparation(**model.preparation)
            if not 0 < self.preparation.height * self.preparation.widest <= 2**20:
                raise ValueError("no line is that large")
            classes = self.look(np.zeros((32, 32), np.uint8)).probabilities.shape[1]
        except Exception as error:  # whatever a description that does not fit its network causes
            raise ModelError(f"model {model.name} is damaged: its network will not run") from error
        if classes != len(self.alphabet) + 1:
            raise ModelError(
                f"model {model.name} is damaged: its alphabet does not fit its network"
            )

    def look_harder(self, image: Grey) -> View:
        return (self._large() if self._large else self).look(image)

    def look(self, image: Grey) -> View:
        picture, window = self.preparation.prepare(image)
        batch = picture[None, None].astype(np.float32)
        probabilities, side = self._session.run(None, {"pictures": batch})
        # For so few frames, lists are quicker than NumPy.
        columns = side[0].T.tolist()
        faults = {fault: logistic(max(columns[index])) for index, fault in enumerate(FAULTS)}
        aspect = (window.right - window.left) / (window.bottom - window.top)
        if aspect * picture.shape[0] > _MOST_SQUEEZE * picture.shape[1]:
            faults["too_wide"] = 1.0
        return View(probabilities[0], window, faults, _writing(columns, window))


def _writing(columns: list[list[float]], window: Window) -> Strip | None:
    """The line through the middles of the frames that hold writing."""
    inside = [frame for frame, logit in enumerate(columns[INSIDE]) if logit > 0]
    if not inside:
        return None
    across, down = (window.right - window.left) / len(columns[INSIDE]), window.bottom - window.top
    half = (len(inside) + 1) // 2
    (x0, top0, bottom0), (x1, top1, bottom1) = (
        (
            sum(part) / half,
            sum(map(columns[TOP].__getitem__, part)) / half,
            sum(map(columns[BOTTOM].__getitem__, part)) / half,
        )
        for part in (inside[:half], inside[-half:])
    )
    height = max(2.0, (bottom0 - top0 + bottom1 - top1) / 2 * down)
    length, centre = (inside[-1] + 1 - inside[0]) * across, (inside[0] + inside[-1]) / 2
    rise = (top1 + bottom1 - top0 - bottom0) / 2 * down
    slope = rise / ((x1 - x0) * across) if length > 2 * height and x1 > x0 else 0.0
    middle = (top0 + bottom0 + top1 + bottom1) / 4 * down + slope * (
        centre - (x0 + x1) / 2
    ) * across
    x = window.left + (centre + 0.5) * across
    return Strip(x, window.top + middle, length * math.hypot(1, slope), height, math.atan(slope))
