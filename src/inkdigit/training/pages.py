"""Training batches for the detector, all synthetic."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from inkdigit.imaging.line import Grey
from inkdigit.imaging.page import prepare_page
from inkdigit.models import outputs
from inkdigit.training.synth.canvas import Inks, Mark
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.cheques import scanned_cheque
from inkdigit.training.synth.materials import Materials
from inkdigit.training.synth.paper import captured
from inkdigit.training.synth.scenes import draw_scene

SHAPE = (256, outputs.CHEQUE_WIDTH)


class PageBatch(NamedTuple):
    pictures: Tensor
    maps: Tensor  # as the network should give them; heights and angles are NaN off the writing


def wanted_maps(marks: list[Mark]) -> Grey:
    maps = np.zeros((outputs.MAPS, SHAPE[0] // outputs.CELL, SHAPE[1] // outputs.CELL), np.float32)
    maps[len(outputs.THINGS) :] = np.nan
    for thing, on_page, _ in marks:
        strip = on_page.scaled(1 / outputs.CELL)
        x, y, width, height = strip.padded(0.3, 0.1).box(maps.shape[1:])
        rows, columns = np.mgrid[y : y + height, x : x + width] + 0.5
        along, down = strip.offset_of(columns, rows)
        # A band along the middle, soft at its edges so that it carries the place within a cell.
        band = np.clip(max(0.6, 0.22 * strip.height) + 0.5 - np.abs(down), 0, 1)
        band *= np.clip(max(strip.length, 0.5 * strip.height, 1.2) / 2 + 0.5 - np.abs(along), 0, 1)
        near = maps[:, y : y + height, x : x + width]
        np.maximum(near[outputs.THINGS.index(thing)], band, out=near[outputs.THINGS.index(thing)])
        channel = outputs.BOX_HEIGHT if thing == "amount_box" else outputs.HEIGHT
        near[channel][band > 0.3] = math.log(on_page.height / outputs.UNIT_HEIGHT)
        near[outputs.ANGLE][band > 0.3] = strip.angle
    return maps


def draw_page(inks: Inks, cheque: bool) -> tuple[Grey, list[Mark]]:
    canvas, chance = (scanned_cheque if cheque else draw_scene)(inks, SHAPE), inks.chance
    scene = canvas.scene
    if cheque and chance.happens(0.25):
        # A bitonal scan, scaled down: the paper goes white, with specks where it was dark.
        specks = inks.materials.surfaces.cut("noise", SHAPE, chance) * chance.uniform(0, 14)
        paper = float(np.median(scene[::8, ::8]))
        scene = np.clip(
            (scene + specks - paper * 0.3) * (255 / max(1, paper * chance.uniform(0.45, 0.65))),
            0,
            255,
        )
    elif chance.happens(0.3):
        scene = scene * chance.uniform(0.35, 1) + chance.uniform(0, 40)
    return prepare_page(captured(scene, 14, 90, inks.materials.surfaces, chance)), canvas.marks


@dataclass
class Pages:
    materials: Materials

    def __call__(self, seed: int) -> Iterator[PageBatch]:
        cv2.setNumThreads(0)
        inks = Inks(self.materials, Chance(seed))
        while True:
            pages = [draw_page(inks, cheque) for cheque in (True, True, False, False)]
            yield PageBatch(
                torch.from_numpy(np.stack([picture for picture, _ in pages])[:, None]),
                torch.from_numpy(np.stack([wanted_maps(marks) for _, marks in pages])),
            )
