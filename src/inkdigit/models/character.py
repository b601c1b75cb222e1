"""The neural reader of single characters."""

from inkdigit.errors import ModelError
from inkdigit.imaging.character import prepare_character
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, Window
from inkdigit.models.file import ModelFile
from inkdigit.models.network import Network
from inkdigit.models.protocols import Recogniser, View


class CharacterRecogniser(Recogniser):
    """Sees a line of one frame."""

    def __init__(self, model: ModelFile) -> None:
        self.name, self.alphabet, self.calibration = model.label, model.alphabet, model.calibration
        self._network = Network(model, "character")
        if self._network.session.get_outputs()[0].shape[-1] != len(self.alphabet) + 1:
            raise ModelError(
                f"model {model.name} is damaged: its alphabet does not fit its network"
            )

    def look(self, image: Grey) -> View:
        picture, ink = prepare_character(image)
        [probabilities] = self._network.run([picture])
        if ink is None:
            return View(probabilities, Window(0, 0, *image.shape[::-1]), {}, None)
        writing = Strip.of_box(ink.left, ink.top, ink.right - ink.left, ink.bottom - ink.top)
        return View(probabilities, ink, {}, writing)
