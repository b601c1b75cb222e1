"""The real sets that the shipped line reader learns from, and how they mix with synthetic lines."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from inkdigit.alphabet import LINE_ALPHABET, digits_of
from inkdigit.imaging.line import LinePreparation
from inkdigit.imaging.load import load_page
from inkdigit.recognition import Recogniser
from inkdigit.training import samples
from inkdigit.training.samples import Crop, LineBatch, Sample
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.lines import KINDS, draw_line
from inkdigit.training.synth.materials import Materials
from inkdigit.training.synth.placing import PHOTOGRAPHED

# Only sets whose terms allow shipped weights, each with its share of all training lines.
SHARES = {
    "cells": 0.17,
    "weather": 0.085,
    "marks": 0.02,
    "wagons": 0.035,
    "water-meters": 0.012,
    "lcd": 0.012,
}
_SPARE = {"cells": 0.06, "marks": 0.1, "weather": 0.06}
COLUMNS_PER_BATCH = 8192


def held_out(name: str) -> bool:
    """One file in twelve is never trained on, so that it can calibrate."""
    return zlib.crc32(name.encode()) % 12 == 0


def load_crops(data: Path, name: str, locator: Recogniser) -> list[Crop]:
    """`locator` finds the writing in each crop, so that it can also be shown from closer."""
    folder, crops = data / name / "train", []
    with (folder / "labels.csv").open(newline="", encoding="utf-8") as labels:
        rows = [row for row in csv.DictReader(labels) if not held_out(row["file"])]
    for row in rows:
        image = load_page(folder / row["file"])
        spellings: tuple[str, ...]
        if name == "weather":
            # Its labels are values, and its crops take in much of the rows above and below.
            digits, margin = digits_of(row["value"]), len(image) // 8
            spellings = (digits,) if "." in row["value"] else (digits, digits + "0")
            unsaid = samples.UNSAID_IN_DIGITS
            crops.append(Crop(image[margin:-margin], spellings, unsaid, _SPARE[name], False))
        else:
            spellings = (row["text"], *row.get("alt", "").split())
            crops.append(Crop(image, spellings, samples.UNSAID_IN_TEXT, _SPARE.get(name, 0)))
    return [samples.with_close_view(crop, locator) for crop in crops]


@dataclass
class Mixture:
    materials: Materials
    crops: dict[str, list[Crop]]
    preparation: LinePreparation

    def __call__(self, seed: int) -> Iterator[LineBatch]:
        cv2.setNumThreads(0)
        chance = Chance(seed)
        return samples.line_batches(lambda: self.draw(chance), LINE_ALPHABET, COLUMNS_PER_BATCH)

    def draw(self, chance: Chance) -> Sample:
        name = chance.weighted(SHARES | {"": 1 - sum(SHARES.values())})
        if not name:
            kind = chance.weighted(KINDS)
            line = draw_line(self.materials, chance, kind)
            sample = samples.synthetic_sample(line, self.preparation)
            if kind in PHOTOGRAPHED and chance.happens(0.12):
                return sample._replace(picture=samples.inverted(sample.picture))
            return sample
        crop = chance.choice(self.crops[name])
        if name in ("cells", "weather", "marks") and chance.happens(0.25):
            others = chance.choices(self.crops[name], k=chance.randint(1, 3))
            if len(row := [c.close for c in (crop, *others) if c.close]) > 1:
                crop = samples.side_by_side(row)
        return samples.varied_sample(crop, self.preparation, self.materials.surfaces, chance)
