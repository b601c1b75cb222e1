"""A field as it reaches the reader: writing, cropped, among rules and neighbours, on a surface."""

import itertools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from inkdigit.alphabet import CURRENCY_SIGNS, DIGITS, OTHER_WRITING
from inkdigit.imaging.line import Grey
from inkdigit.training.synth import displays, machine, texts
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.hand import Writer
from inkdigit.training.synth.ink import DIGIT_HEIGHT, Ink, columns_inked, joined
from inkdigit.training.synth.materials import Materials
from inkdigit.training.synth.paper import captured

KINDS = {
    "hand": 60,
    "print": 7,
    "dots": 3.5,
    "paint": 4,
    "segments": 8,
    "wheels": 0.7,
    "micr": 1.3,
    "words": 4.5,
    "blank": 3.2,
    "crossed_out": 1.6,
    "clipped": 3,
    "several_lines": 1.5,
}
PHOTOGRAPHED = ("paint", "segments", "wheels")


@dataclass
class Line:
    image: Grey
    spelling: str
    fault: str | None = None
    # The ends of the writing's centre line as x, y, x, y, and the writing's height.
    extent: tuple[float, float, float, float, float] | None = None


def writing(kind: str, materials: Materials, chance: Chance, combs: bool = True) -> Ink:
    """Ink of one of the `KINDS` that are a way of writing."""
    fonts, in_comb = materials.fonts, combs and chance.happens(0.1 if kind == "hand" else 0.22)
    if kind == "hand" and combs and chance.happens(0.05):
        return Writer(materials.glyphs, chance).number(chance.digits(chance.randint(3, 8)), True)
    if kind == "hand":
        spelling = texts.any_number(chance, by_hand=True)
        return Writer(materials.glyphs, chance).number(spelling, in_comb and "^" not in spelling)
    if kind == "print":
        ink = machine.printed(texts.any_number(chance, by_hand=False), fonts, chance, in_comb)
        return machine.as_dots(ink, chance) if chance.happens(0.14) else ink
    if kind == "dots":
        spelling = (texts.amount if chance.happens(0.4) else texts.any_number)(chance, False)
        return displays.dot_matrix(spelling, chance, in_comb)
    if kind == "paint" and chance.happens(0.3):
        return machine.sprayed(
            displays.dot_matrix(chance.digits(chance.randint(3, 8)), chance), chance
        )
    if kind == "paint":
        return machine.painted(texts.digit_string(chance)[:10].strip(), fonts, chance)
    if kind == "segments":
        return displays.seven_segment(texts.display(chance), chance)
    if kind == "wheels":
        return machine.wheels(chance.digits(chance.randint(4, 7)), fonts, chance)
    if kind == "micr":
        line = texts.micr(chance, chance.choice(("us", "us", "in", "uk", "my")))
        start = chance.randrange(len(line) - 8)
        return displays.e13b(line[start : start + chance.randint(6, 16)].strip(), chance)
    return other_writing(materials, chance)


def other_writing(materials: Materials, chance: Chance, most: int = 2) -> Ink:
    fonts, text = materials.fonts, texts.words(chance, most)
    way = chance.weighted({"pen": 4, "scribble": 2, "print": 2.5, "script": 2 * bool(fonts.hand)})
    if chance.happens(0.1):
        return machine.other_script(chance)
    if way == "pen":
        return Writer(materials.glyphs, chance).words(text)
    if way == "scribble":
        return Writer(materials.glyphs, chance).scribble()
    script = way == "script"
    return machine.printed_words(text, fonts.hand if script else fonts.printed, chance, script)


