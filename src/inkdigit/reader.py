"""An image and a field give a `Reading`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from numbers import Integral, Real
from typing import Any, NamedTuple

from inkdigit.alphabet import OTHER_WRITING
from inkdigit.errors import InputError, ModelError, UsageError, check_kind, needing_extra
from inkdigit.fields import Char, Field, Number
from inkdigit.fields.search import Candidate
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import each_page, load_page
from inkdigit.imaging.sources import Source, is_one_source, source_name
from inkdigit.looking import Evidence, weigh
from inkdigit.neural.character import CharacterRecogniser
from inkdigit.neural.detector import Detector
from inkdigit.neural.line import LineRecogniser
from inkdigit.neural.modelfile import ModelFile, bundled_model, load_model
from inkdigit.reading import Alternative, Reading, Status
from inkdigit.recognition import Recogniser
from inkdigit.turning import best_way_up, strips_around_ink

ModelSource = str | os.PathLike[str] | ModelFile
DEFAULT_MAX_ERROR = 0.01

_ROLES = ("line", "detector", "character")
_MOST_ALTERNATIVES = 3
_FAULT_LEVEL = 0.4
# Under this, a value that fits the field is a guess, and what was seen says more.
_WORTH_SHOWING = 1e-3
_NUMBER = Number()
_GROUP, _PIXELS_PER_GROUP = 64, 2_000_000


class Page(NamedTuple):
    source: str
    number: int
    image: Grey | InputError


class Scored(NamedTuple):
    """A reading with what calibration is fitted to."""

    reading: Reading
    score: float


class Reader:
    """Holds the models. Safe to share between threads.

    `model` is a model file, or several; each replaces the bundled model of its role. `max_error`
    bounds the expected share of wrong values among the readings that skip review. With
    `any_angle`, writing may be turned any way.
    """

    def __init__(
        self,
        model: ModelSource | Sequence[ModelSource] | None = None,
        max_error: float = DEFAULT_MAX_ERROR,
        *,
        any_angle: bool = False,
        recogniser: Recogniser | None = None,
    ) -> None:
        _check_max_error(max_error)
        self._models: dict[str, ModelFile] = {}
        for source in [model] if isinstance(model, str | os.PathLike | ModelFile) else model or ():
            file = source if isinstance(source, ModelFile) else load_model(source)
            if file.role not in _ROLES:
                raise ModelError(f"model {file.name} has a role that is unknown here: {file.role}")
            if self._models.setdefault(file.role, file) is not file:
                raise ModelError(f"two of the models given are {file.role} models")
        self._given = tuple(self._models.values()), recogniser
        self.recogniser = recogniser or _recogniser(self.model("line"))
        self._recognisers = {"line": self.recogniser}
        self._detector = cache(lambda: Detector(self.model("detector")))
        self.max_error, self.any_angle = max_error, any_angle

    def __reduce__(self) -> tuple[Any, ...]:
        """For process pools. Bundled models are not sent."""
        return _restored, (*self._given, self.max_error, self.any_angle)

    def adjusted(self, max_error: float | None, any_angle: bool) -> "Reader":
        """A reader with the same models, already loaded."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other.max_error, other.any_angle = (
            self.max_error if max_error is None else max_error,
            any_angle,
        )
        _check_max_error(other.max_error)
        return other

    def recogniser_for(self, field: Field) -> Recogniser:
        role = role_for(field)
        if role not in self._recognisers:
            self._recognisers[role] = _recogniser(self.model(role))
        return self._recognisers[role]

    def threshold(self, field: Field) -> float:
        """The least confidence that skips review."""
        return self.recogniser_for(field).calibration.threshold(self.max_error)

    @property
    def trusts_nothing(self) -> bool:
        """Whether the error rate asked for is so low that even an empty page needs a person."""
        return self.threshold(_NUMBER) > 1

    def model(self, role: str) -> ModelFile:
        if role not in self._models:
            self._models[role] = bundled_model(role)
        return self._models[role]

    @property
    def detector(self) -> Detector:
        return self._detector()

    def read(self, source: Source, field: Field = _NUMBER, page: int = 1) -> Reading:
        """One page of one image. Input that cannot be read gives an `error` record."""
        check_field(field)
        check_page(page)
        name = source_name(source)
        try:
            image = load_page(source, page)
        except InputError as error:
            return Reading.failed(name, page, error, self.recogniser.name)
        return self.scored(image, field, name, page).reading

    def read_many(
        self, sources: Iterable[Source] | Source, field: Field = _NUMBER
    ) -> Iterator[Reading]:
        """Every page of every image, or of one, lazily and in order."""
        check_field(field)
        many: Any = [sources] if is_one_source(sources) else sources
        pages = (Page(source_name(s), *numbered) for s in many for numbered in each_page(s))
        # An iterator may wait on a camera or reuse one buffer, so it is never run ahead.
        return self.read_pages(pages, field, _GROUP if isinstance(many, Sequence) else 1)

    def read_pages(
        self, pages: Iterable[Page], field: Field, group: int = _GROUP
    ) -> Iterator[Reading]:
        """A group at a time, which is quicker than one by one and gives the same records."""
        for together in _groups(pages, group):
            images = [image for _, _, image in together if not isinstance(image, InputError)]
            evidence = iter(self._weighed(field, images))
            yield from [
                Reading.failed(source, number, image, self.recogniser.name)
                if isinstance(image, InputError)
                else self._judged(next(evidence), image, field, source, number).reading
                for source, number, image in together
            ]

    def scored(
        self,
        image: Grey,
        field: Field,
        source: str = "",
        page: int = 1,
        within: Strip | None = None,
    ) -> Scored:
        """Read a decoded image, or the part of it `within` a strip."""
        return self._judged(self._weighed(field, [image], within)[0], image, field, source, page)

    def _weighed(
        self, field: Field, images: list[Grey], within: Strip | None = None
    ) -> list[Evidence]:
        # A character's size in its crop is evidence, so it gets no closer look.
        look = partial(weigh, self.recogniser_for(field), field, closer=role_for(field) == "line")
        if within is not None or not self.any_angle:
            return look([(image, within) for image in images])

        def any_way_up(image: Grey) -> Evidence:
            if strips := strips_around_ink(image):
                return best_way_up(strips, lambda strip: look([(image, strip)])[0])
            return look([(image, None)])[0]

        return [any_way_up(image) for image in images]

    def _judged(
        self, evidence: Evidence, image: Grey, field: Field, source: str, page: int
    ) -> Scored:
        recogniser = self.recogniser_for(field)
        shown, score, reasons = _decision(evidence)
        placed = evidence.placed(shown.spelling)
        if not field.spaced and placed.falls_apart():
            reasons = list(dict.fromkeys([*reasons, "several_numbers", "use_find"]))
        score = field.trust * score / (field.trust * score + 1 - score)
        values, calibration = shown.meaning.values, recogniser.calibration
        # The readings of an ambiguous form share its probability.
        confidence = round(calibration.confidence(score) / max(1, len(values)), 6)
        if not reasons and confidence < self.threshold(field):
            reasons = ["low_confidence"]
        empty = not values and not shown.meaning.breach
        status: Status = "review" if reasons else "blank" if empty else "accepted"
        text = "" if empty else field.text_of(shown.spelling)
        alternatives = [Alternative(value, text, confidence) for value in values[1:]]
        alternatives += _alternatives(
            field, evidence.candidates, shown, confidence * max(1, len(values))
        )
        box, characters = (None, ()) if empty else placed.boxes(image.shape)
        reading = Reading(
            source,
            page,
            status,
            text,
            values[0] if values else None,
            confidence,
            tuple(alternatives),
            tuple(reasons),
            box,
            characters,
            recogniser.name,
        )
        return Scored(reading, score)

    def rescored(self, reading: Reading, score: float) -> Reading:
        """A reading whose score other evidence has lowered."""
        confidence = min(
            reading.confidence, round(self.recogniser.calibration.confidence(score), 6)
        )
        doubtful = confidence < self.threshold(_NUMBER) and not reading.reasons
        return replace(reading, confidence=confidence).doubted(
            "low_confidence" if doubtful else None
        )


