"""One network's look at one crop."""

from typing import NamedTuple

from inkdigit.grammar import Field
from inkdigit.grammar.search import Outcome, search
from inkdigit.imaging.geometry import Strip, cut_out
from inkdigit.imaging.ink import stray_ink
from inkdigit.imaging.line import Grey
from inkdigit.models.protocols import Recogniser, View

CUT_HEIGHT = 48
_DOUBTFUL = 0.8
_SMALL = 0.3  # writing under this share of the crop's height is always looked at closer
_SEEN_WHOLE = 64  # pixels; in a taller crop, fine writing can vanish when it is scaled down
_CLOSE = 1.5  # the height of a closer look, in heights of the writing


class Look(NamedTuple):
    view: View
    outcome: Outcome
    strip: Strip  # what was looked at, on the image
    scale: float  # of the picture looked at, against the image

    @classmethod
    def of(cls, view: View, alphabet: str, field: Field, strip: Strip, rows: int) -> "Look":
        outcome = search(view.probabilities, view.alphabet or alphabet, field)
        return cls(view, outcome, strip, rows / strip.height)

    @property
    def writing(self) -> Strip | None:
        found = self.view.writing
        return None if found is None else self.strip.holding(found, self.scale)

    @property
    def score(self) -> float:
        candidates = self.outcome.candidates
        return candidates[0].probability if candidates else 0.0

    @property
    def empty(self) -> bool:
        meaning = self.outcome.as_seen.meaning
        return not meaning.values and not meaning.breach

    @property
    def small(self) -> bool:
        view = self.view
        height = view.window.bottom - view.window.top
        return view.writing is not None and view.writing.height < _SMALL * height

    def closer(self) -> Strip:
        """The writing, level, with all that lies beside it in the crop: that could be a sign."""
        if (writing := self.writing) is None:
            return self.strip
        window = self.view.window
        left, right = (
            edge / self.scale - self.strip.length / 2 for edge in (window.left, window.right)
        )
        middle = self.strip.offset_of(writing.x, writing.y)[0]
        reach = writing.length / 2 + 2.5 * writing.height
        left, right = max(left - middle, -reach), min(right - middle, reach)
        centre = writing.point((left + right) / 2)
        return Strip(*centre, max(right - left, 1), writing.height * _CLOSE, writing.angle)


def first_picture(image: Grey, crop: Strip | None) -> tuple[Grey, Strip]:
    if crop is None:
        return image, Strip.of_box(0, 0, image.shape[1], image.shape[0])
    return cut_out(image, crop, min(max(CUT_HEIGHT, round(crop.height)), _SEEN_WHOLE)), crop


def near_enough(
    first: Look, picture: Grey, image: Grey, field: Field, recogniser: Recogniser
) -> Look:
    """The first look, or a nearer one in its place if the writing is small in it."""

    def look_at(strip: Strip) -> Look:
        view = recogniser.look(cut_out(image, strip, CUT_HEIGHT))
        return Look.of(view, recogniser.alphabet, field, strip, CUT_HEIGHT)

    if len(picture) > _SEEN_WHOLE:
        far = first.score < _DOUBTFUL and len(picture) > 2 * _SEEN_WHOLE
        ink = stray_ink(picture) if first.empty or first.small or far else None
        if ink and (first.empty or ink.height * 2 < len(picture)):
            # The first look was too far off to judge anything, its faults included.
            first = look_at(ink.padded(0.4, 0.2))
            if not first.outcome.as_seen.spelling:
                first.view.faults["unread_ink"] = 1.0
    if first.small:
        earlier, first = first.view.faults, look_at(first.closer())
        faults = first.view.faults
        faults |= {name: max(p, faults.get(name, 0)) for name, p in earlier.items()}
        # Whether the crop itself cuts the writing, only the first look can tell.
        faults["clipped"] = earlier.get("clipped", 0)
        if first.empty:
            faults["unread_ink"] = 1.0
    return first
