"""Made-up material for the 114-class study: single segments, touching pairs and amounts."""

import cv2
import numpy as np

from inkdigit.alphabet import DIGITS, RINGGIT
from inkdigit.classic import preprocess, segment
from inkdigit.classic.amounts import DIGIT_HEIGHT, PAIRS
from inkdigit.classic.rules import JUNK
from inkdigit.classic.segment import Segment
from inkdigit.imaging.line import Grey
from inkdigit.studies.datasets import Labelled
from inkdigit.training.synth import specimens, texts
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.hand import Writer


class Scribe:
    """Writes with MNIST's digits, and takes letters, separators and junk from the generator."""

    def __init__(self, digits: Labelled, seed: int) -> None:
        self.chance, self._digits = Chance(seed), digits
        self._by_class = {digit: np.flatnonzero(digits.labels == int(digit)) for digit in DIGITS}
        # Digits are ranked by slant, and one style is one place in each class's ranking.
        for digit, members in self._by_class.items():
            slants = [
                (m := cv2.moments(digits.images[i]))["mu11"] / m["mu02"] for i in members[:1500]
            ]
            self._by_class[digit] = members[np.argsort(slants)]

    def digit(self, digit: str, style: float) -> Grey:
        members = self._by_class[digit]
        place = int(np.clip(style + self.chance.gauss(0, 0.04), 0, 0.999) * len(members))
        scale = DIGIT_HEIGHT / 20 * self.chance.uniform(0.88, 1.12)
        large = cv2.resize(
            self._digits.images[members[place]],
            None,
            fx=scale,
            fy=scale,
            interpolation=cv2.INTER_CUBIC,
        )
        return max(segment.components(large > large.max() * 0.45), key=lambda s: s.ink.sum()).ink

    def pair(self, digits: str, style: float) -> Grey:
        """The right digit slides left until the two touch."""
        left, right = (self.digit(digit, style) for digit in digits)
        y = (len(left) - len(right)) // 2 + self.chance.randint(-3, 3)
        for x in range(left.shape[1], -right.shape[1], -1):
            both = segment.merged([Segment(left, 0, 0), Segment(right, x, y)]).ink
            if cv2.connectedComponents(both.astype(np.uint8))[0] == 2:
                break
        return both

    def other(self, label: str) -> Grey:
        chance = self.chance
        if label in ("R", "M"):
            if chance.happens(0.5):
                font, thick = specimens.materials().fonts.printed[0], chance.randint(1, 4)
                ink = cv2.dilate(font.text(label), np.ones((thick, thick), np.uint8)) > 127
            else:
                cover = specimens.tidy_writer(chance.randrange(10**9)).number(RINGGIT).cover > 90
                cut = round(cover.shape[1] * 0.45)
                ink = cover[:, :cut] if label == "R" else cover[:, cut:]
            scale = chance.uniform(0.6, 1.1)
            ink = cv2.resize(ink.astype(np.uint8) * 255, None, fx=scale, fy=scale) > 100
        elif label == JUNK and chance.happens(0.3):
            fragment = self.digit(chance.choice(DIGITS), chance.random())
            ink = fragment[: chance.randint(2, 7)]
        else:
            writer = Writer(specimens.materials().glyphs, chance)
            writer.pen = max(3, writer.pen)
            ink = writer.number(chance.choice("---*#") if label == JUNK else label).cover > 60
        pieces = segment.components(ink)
        return max(pieces, key=lambda s: s.ink.sum()).ink if pieces else self.other(label)

    def sample(self, label: str, style: float | None = None) -> Grey:
        style = self.chance.random() if style is None else style
        if label in PAIRS:
            return self.pair(label, style)
        return self.digit(label, style) if label.isdigit() else self.other(label)

    def amount(self) -> tuple[Grey, str, set[str]]:
        """A Malaysian courtesy amount as dark ink on white, its value, and what makes it hard."""
        chance, style = self.chance, self.chance.random()
        whole, cents = str(chance.randint(1, 10 ** chance.randint(1, 5))), chance.digits(2)
        text = f"{texts.grouped(whole, chance.choice((',', '')))}.{cents}"
        labels = ["R", "M"] * chance.happens(0.7) + list(text) + [JUNK] * chance.happens(0.25)
        for index in range(len(labels) - 2, -1, -1):
            if labels[index] + labels[index + 1] in PAIRS and chance.happens(0.12):
                labels[index : index + 2] = [labels[index] + labels[index + 1]]
        pieces, x = [], 0
        for label in labels:
            ink = self.sample(label, style)
            foot = (
                DIGIT_HEIGHT
                + chance.randint(-2, 2)
                + {",": len(ink) * 2 // 3, JUNK: -10}.get(label, 0)
            )
            pieces.append(Segment(ink, x, foot - len(ink)))
            x += ink.shape[1] + chance.randint(3, 9)
        hard = {
            "currency sign": "R" in labels,
            "separators": True,
            "touching digits": any(label in PAIRS for label in labels),
            "junk": JUNK in labels,
        }
        picture = np.pad(~preprocess.trim(segment.merged(pieces).ink), 12, constant_values=True)
        return (
            picture.astype(np.uint8) * 255,
            f"{whole}.{cents}",
            {cause for cause, present in hard.items() if present},
        )
