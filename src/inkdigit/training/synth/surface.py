"""Puts a field's ink and print on paper, metal or glass, and lights it."""

import cv2
import numpy as np

from inkdigit.imaging.line import Grey
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.materials import Materials
from inkdigit.training.synth.paper import captured
from inkdigit.training.synth.placing import PHOTOGRAPHED, Placed


def on_surface(crop: Placed, kind: str, materials: Materials, chance: Chance) -> Grey:
    surfaces, shape = materials.surfaces, crop.shape
    cover = crop.cover.astype(np.float32) * (1 / max(130, int(crop.cover.max()) - 25))
    np.minimum(cover, 1, out=cover)
    paper = chance.uniform(110, 250)
    contrast = paper * (
        chance.uniform(0.4, 0.95) if chance.happens(0.83) else chance.uniform(0.12, 0.4)
    )
    if chance.happens(0.06):
        # A picture made by a program, or a scan whose paper was bleached.
        clean = paper - contrast * np.maximum(cover, crop.form / np.float32(255))
        return np.asarray(cv2.GaussianBlur(clean, (0, 0), chance.uniform(0.3, 0.8)), np.uint8)
    scene = surfaces.cut("light", shape, chance) * (contrast * chance.spread(0.01, 0.18)) + paper
    bitonal = kind not in PHOTOGRAPHED and crop.size > 20 and chance.happens(0.1)
    if kind in PHOTOGRAPHED or chance.happens(0.05):
        scene += surfaces.cut("weathered", shape, chance) * (contrast * chance.spread(0.015, 0.2))
        cover *= np.clip(
            1 + surfaces.cut("weathered", shape, chance) * chance.uniform(0, 0.3), 0.2, 1
        )
        if kind == "segments" and chance.happens(0.35):
            glow = cv2.GaussianBlur(cover, (0, 0), crop.size * chance.uniform(0.04, 0.14))
            cover = np.minimum(1, cover + glow * chance.uniform(0.3, 1.3))
        elif kind == "segments" and chance.happens(0.3):
            shadow = np.roll(cover, (chance.randint(1, 2), chance.randint(-2, 2)), (0, 1))
            cover = np.maximum(cover, shadow * chance.uniform(0.15, 0.45))
    elif chance.happens(0.62):
        strength = chance.spread(0.02, 0.1 if bitonal else 0.15)
        scene += surfaces.cut("security", shape, chance) * (contrast * strength)
    if kind in PHOTOGRAPHED and chance.happens(0.4):
        # Glare: brighter than the writing is dark, and it washes the writing out.
        contrast *= chance.uniform(0.3, 1)
        glare = np.maximum(
            0, surfaces.cut("weathered" if chance.happens(0.3) else "light", shape, chance)
        )
        glare = np.minimum(1, glare * chance.uniform(0.2, 0.7))
        scene += glare * min(255 - paper, contrast * chance.uniform(0.5, 3))
        cover *= 1 - glare * chance.uniform(0.3, 0.8)
    if kind in PHOTOGRAPHED and chance.happens(0.15):
        # Dust and scratches on the glass.
        scene += surfaces.cut("dust", shape, chance) * (contrast * chance.uniform(0.08, 0.3))
    if chance.happens(0.2):
        cover *= np.clip(
            1 + surfaces.cut("noise", shape, chance) * chance.uniform(0.1, 0.3), 0, 1.1
        )
    if chance.happens(0.4 if kind in PHOTOGRAPHED else 0.16):
        # The edge of a tinted panel, a shadow or a bezel.
        tone = contrast * (
            chance.uniform(-2, 1.2) if kind in PHOTOGRAPHED else chance.uniform(-0.6, 0.2)
        )
        edge = chance.choice(("left", "right", "above", "below"))
        room = chance.uniform(0.2, 0.95)
        if edge == "left":
            scene[:, : max(0, int(crop.left * room))] += tone
        elif edge == "right":
            scene[:, int(shape[1] - (shape[1] - crop.right) * room) :] += tone
        elif edge == "above":
            scene[: max(0, int((crop.middle - crop.size / 2) * room))] += tone
        else:
            scene[int(shape[0] - (shape[0] - crop.middle - crop.size / 2) * room) :] += tone
    elif kind not in PHOTOGRAPHED and not bitonal and chance.happens(0.05):
        # Writing that starts before its white panel, and strays over the edge.
        x = max(0, int(crop.left + crop.size * chance.uniform(-0.2, 0.9)))
        top, bottom = (
            int(crop.middle + side * crop.size * chance.uniform(0.2, 1)) for side in (-1, 1)
        )
        tone = contrast * chance.uniform(0.15, 0.5)
        scene -= tone
        scene[max(0, top) : bottom, x:] += tone
    for _ in range(chance.randint(1, 6) if chance.happens(0.3 if bitonal else 0.08) else 0):
        crop.form[chance.randrange(shape[0]), chance.randrange(shape[1])] = 255
    scene -= crop.form * np.float32(min(paper, contrast * chance.spread(0.6, 1.8)) / 255)
    depth = contrast if kind in PHOTOGRAPHED else np.maximum(0, scene - (paper - contrast))
    scene -= depth * cover
    if bitonal:
        level = paper - contrast * chance.uniform(0.2, 0.36)
        return np.asarray(scene + (paper - np.median(scene[::3, ::3])) > level, np.uint8) * 255
    return captured(scene, crop.size, contrast, surfaces, chance)