class _Crop:
    """Where a piece of writing lies in its picture, and the layers drawn so far."""

    def __init__(self, ink: Ink, kind: str, chance: Chance, room_left: float = 0) -> None:
        self.ink, self.chance = ink, chance
        loose = chance.weighted(
            {chance.uniform(1.02, 1.6): 7.4, chance.uniform(1.6, 2.4): 2.3}
            | {chance.uniform(2.4, 4): 0.35, chance.uniform(4, 7): 0.1}
        )
        if kind in (*PHOTOGRAPHED, "micr"):
            loose = 1 + (loose - 1) * 0.6
        if kind == "several_lines":
            loose = chance.uniform(2.5, 4.6)
        self.size = size = min(chance.uniform(22, 36), max(13, chance.uniform(44, 64) / loose))
        down = size / DIGIT_HEIGHT
        across = down * (chance.spread(0.85, 1.15) if kind == "hand" else chance.spread(0.7, 1.3))
        if kind == "segments" and chance.happens(0.45):
            across *= chance.uniform(1.2, 2.1)
        start, end = columns_inked(ink.cover)
        length = (end - start) * across
        slope = chance.gauss(0, 0.035) if chance.happens(0.88) else chance.gauss(0, 0.13)
        slope = math.copysign(min(abs(slope), 1.1 * size / max(1, length)), slope)
        lean = (
            -chance.uniform(-0.05, 0.22) * across / down
            if kind == "segments"
            else chance.gauss(0, 0.05)
        )
        spare = (loose - 1) * size
        inked_top, inked_rows = cv2.boundingRect(ink.cover)[1::2]
        over = max(0, ink.top - inked_top) * down * chance.uniform(0.4, 1)
        under = max(0, inked_top + inked_rows - ink.bottom) * down * chance.uniform(0.4, 1)
        rise = abs(slope) * length
        above = max(over, spare * chance.betavariate(3, 3))
        below = max(under, spare - above)
        left, right = (
            size
            * (
                chance.uniform(-0.06, 0.5)
                if chance.happens(0.72)
                else chance.uniform(0.5, 1.3) * loose
            )
            for _ in range(2)
        )
        left += room_left * size
        if kind == "hand" and ink.spelling[-1] in "-=" and chance.happens(0.25):
            right = -chance.uniform(0, 0.7) * (ink.last[1] - ink.last[0]) * across
        if kind == "clipped":
            side = chance.choice(("left", "right", "left", "right", "above", "below"))
            cut = chance.uniform(0.35, 0.7)
            if side == "left" and ink.spelling[0] in DIGITS and ink.first[1] - ink.first[0] > 14:
                left = (start - ink.first[0] - cut * (ink.first[1] - ink.first[0])) * across
            elif side == "right" and ink.spelling[-1] in DIGITS and ink.last[1] - ink.last[0] > 14:
                right = (ink.last[1] - end - cut * (ink.last[1] - ink.last[0])) * across
            elif chance.happens(0.5):
                above, slope, rise = -chance.uniform(0.3, 0.55) * size, 0, 0
            else:
                below, slope, rise = -chance.uniform(0.3, 0.55) * size, 0, 0
        self.shape = (
            max(8, round(above + size + rise + below)),
            max(8, round(left + length + right)),
        )
        self.left, self.right, self.slope = left, left + length, slope
        self.middle = above + (size + rise) / 2
        linear = np.array([[across, (lean - slope) * down], [slope * across, down]])
        centre = linear @ ((start + end) / 2, (ink.top + ink.bottom) / 2)
        self.matrix = np.column_stack([linear, (left + length / 2, self.middle) - centre])
        # Thin strokes would fall between the samples of a much smaller picture.
        cover = ink.cover if down > 0.55 else cv2.blur(ink.cover, (3, 3))
        self.cover = cv2.warpAffine(cover, self.matrix, self.shape[::-1])
        self.form = np.zeros(self.shape, np.uint8)

    def row_at(self, x: float, heights_below_middle: float = 0) -> float:
        along = x - (self.left + self.right) / 2
        return self.middle + self.slope * along + heights_below_middle * self.size

    def add(self, layer: Grey, ink: Ink, x: float, middle: float, size: float) -> None:
        scale = size / DIGIT_HEIGHT
        y = middle - scale * (ink.top + ink.bottom) / 2
        matrix = np.array([[scale, 0, x], [self.slope * scale, scale, y]])
        cover = ink.cover if scale > 0.45 else cv2.blur(ink.cover, (3, 3))
        np.maximum(layer, cv2.warpAffine(cover, matrix, self.shape[::-1]), out=layer)

    def rule(
        self, x0: float, y0: float, x1: float, y1: float, level: int, thickness: int = 1
    ) -> None:
        ends = [(int(x * 16), int(y * 16)) for x, y in ((x0, y0), (x1, y1))]
        cv2.line(self.form, ends[0], ends[1], level, thickness, cv2.LINE_AA, 4)