def _groups(pages: Iterable[Page], most: int) -> Iterator[list[Page]]:
    group, pixels = [], 0
    for page in pages:
        group.append(page)
        pixels += 0 if isinstance(page.image, InputError) else page.image.size
        if len(group) == most or pixels > _PIXELS_PER_GROUP:
            yield group
            group, pixels = [], 0
    yield group


_last_restored: dict[tuple[str, ...], Reader] = {}


def _restored(
    models: tuple[ModelFile, ...], recogniser: Recogniser | None, max_error: float, any_angle: bool
) -> Reader:
    """A pool sends the reader with every task, and its networks should load only once."""
    if recogniser is not None:
        return Reader(models, max_error, any_angle=any_angle, recogniser=recogniser)
    labels = tuple(model.label for model in models)
    if (reader := _last_restored.get(labels)) is None:
        _last_restored.clear()
        reader = _last_restored[labels] = Reader(models)
    return reader.adjusted(max_error, any_angle)


def _check_max_error(max_error: float) -> None:
    if not isinstance(max_error, Real) or not 0 <= max_error < 1:
        raise UsageError(f"max error must be a share under 1, such as 0.01, not {max_error!r}")


def check_field(field: Field) -> None:
    check_kind("the field", field, Field, "inkdigit.Amount() or inkdigit.Digits(length=8)")


