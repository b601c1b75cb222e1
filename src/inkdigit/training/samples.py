"""Training samples for the line reader: labelled crops, varied at random, and synthetic lines."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from inkdigit.alphabet import CURRENCY_SIGNS, DIGITS, GAP, LINE_ALPHABET, OTHER_WRITING, digits_of
from inkdigit.imaging.line import Grey, LinePreparation, resized
from inkdigit.neural.layout import FAULTS, FRAME_WIDTH
from inkdigit.recognition import Recogniser, likeliest_classes
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.lines import Line
from inkdigit.training.synth.paper import Surfaces

# What a label is silent about: the network may see these symbols or not, at no cost.
UNSAID_IN_TEXT = GAP + CURRENCY_SIGNS
UNSAID_IN_DIGITS = "".join(s for s in LINE_ALPHABET if s not in DIGITS + OTHER_WRITING)

_TALLEST_KEPT = 96


@dataclass
class Crop:
    """A real picture, with every spelling that would agree with its label."""

    image: Grey
    spellings: tuple[str, ...]
    unsaid: str
    spare: float = 0  # the share of each side that may be cut off without touching the writing
    faultless: bool = True  # known to be one whole line, not crossed out
    close: "Crop | None" = None  # the writing alone, as a second look meets it

    def __post_init__(self) -> None:
        rows, columns = self.image.shape
        if rows > _TALLEST_KEPT:
            self.image = resized(self.image, max(1, columns * _TALLEST_KEPT // rows), _TALLEST_KEPT)


class Sample(NamedTuple):
    picture: Grey
    spellings: tuple[str, ...]  # none where the writing has no right reading
    unsaid: str
    faults: list[float]  # 1, 0, or NaN where unknown
    extent: Grey  # for each frame: inside, top, bottom; NaN where unknown


class LineBatch(NamedTuple):
    pictures: Tensor
    unsaid: Tensor  # (lines, classes)
    owners: Tensor  # the line that each spelling belongs to
    symbols: Tensor  # all spellings end to end
    lengths: Tensor
    faults: Tensor
    extents: Tensor


def with_close_view(crop: Crop, recogniser: Recogniser) -> Crop:
    """Where a reader already gets the digits right, it also knows where they lie."""
    view = recogniser.look(crop.image)
    likeliest = likeliest_classes(view.probabilities)
    digits = digits_of("".join(recogniser.alphabet[index - 1] for index in likeliest))
    spellings = tuple(s for s in crop.spellings if digits_of(s) == digits)
    if not (digits and spellings and view.writing):
        return crop
    x, y, width, height = view.writing.padded(0.45, 0.28).box(crop.image.shape)
    image = crop.image[y : y + height, x : x + width]
    return replace(crop, close=Crop(image, spellings, crop.unsaid, 0.08, crop.faultless))


def inverted(picture: Grey) -> Grey:
    """A prepared picture whose polarity was misjudged, as glare can make it."""
    return cv2.addWeighted(picture, -1, picture, 0, 320)


def synthetic_sample(line: Line, preparation: LinePreparation) -> Sample:
    picture, window = preparation.prepare(line.image)
    frames = picture.shape[1] // FRAME_WIDTH
    extent = np.full((frames, 3), np.nan, np.float32)
    if line.extent is not None:
        left, left_y, right, right_y, size = line.extent
        x = window.left + (np.arange(frames) + 0.5) * (window.right - window.left) / frames
        middle = np.interp(x, (left, right), (left_y, right_y)) - window.top
        inside = (left <= x) & (x <= right)
        edges = (middle[:, None] + (-size / 2, size / 2)) / (window.bottom - window.top)
        extent[:, 0], extent[inside, 1:] = inside, edges[inside]
    elif line.fault is None:
        extent[:, 0] = 0
    readable = line.fault in (None, "crossed_out")
    faults = [float(fault == line.fault) for fault in FAULTS]
    return Sample(picture, (line.spelling,) if readable else (), "", faults, extent)


def varied_sample(
    crop: Crop, preparation: LinePreparation, surfaces: Surfaces, chance: Chance
) -> Sample:
    if crop.close and chance.happens(0.45):
        crop = crop.close
    picture, _ = preparation.prepare(_varied(crop, surfaces, chance))
    if chance.happens(0.03):
        picture = inverted(picture)
    extent = np.full((picture.shape[1] // FRAME_WIDTH, 3), np.nan, np.float32)
    faults = [0 if crop.faultless else np.nan] * len(FAULTS)
    return Sample(picture, crop.spellings, crop.unsaid, faults, extent)


def _varied(crop: Crop, surfaces: Surfaces, chance: Chance) -> Grey:
    rows, columns = crop.image.shape
    reach = chance.choice((0.35, 1))
    left, right = (
        chance.uniform(-0.2 * reach * rows, crop.spare * min(columns, 2 * rows)) for _ in "lr"
    )
    top, bottom = (chance.uniform(-0.14 * reach, crop.spare) * rows for _ in "tb")
    height = chance.randint(36, 48)
    down = height / (rows - top - bottom)
    across = down * chance.spread(0.8, 1.25) ** reach
    shape = (height, max(8, round((columns - left - right) * across)))
    lean = chance.gauss(0, 0.12 * reach)
    slope = chance.gauss(0, min(0.05, 0.1 * rows / columns) * reach)
    y, x = np.indices(shape, np.float32)
    bend = reach * chance.uniform(0, 0.9)
    source_x = x + lean * (y - height / 2) + bend * _ripple(shape, chance)
    source_y = y + slope * (x - shape[1] / 2) + bend * _ripple(shape, chance)
    image = crop.image if down > 0.65 else cv2.blur(crop.image, (2, 2))
    maps = (source_x / across + left, source_y / down + top)
    scene = cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if chance.happens(0.15):
        scene = chance.choice((cv2.erode, cv2.dilate))(scene, np.ones((2, 2), np.uint8))
    varied: Grey = cv2.pow(scene.astype(np.float32) / 255, chance.spread(0.6, 1.6)) * 255
    contrast = float(varied.std())
    for kind, often, most in (
        ("security", 0.25, 0.5),
        ("weathered", 0.2, 0.5),
        ("light", 0.4, 0.8),
    ):
        if chance.happens(often * reach):
            varied += surfaces.cut(kind, shape, chance) * (contrast * chance.uniform(0, most))
    if chance.happens(0.2 * reach):
        varied = cv2.GaussianBlur(varied, (0, 0), chance.uniform(0.4, 1.1))
    gain, noise = chance.spread(0.6, 1.3), surfaces.cut("noise", shape, chance)
    level = 135 - gain * float(varied.mean())
    return cv2.addWeighted(
        varied, gain, noise, contrast * chance.spread(0.02, 0.25 * reach), level, dtype=cv2.CV_8U
    )


def _ripple(shape: tuple[int, int], chance: Chance) -> Grey:
    coarse = chance.arrays.standard_normal((shape[0] // 10 + 2, shape[1] // 10 + 2), np.float32)
    return cv2.resize(coarse, shape[::-1])


def side_by_side(crops: list[Crop]) -> Crop:
    """Short fields as one long line, so that real ink is met at every length."""
    parts = []
    for crop in crops:
        rows, columns = crop.image.shape
        cut = int(min(columns / 4, rows * crop.spare * 1.5))
        part = resized(crop.image[:, cut : columns - cut], (columns - 2 * cut) * 40 // rows, 40)
        gain = 14 / (float(part.std()) + 3)
        parts.append(cv2.addWeighted(part, gain, part, 0, 190 - gain * float(np.median(part))))
    spelling = "".join(crop.spellings[0] for crop in crops)
    return Crop(np.hstack(parts), (spelling,), crops[0].unsaid, 0.05, crops[0].faultless)


def line_batches(draw: Callable[[], Sample], alphabet: str, columns: int) -> Iterator[LineBatch]:
    """Batches of lines of one width, about `columns` in all, so nothing is ever padded."""
    waiting: dict[int, list[Sample]] = defaultdict(list)
    classes = {symbol: index + 1 for index, symbol in enumerate(alphabet)}
    while True:
        sample = draw()
        width = sample.picture.shape[1]
        waiting[width].append(sample)
        if len(waiting[width]) * width >= columns:
            samples = waiting.pop(width)
            if any(sample.spellings for sample in samples):
                yield _batch(samples, classes)


def _batch(samples: list[Sample], classes: dict[str, int]) -> LineBatch:
    spellings = [(i, spelling) for i, sample in enumerate(samples) for spelling in sample.spellings]
    unsaid = [[False] + [symbol in sample.unsaid for symbol in classes] for sample in samples]
    return LineBatch(
        torch.from_numpy(np.stack([sample.picture for sample in samples])[:, None]),
        torch.tensor(unsaid),
        torch.tensor([owner for owner, _ in spellings]),
        torch.tensor([classes[s] for _, spelling in spellings for s in spelling], dtype=torch.long),
        torch.tensor([len(spelling) for _, spelling in spellings]),
        torch.tensor([sample.faults for sample in samples], dtype=torch.float32),
        torch.from_numpy(np.stack([sample.extent for sample in samples])),
    )