def _draw_ruling(crop: _Crop, chance: Chance) -> None:
    (rows, columns), size = crop.shape, crop.size
    level, thickness = chance.randint(50, 255), chance.choice((1, 1, 1, 2))
    tilt = chance.gauss(0, 0.012) * columns

    def across(y: float) -> None:
        crop.rule(0, y - tilt / 2, columns, y + tilt / 2, level, thickness)

    def upright(x: float, top: float = 0, bottom: float = rows) -> None:
        crop.rule(x, top, x - tilt / columns * rows, bottom, level, thickness)

    if crop.ink.pitch:
        pitch = crop.ink.pitch * crop.matrix[0, 0]
        origin = crop.matrix[0] @ (crop.ink.first_cell, crop.ink.top + DIGIT_HEIGHT / 2, 1)
        top = crop.middle + size * chance.choice((-3, -3, -0.8, -0.7, 0.25))
        bottom = crop.middle + size * chance.uniform(0.62, 1.1)
        level, thickness = chance.randint(30, 255), chance.choice((1, 1, 1, 2))
        if chance.happens(0.88):
            for x in np.arange(origin, columns, pitch):
                upright(x, top, bottom)
            for y in (top, bottom) if top < crop.middle else (bottom,):
                if chance.happens(0.8):
                    across(y)
        return
    style = chance.weighted({"none": 5, "under": 2.2, "box": 2.2, "rounded": 0.5, "squared": 0.45})
    if style == "under":
        y = crop.middle + size * chance.uniform(0.33, 0.85)
        across(y)
        if chance.happens(0.25):
            across(y + chance.choice((3, 4, -size * chance.uniform(1.2, 1.8))))
        if chance.happens(0.25):
            crop.form[:, np.arange(columns) % chance.randint(4, 8) < 2] = 0
    elif style == "box":
        for side in (-1, 1):
            if chance.happens(0.7):
                across(
                    crop.middle + side * chance.uniform(0.5 * size, max(0.6 * size, rows * 0.55))
                )
        # Uprights run the whole height, which is what tells them from a 1.
        if rows > 1.35 * size:
            for x, room in ((0, crop.left), (columns, crop.right - columns)):
                if abs(room) > 0.2 * size and chance.happens(0.6):
                    upright(x + room * chance.uniform(0.02, 0.75))
    elif style == "rounded":
        radius = size * chance.uniform(0.4, 1)
        top, bottom = (crop.middle + side * size * chance.uniform(0.65, 1.1) for side in (-1, 1))
        left = min(crop.left - 0.3 * size, size * chance.uniform(-0.3, 0.6))
        right = max(crop.right + 0.3 * size, columns - size * chance.uniform(-0.3, 0.6))
        centres = itertools.product(
            (right - radius, left + radius), (bottom - radius, top + radius)
        )
        arcs = [
            cv2.ellipse2Poly((int(x), int(y)), (int(radius),) * 2, 0, start, start + 90, 15)
            for start, (x, y) in sorted(zip((0, 270, 90, 180), centres, strict=True))
        ]
        cv2.polylines(crop.form, [np.concatenate(arcs)], True, level, thickness, cv2.LINE_AA)
    elif style == "squared":
        level, thickness, step = chance.randint(25, 110), 1, size * chance.uniform(0.45, 1.4)
        for y in np.arange(chance.uniform(0, step), rows, step):
            across(y)
        for x in np.arange(chance.uniform(0, step), columns, step):
            upright(x)


