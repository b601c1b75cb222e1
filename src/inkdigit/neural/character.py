"""The neural reader of single characters."""

import numpy as np

from inkdigit.errors import ModelError
from inkdigit.imaging.character import prepare_character
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, Window
from inkdigit.neural.modelfile import ModelFile
from inkdigit.recognition import Recogniser, View


class CharacterRecogniser(Recogniser):
    """Sees a line of one frame."""

    def __init__(self, model: ModelFile) -> None:
        self.name, self.alphabet, self.calibration = model.label, model.alphabet, model.calibration
        self._session = model.session()
        if self._session.get_outputs()[0].shape[-1] != len(self.alphabet) + 1:
            raise ModelError(
                f"model {model.name} is damaged: its alphabet does not fit its network"
            )

    def look(self, image: Grey) -> View:
        picture, ink = prepare_character(image)
        [probabilities] = self._session.run(
            None, {"pictures": picture[None, None].astype(np.float32)}
        )
        if ink is None:
            return View(probabilities, Window(0, 0, *image.shape[::-1]), {}, None)
        writing = Strip.of_box(ink.left, ink.top, ink.right - ink.left, ink.bottom - ink.top)
        return View(probabilities, ink, {}, writing)