def check_page(page: int) -> None:
    check_kind("the page", page, Integral, "1")


def given_or_default(reader: Reader | None) -> Reader:
    if reader is None:
        return default_reader()
    check_kind("the reader", reader, Reader, "inkdigit.Reader()")
    return reader


def role_for(field: Field) -> str:
    """Which model reads this field."""
    return "character" if isinstance(field, Char) else "line"


def _recogniser(model: ModelFile) -> Recogniser:
    if model.engine == "onnx":
        return LineRecogniser(model) if model.role == "line" else CharacterRecogniser(model)
    with needing_extra("classic", f"model {model.name}"):
        from inkdigit.classic.amounts import SvmRecogniser
        from inkdigit.classic.pipelines import PipelineRecogniser
    return SvmRecogniser(model) if model.role == "line" else PipelineRecogniser(model)


def _decision(evidence: Evidence) -> tuple[Candidate, float, list[str]]:
    """What to show, its score, and the reasons for review that no confidence outweighs."""
    seen, shown = evidence.as_seen, evidence.candidates[0] if evidence.candidates else None
    if shown is None or (
        seen.meaning.breach and (shown.probability < _WORTH_SHOWING or not shown.meaning.values)
    ):
        shown, score = seen, 0.0
    else:
        score = shown.probability
    reasons = [fault for fault, p in evidence.faults.items() if p > _FAULT_LEVEL]
    if "several_lines" in reasons:
        reasons.append("use_find")
    if OTHER_WRITING in seen.spelling:
        reasons.append("not_a_number")
    elif seen.meaning.breach:
        reasons.append(seen.meaning.breach)
    if shown.meaning.doubt:
        reasons.append(shown.meaning.doubt)
    return shown, score * (1 - max(evidence.faults.values(), default=0)), reasons


def _alternatives(
    field: Field, candidates: list[Candidate], shown: Candidate, confidence: float
) -> list[Alternative]:
    """The runners-up share what the calibrated confidence leaves, in the search's proportions."""
    left = 1 - (shown.probability if shown in candidates else 0)
    scale = (1 - confidence) / max(left, 1e-6)
    return [
        Alternative(
            other.meaning.values[0] if other.meaning.values else None,
            field.text_of(other.spelling),
            round(
                min(confidence, other.probability * scale / max(1, len(other.meaning.values))), 6
            ),
        )
        for other in candidates[: _MOST_ALTERNATIVES + 1]
        if other is not shown
    ][:_MOST_ALTERNATIVES]


@cache
def default_reader() -> Reader:
    return Reader()


def read(source: Source, field: Field = _NUMBER, page: int = 1) -> Reading:
    """Read one field from a path, bytes, a PIL image or an array, with the bundled model."""
    return default_reader().read(source, field, page)