def _draw_neighbours(crop: _Crop, kind: str, materials: Materials, chance: Chance) -> None:
    (rows, columns), size = crop.shape, crop.size
    if kind == "several_lines":
        step = size * chance.uniform(1.15, 1.45)
        count = max(2, int((rows - size) / step) + 1)
        top, style = (rows - step * (count - 1)) / 2, chance.choice(("hand", "hand", "print"))
        crop.cover[:], crop.slope = 0, 0
        for line in range(count):
            ink = writing(style, materials, chance, combs=False) if line else crop.ink
            crop.add(crop.cover, ink, crop.left * chance.random(), top + line * step, size)
    elif kind == "segments" and columns - crop.right > 0.3 * size and chance.happens(0.6):
        unit = chance.choice(("kWh", "kWh", "kW", "kW", "V", "mV", "A", "kg", "Hz", "C", "mA"))
        ink = machine.printed_words(unit, materials.fonts.printed, chance)
        middle = crop.row_at(crop.right, chance.uniform(-0.35, 0.35))
        crop.add(
            crop.cover, ink, crop.right + 0.15 * size, middle, size * chance.uniform(0.2, 0.55)
        )
    if kind in ("hand", "print", "dots") and columns > 3 * size and chance.happens(0.03):
        # The top of a signature reaches into the field from below.
        sweep = Writer(materials.glyphs, chance).flourish()
        top = crop.middle + size * chance.uniform(-0.1, 0.6) + sweep.top * size / DIGIT_HEIGHT
        crop.add(crop.form, sweep, chance.uniform(-0.1, 0.9) * columns, top + size / 2, size)
    if kind != "several_lines" and chance.happens(0.3 if kind in PHOTOGRAPHED else 0.15):
        # What shows of the lines above and below: small print whole, or the ends of strokes.
        small = chance.happens(0.55) or kind in ("segments", "wheels")
        if small:
            ink = machine.printed_words(texts.words(chance, 3), materials.fonts.printed, chance)
        else:
            ink = crop.ink if kind == "paint" else writing("hand", materials, chance, combs=False)
        height = size * (chance.uniform(0.22, 0.4) if small else chance.uniform(0.8, 1.2))
        showing = chance.uniform(0.4, 1.2) if small else chance.uniform(0.08, 0.35)
        middle = (showing - 0.5) * height
        middle = middle if chance.happens(0.5) else rows - middle
        if abs(middle - crop.middle) > 0.5 * (size + height) + abs(crop.slope) * columns / 2:
            x = chance.uniform(-0.3, 0.7) * columns
            crop.add(crop.form if small else crop.cover, ink, x, middle, height)


def _on_surface(crop: _Crop, kind: str, materials: Materials, chance: Chance) -> Grey:
    surfaces, shape = materials.surfaces, crop.shape
    cover = crop.cover.astype(np.float32) * (1 / max(130, int(crop.cover.max()) - 25))
    np.minimum(cover, 1, out=cover)
    paper = chance.uniform(110, 250)
    contrast = paper * (
        chance.uniform(0.4, 0.95) if chance.happens(0.83) else chance.uniform(0.12, 0.4)
    )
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
    for _ in range(chance.randint(1, 6) if chance.happens(0.3 if bitonal else 0.08) else 0):
        crop.form[chance.randrange(shape[0]), chance.randrange(shape[1])] = 255
    scene -= crop.form * np.float32(min(paper, contrast * chance.spread(0.6, 1.8)) / 255)
    depth = contrast if kind in PHOTOGRAPHED else np.maximum(0, scene - (paper - contrast))
    scene -= depth * cover
    if bitonal:
        level = paper - contrast * chance.uniform(0.2, 0.36)
        return np.asarray(scene + (paper - np.median(scene[::3, ::3])) > level, np.uint8) * 255
    return captured(scene, crop.size, contrast, surfaces, chance)


