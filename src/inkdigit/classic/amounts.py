"""The 114-class SVM amount reader, as a recogniser that `inkdigit.Reader` can use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import skops.io
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

from inkdigit.alphabet import DIGITS, OTHER_WRITING, RINGGIT
from inkdigit.classic import preprocess, segment
from inkdigit.classic.distances import DirectionalDistanceDistribution
from inkdigit.classic.pairwise import PairwiseSVC
from inkdigit.classic.pipelines import loaded_pipeline
from inkdigit.classic.rules import JUNK, apply_rules
from inkdigit.classic.segment import Segment
from inkdigit.errors import ModelError
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, Window, scaled
from inkdigit.models.calibration import Calibration
from inkdigit.models.file import ModelFile
from inkdigit.models.protocols import Recogniser, View

PAIRS = tuple(a + b for a in DIGITS for b in DIGITS if a + b != "11")
CLASSES = (*DIGITS, *PAIRS, "R", "M", ",", ".", JUNK)
SPLITS = ("components", "drop-fall", "viterbi")
ALPHABET = DIGITS + ",." + RINGGIT + OTHER_WRITING
DIGIT_HEIGHT = 40  # segments are measured as if the line's digits were this high

_TALLEST = 160
_MOST_SEGMENTS = 80
# Log probabilities among digit, separator and anything else, then from the start.
_TRANSITIONS = np.log([[0.72, 0.22, 0.06], [0.9, 0.02, 0.08], [0.55, 0.05, 0.4], [0.6, 0.02, 0.38]])
# The rules ask after classes that a classifier of digits alone lacks.
_NEVER = dict.fromkeys((",", ".", JUNK), 0.0)


def region_of_interest(cheque: Grey) -> Grey:
    """Where the original study looked on a Malaysian cheque."""
    rows, columns = cheque.shape
    return cheque[int(0.4 * rows) : int(0.56 * rows), int(0.6 * columns) : int(0.9 * columns)]


def segment_features(inks: Sequence[Grey], digit_height: float = DIGIT_HEIGHT) -> Grey:
    """256 directional distances on 16x16, then height, width and aspect ratio."""
    squares = np.stack([preprocess.fit_square(ink, 16, keep_aspect=False) for ink in inks])
    height, width = np.transpose([ink.shape for ink in inks])
    sizes = np.minimum(
        np.column_stack([height / digit_height, width / digit_height, width / height]), 4
    )
    return np.hstack([DirectionalDistanceDistribution().transform(squares), sizes])


def make_classifier(**options: Any) -> Pipeline:
    return make_pipeline(MinMaxScaler((-1, 1)), PairwiseSVC(**options))


def as_model(classifier: Pipeline, split: str = "components") -> ModelFile:
    """It accepts nothing until it is calibrated on real writing."""
    return ModelFile(
        "line",
        f"svm-{split}",
        skops.io.dumps(classifier),
        alphabet=ALPHABET,
        preparation={"split": split},
        calibration=Calibration(thresholds=()),
        engine="sklearn",
    )


class SvmRecogniser(Recogniser):
    def __init__(self, model: ModelFile) -> None:
        self.name, self.alphabet, self.calibration = model.label, ALPHABET, model.calibration
        self._classifier = loaded_pipeline(model)
        self._classes: list[str] = self._classifier.classes_.tolist()
        if (split := model.preparation.get("split")) not in SPLITS or set(self._classes) - set(
            CLASSES
        ):
            raise ModelError(f"model {model.name} is damaged: it is not an amount reader")
        self._split = (self._by_components, self._by_drop_fall, self._by_viterbi)[
            SPLITS.index(split)
        ]
        self._is_digit = np.array([label in tuple(DIGITS) for label in self._classes])

    def look(self, image: Grey) -> View:
        window, scale = Window(0, 0, *image.shape[::-1]), min(1, _TALLEST / len(image))
        small = scaled(image, scale)
        ink = preprocess.binarise(small) if np.ptp(small) > 20 else np.zeros(small.shape, bool)
        frames = np.zeros((ink.shape[1] + 4, len(ALPHABET) + 1), np.float32)
        frames[:, 0] = 1
        longest = max(0.9 * ink.shape[1], 3 * len(ink))  # anything longer is a rule
        found = [s for s in segment.components(ink, 3) if s.ink.shape[1] < longest]
        if not 0 < len(found) <= _MOST_SEGMENTS:
            return View(frames, window, {"unread_ink": float(ink.any())}, None)
        height = float(
            np.median(np.repeat([len(s.ink) for s in found], [s.ink.sum() for s in found]))
        )
        segments, place = self._split(found, height), -2
        rows = self._classify(segments, height).tolist()
        probabilities = [_NEVER | dict(zip(self._classes, row, strict=True)) for row in rows]
        for piece, each, label in zip(
            segments, probabilities, apply_rules(segments, probabilities), strict=True
        ):
            seen = _frames(each, label)
            for index, frame in enumerate(seen):
                # A blank frame must part each from the last, or repeated digits would be one.
                place = max(
                    place + 2, piece.x + int(piece.ink.shape[1] * (index + 0.5) / len(seen))
                )
                frames[min(place, len(frames) - 1)] = frame
        whole = segment.merged(segments)
        writing = Strip.of_box(whole.x, whole.y, *whole.ink.shape[::-1]).scaled(1 / scale)
        return View(frames, window, {"not_a_number": float(place >= len(frames))}, writing)

    def _classify(self, segments: Sequence[Segment], height: float) -> Grey:
        return np.asarray(
            self._classifier.predict_proba(segment_features([s.ink for s in segments], height))
        )

    def _by_components(self, found: list[Segment], height: float) -> list[Segment]:
        return found

    def _by_drop_fall(self, found: list[Segment], height: float) -> list[Segment]:
        def confidence(halves: list[Segment]) -> Grey:
            return np.asarray(self._classify(halves, height)[:, self._is_digit].max(axis=1))

        split = []
        for piece, best in zip(found, self._classify(found, height).argmax(axis=1), strict=True):
            wide = piece.ink.shape[1] > 1.2 * height and len(piece.ink) > 0.6 * height
            touching = self._classes[best] in PAIRS or wide
            split += segment.best_drop_fall(piece, confidence) if touching else [piece]
        return split

    def _by_viterbi(self, found: list[Segment], height: float) -> list[Segment]:
        groups = _groupings(found, height)
        rows = self._classify(list(groups.values()), height)
        kinds = (DIGITS, ",.", ("R", "M", JUNK))
        states = np.column_stack(
            [(rows * np.isin(self._classes, list(kind))).max(axis=1) for kind in kinds]
        )
        # Each slice counts once whatever it is grouped with, or long groups would always win.
        emissions = {
            (a, b): (b - a) * np.log(state + 1e-9)
            for (a, b), state in zip(groups, states, strict=True)
        }
        return [groups[start, end] for start, end, _ in segment.viterbi(emissions, _TRANSITIONS)]


def _groupings(found: list[Segment], height: float) -> dict[tuple[int, int], Segment]:
    """Every run of neighbouring slices that could be one character, by its start and end."""
    slices = [s for piece in found for s in segment.over_segment(piece, max(2, round(height / 4)))]
    groups = {}
    for start, first in enumerate(slices):
        groups[start, start + 1] = group = first
        for end, following in enumerate(slices[start + 1 : start + 5], start + 2):
            if (
                following.x > group.right + 0.05 * height
                or following.right - group.x > 1.5 * height
            ):
                break
            groups[start, end] = group = segment.merged([group, following])
    return groups


def _frames(probabilities: dict[str, float], label: str) -> Grey:
    """A segment's classes as one frame, or two for a pair. `label` is what the rules decided."""
    frames = np.zeros((2 if label in PAIRS else 1, len(ALPHABET) + 1), np.float32)
    likeliest = max(probabilities, key=probabilities.__getitem__)
    for name, p in probabilities.items():
        name = label if name == likeliest else name
        symbols = {JUNK: "", "R": "", "M": RINGGIT}.get(name, name)
        if len(symbols) > len(frames):
            symbols = OTHER_WRITING
        for index, frame in enumerate(frames):
            frame[ALPHABET.index(symbols[index]) + 1 if index < len(symbols) else 0] += p
    return frames
