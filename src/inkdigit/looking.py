"""Looks at a field once, and again, closer and harder, where that leaves a doubt."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from inkdigit.alphabet import digits_of
from inkdigit.fields import Field
from inkdigit.fields.pooling import averaged, multiplied
from inkdigit.fields.search import Candidate, Outcome, search
from inkdigit.imaging.geometry import Strip, cut_out
from inkdigit.imaging.ink import stray_ink
from inkdigit.imaging.line import Grey
from inkdigit.placing import Placed
from inkdigit.recognition import Recogniser, View

_DOUBTFUL = 0.8
_SURE_ON_A_PAGE = 0.98  # beside decoding and searching a page, another look costs little
_SMALL = 0.3  # writing under this share of the crop's height is always looked at closer
_SEEN_WHOLE = 64  # pixels; in a taller crop, fine writing can vanish when it is scaled down
_CLOSE = 1.5  # the height of a closer look, in heights of the writing
_CUT_HEIGHT = 48


class _Look(NamedTuple):
    view: View
    outcome: Outcome
    strip: Strip  # what was looked at, on the image
    scale: float  # of the picture looked at, against the image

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


@dataclass(slots=True)
class Evidence:
    candidates: list[Candidate]
    as_seen: Candidate
    faults: dict[str, float]
    looks: list[_Look]

    def placed(self, spelling: str) -> Placed:
        look = next(
            look
            for look in self.looks
            if any(c.spelling == spelling for c in (look.outcome.as_seen, *look.outcome.candidates))
        )
        window, symbols = look.view.window, look.outcome.symbols(spelling)
        step = (window.right - window.left) / len(look.view.probabilities) / look.scale
        start = window.left / look.scale - look.strip.length / 2
        centres = [start + (symbol.frame + 0.5) * step for symbol in symbols]
        return Placed(look.strip, look.writing or look.strip, symbols, centres)


class _Inquiry:
    """The looks taken so far at one field: a whole image, or the part of it `within` a strip."""

    def __init__(
        self, recogniser: Recogniser, image: Grey, field: Field, within: Strip | None
    ) -> None:
        self.recogniser, self.image, self.field = recogniser, image, field
        if within is None:
            self.crop, self.strip = image, Strip.of_box(0, 0, image.shape[1], image.shape[0])
            self.sure = field.sure
        else:
            rows = min(max(_CUT_HEIGHT, round(within.height)), _SEEN_WHOLE)
            self.crop, self.strip = cut_out(image, within, rows), within
            self.sure = max(field.sure, _SURE_ON_A_PAGE)
        self.looks: list[_Look] = []
        self.faults: dict[str, float] = {}

    def searched(self, view: View, strip: Strip, rows: int = _CUT_HEIGHT) -> _Look:
        outcome = search(view.probabilities, view.alphabet or self.recogniser.alphabet, self.field)
        return _Look(view, outcome, strip, rows / strip.height)

    def _look_at(self, strip: Strip) -> _Look:
        return self.searched(self.recogniser.look(cut_out(self.image, strip, _CUT_HEIGHT)), strip)

    def begin(self, view: View, closer: bool) -> None:
        """Take the first look, or a nearer one in its place if the writing is small in it."""
        first, faults = self.searched(view, self.strip, len(self.crop)), dict(view.faults)
        if closer and len(self.crop) > _SEEN_WHOLE:
            far = first.score < _DOUBTFUL and len(self.crop) > 2 * _SEEN_WHOLE
            ink = stray_ink(self.crop) if first.empty or first.small or far else None
            if ink and (first.empty or ink.height * 2 < self.strip.height):
                # The first look was too far off to judge anything, its faults included.
                first = self._look_at(ink.padded(0.4, 0.2))
                faults = dict(first.view.faults)
                if not first.outcome.as_seen.spelling:
                    faults["unread_ink"] = 1.0
        if closer and first.small and (writing := first.writing):
            first = self._look_at(_closer(writing, first))
            # Whether the crop itself cuts the writing, only the first look can tell.
            seen = first.view.faults.items()
            faults |= {name: max(p, faults.get(name, 0)) for name, p in seen if name != "clipped"}
            if first.empty:
                faults["unread_ink"] = 1.0
        self.looks, self.faults = [first], faults

    def doubt(self) -> Strip | None:
        """Where a second look is called for."""
        first = self.looks[0]
        if first.score >= self.sure:
            return None
        # What stands beside a number may be brackets, or a digit after all. Mere words are not.
        among_digits = digits_of(first.outcome.as_seen.spelling)
        if first.outcome.wordy and not (among_digits and self.recogniser.has_second_opinion):
            return None
        return _closer(writing, first) if (writing := first.writing) else first.strip

    def evidence(self) -> Evidence:
        looks = self.looks
        outcomes = [look.outcome for look in looks]
        pooled = multiplied if self.recogniser.has_second_opinion else averaged
        candidates = pooled(outcomes) if looks[1:] else outcomes[0].candidates
        # Only the text network knows brackets from other writing.
        as_seen = max(
            (o.as_seen for o in outcomes), key=lambda s: ("(" in s.spelling, s.probability)
        )
        return Evidence(candidates, as_seen, self.faults, looks)


def weigh(
    recogniser: Recogniser, field: Field, places: Iterable[tuple[Grey, Strip | None]], closer: bool
) -> list[Evidence]:
    """Each step is taken for all the places in turn, so that it stays in the processor's cache."""
    inquiries = [_Inquiry(recogniser, image, field, within) for image, within in places]
    views = recogniser.look_at_all([each.crop for each in inquiries])
    for each, view in zip(inquiries, views, strict=True):
        each.begin(view, closer)
    doubts = [(each, strip) for each in inquiries if closer and (strip := each.doubt())]
    pictures = [cut_out(each.image, strip, _CUT_HEIGHT) for each, strip in doubts]
    views = recogniser.look_at_all(pictures, harder=True) if pictures else []
    for (each, strip), view in zip(doubts, views, strict=True):
        each.looks.append(each.searched(view, strip))
    return [each.evidence() for each in inquiries]


def _closer(writing: Strip, look: _Look) -> Strip:
    """The writing, level, with all that lies beside it in the crop: that could be a sign."""
    window = look.view.window
    left, right = (
        edge / look.scale - look.strip.length / 2 for edge in (window.left, window.right)
    )
    middle = look.strip.offset_of(writing.x, writing.y)[0]
    reach = writing.length / 2 + 2.5 * writing.height
    left, right = max(left - middle, -reach), min(right - middle, reach)
    centre = writing.point((left + right) / 2)
    return Strip(*centre, max(right - left, 1), writing.height * _CLOSE, writing.angle)