def draw_line(
    materials: Materials, chance: Chance, kind: str | None = None, ink: Ink | None = None
) -> Line:
    """One field of a kind in `KINDS`, holding `ink` if that is given."""
    kind = kind or chance.weighted(KINDS)
    if ink is None:
        ink = _ink_for(kind, materials, chance)
    signed = ink.spelling[0] in CURRENCY_SIGNS
    sign = kind in ("hand", "print", "dots", "blank") and not signed and chance.happens(0.17)
    room = chance.uniform(1.0, 2.4) if sign else 0
    labelled = sign and chance.happens(0.08)
    crop = _Crop(ink, kind, chance, room + labelled * chance.uniform(0.8, 2.2))
    spelling = ink.spelling
    if kind == "blank":
        crop.cover[:], spelling = 0, ""
    if kind != "segments" or chance.happens(0.4):
        _draw_ruling(crop, chance)
    if sign:
        spelling = _draw_sign(crop, room, labelled, materials, chance) + spelling
    _draw_neighbours(crop, kind, materials, chance)
    fault = kind if kind in ("crossed_out", "clipped", "several_lines") else None
    ends = (crop.left, crop.row_at(crop.left), crop.right, crop.row_at(crop.right), crop.size)
    extent = None if kind in ("blank", "several_lines") else ends
    return Line(_on_surface(crop, kind, materials, chance), spelling, fault, extent)


def _ink_for(kind: str, materials: Materials, chance: Chance) -> Ink:
    if kind == "crossed_out":
        spelling = texts.any_number(chance, by_hand=True)
        ink = Writer(materials.glyphs, chance).crossed_out(spelling[: chance.randint(2, 9)])
        if chance.happens(0.3):
            correction = Writer(materials.glyphs, chance).number(texts.number(chance))
            return joined(ink, correction, chance.randint(5, 30), OTHER_WRITING)
        return ink
    if kind in ("clipped", "several_lines", "blank"):
        return writing(chance.choice(("hand", "hand", "hand", "print")), materials, chance)
    if kind == "words" and chance.happens(0.2):
        writer = Writer(materials.glyphs, chance)
        pair = [
            writer.number(chance.digits(chance.randint(1, 4))),
            other_writing(materials, chance, 1),
        ]
        chance.shuffle(pair)
        return joined(pair[0], pair[1], chance.randint(3, 25), pair[0].spelling + pair[1].spelling)
    return writing(kind, materials, chance)


def currency_ink(sign: str, materials: Materials, chance: Chance) -> Ink:
    if materials.fonts.signs.get(sign) == []:
        return Writer(materials.glyphs, chance).number(sign)
    return machine.printed(sign, materials.fonts, chance)


def _draw_sign(
    crop: _Crop, room: float, labelled: bool, materials: Materials, chance: Chance
) -> str:
    """A currency sign printed on the form, at its own size and height."""
    ink = currency_ink(texts.currency_sign(chance), materials, chance)
    wide = ink.cover.shape[1] / DIGIT_HEIGHT
    size = min(crop.size * chance.uniform(0.45, 1.25), crop.size * (room - 0.1) / wide)
    x = crop.left - crop.size * room + chance.uniform(0, 0.4) * (crop.size * room - size * wide)
    middle = crop.row_at(x, chance.gauss(0, 0.16))
    if chance.happens(0.1):
        middle = size * chance.uniform(0, 0.4)
    crop.form[:, : max(0, int(x + size * wide + 1))] //= 3
    if labelled:
        # The end of the label that is printed before the sign.
        label = machine.printed_words(texts.word(chance), materials.fonts.printed, chance)
        height = crop.size * chance.uniform(0.3, 0.6)
        end = x - crop.size * chance.uniform(0.3, 1)
        crop.add(
            crop.form, label, end - label.cover.shape[1] * height / DIGIT_HEIGHT, middle, height
        )
    crop.add(crop.form, ink, x, float(np.clip(middle, 0, crop.shape[0] - size / 3)), size)
    return ink.spelling
