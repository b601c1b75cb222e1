"""Surfaces to write on, and what scanners and cameras do to the result."""

import string

import cv2
import numpy as np

from inkdigit.imaging.line import Grey, resized
from inkdigit.training.synth.chance import Chance

_TILE = (192, 640)


def _cloud(chance: Chance, across: float, down: float) -> Grey:
    shape = (int(_TILE[0] / down) + 2, int(_TILE[1] / across) + 2)
    coarse = chance.arrays.standard_normal(shape, np.float32)
    return cv2.resize(coarse, _TILE[::-1], interpolation=cv2.INTER_CUBIC)


def _security_print(chance: Chance) -> Grey:
    y, x = np.indices(_TILE, np.float32)
    kind = chance.weighted({"waves": 4, "arcs": 2.5, "screen": 2, "grain": 1.5, "lettering": 1})
    if kind == "grain":
        return _cloud(chance, chance.uniform(1.2, 4), chance.uniform(1.2, 4))
    if kind == "lettering":
        letters, size = np.zeros(_TILE, np.uint8), chance.spread(0.2, 1.1)
        text = "".join(chance.choices(string.ascii_letters, k=chance.randint(4, 10))) * 60
        for row in range(0, _TILE[0] + 20, int(30 * size) + 1):
            cv2.putText(
                letters, text, (-chance.randint(0, 60), row), cv2.FONT_HERSHEY_SIMPLEX, size, 255
            )
        flat = letters.astype(np.float32)
        return np.asarray(np.roll(flat, 1, (0, 1)) * chance.choice((0, 1)) - flat)
    if kind == "screen":
        period, turn = chance.uniform(3, 8), chance.choice((0, 1))
        dots = np.sin((x + turn * y) * 6.28 / period) * np.sin((y - turn * x) * 6.28 / period)
        return np.asarray(dots * (1 + chance.uniform(0, 0.6) * _cloud(chance, 30, 30)))
    pattern = np.zeros(_TILE, np.float32)
    for _ in range(chance.choice((1, 1, 2))):
        if kind == "arcs":
            repeat = chance.uniform(90, 400)
            phase = np.hypot(x % repeat - repeat / 2, (y - chance.uniform(-80, 270)) * 1.3)
        else:
            angle = chance.gauss(0, 0.25) if chance.happens(0.55) else chance.uniform(0, 3.14)
            phase = y * np.cos(angle) + x * np.sin(angle)
            phase += chance.uniform(0, 12) * np.sin(x / chance.uniform(7, 40) + y / 60)
        phase += chance.uniform(0, 7) * _cloud(chance, 60, 50)
        lines = (0.5 + 0.5 * np.cos(phase * 6.28 / chance.spread(3.5, 15))) ** chance.uniform(1, 5)
        pattern = np.maximum(pattern, lines)
    return -pattern


def _weathering(chance: Chance) -> Grey:
    streaks = _cloud(chance, *chance.choice(((3, 60), (80, 4), (8, 8))))
    stains = np.tanh(chance.uniform(1, 4) * _cloud(chance, 45, 45))
    return np.asarray(chance.random() * streaks + stains + 0.3 * _cloud(chance, 2, 2))


class Surfaces:
    """Textures with no mean and unit deviation, made once and cut at random."""

    def __init__(self, count: int = 240) -> None:
        chance = Chance(1)
        makers = {
            "security": (_security_print, count),
            "weathered": (_weathering, count // 4),
            "dust": (lambda chance: np.exp(_cloud(chance, chance.uniform(1.5, 5), 1.5) / 2), 6),
            "light": (lambda chance: _cloud(chance, 130, 90), count // 12),
            "noise": (lambda chance: _cloud(chance, 1, 1), 2),
        }
        self._tiles = {
            kind: [(tile - tile.mean()) / tile.std() for tile in (make(chance) for _ in range(n))]
            for kind, (make, n) in makers.items()
        }

    def cut(self, kind: str, shape: tuple[int, ...], chance: Chance) -> Grey:
        tile, (rows, columns) = chance.choice(self._tiles[kind]), shape[:2]
        if rows > _TILE[0] or columns > _TILE[1]:
            if kind == "light":
                return np.asarray(cv2.resize(tile, (columns, rows)))
            more = (max(0, rows - _TILE[0]), max(0, columns - _TILE[1]))
            tile = cv2.copyMakeBorder(tile, 0, more[0], 0, more[1], cv2.BORDER_REFLECT)
        y, x = chance.randint(0, tile.shape[0] - rows), chance.randint(0, tile.shape[1] - columns)
        return np.asarray(tile[y : y + rows, x : x + columns], np.float32)


def captured(scene: Grey, size: float, contrast: float, surfaces: Surfaces, chance: Chance) -> Grey:
    """A float scene as a scan or photo, kept legible for writing `size` pixels high."""
    # Blur, coarse pixels and heavy grain come one at a time: together they leave nothing to read.
    trouble = chance.weighted({"blur": 5, "coarse": 0.8, "grain": 1, "sharpened": 0.7, "": 3})
    if trouble == "blur":
        scene = cv2.GaussianBlur(scene, (0, 0), max(0.3, size * chance.spread(0.01, 0.05)))
    elif trouble == "sharpened":
        scene = cv2.addWeighted(scene, 1.8, cv2.GaussianBlur(scene, (0, 0), 1.2), -0.8, 0)
    noise = surfaces.cut("noise", scene.shape, chance)
    grain = contrast * chance.spread(0.006, 0.11 if trouble == "grain" else 0.04)
    picture = cv2.addWeighted(scene, 1, noise, grain, 0, dtype=cv2.CV_8U)
    if size > 18 and trouble == "coarse":
        (rows, columns), scale = picture.shape, chance.uniform(13, size * 0.8) / size
        coarse = resized(picture, max(2, int(columns * scale)), max(2, int(rows * scale)))
        picture = cv2.resize(coarse, (columns, rows))
    if contrast > 45 and chance.happens(0.2):
        encoded = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, chance.randint(25, 80)))
        return np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_GRAYSCALE))
    return picture
