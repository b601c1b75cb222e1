"""Machine-made writing from fonts: print, impact printers, paint, stencils and counter wheels."""

import cv2
import numpy as np

from inkdigit.alphabet import DIGITS, GAP, OTHER_WRITING
from inkdigit.imaging.line import Grey
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.fonts import SWASH, Font, FontShelf
from inkdigit.training.synth.ink import BASELINE, CELL_HEIGHT, DIGIT_HEIGHT, Ink, in_a_row


def _cell(symbol: str, font: Font, shelf: FontShelf, chance: Chance) -> Grey:
    if symbol == GAP:
        return np.zeros((CELL_HEIGHT, chance.randint(20, 36)), np.uint8)
    having = shelf.signs.get(symbol)
    if having and font not in having:
        font = chance.choice(having)
    return font.glyph(symbol)


def printed(
    spelling: str, shelf: FontShelf, chance: Chance, in_comb: bool = False, font: Font | None = None
) -> Ink:
    font = font or chance.choice(shelf.printed)
    cells = [_cell(symbol, font, shelf, chance) for symbol in spelling]
    if "*" in spelling and font.glyph("*").any() and chance.happens(0.6):
        star = np.roll(font.glyph("*"), chance.randint(4, 10), axis=0)
        if chance.happens(0.5):
            # A cheque printer's star is bold, and nearly as tall as a digit.
            rows = np.flatnonzero(star.any(axis=1))
            height = chance.randint(22, 38)
            top = BASELINE - (DIGIT_HEIGHT + height) // 2 + chance.randint(-4, 2)
            bold = cv2.resize(star[rows[0] : rows[-1] + 1], (chance.randint(18, 30), height))
            star = np.pad(bold, ((top, CELL_HEIGHT - top - height), (1, 1)))
        cells = [star if s == "*" else cell for s, cell in zip(spelling, cells, strict=True)]
    if "." in spelling and chance.happens(0.15):
        raised = np.roll(font.glyph("."), -chance.randint(10, 26), axis=0)
        cells = [raised if s == "." else cell for s, cell in zip(spelling, cells, strict=True)]
    gap = chance.randint(-3, 5) if chance.happens(0.8) else chance.randint(5, 18)
    ink = in_a_row(cells, spelling, gap, chance.randint(42, 90) if in_comb else 0)
    if chance.happens(0.25):
        change = cv2.dilate if chance.happens(0.8) else cv2.erode
        ink.cover = change(ink.cover, np.ones((2, 2 if change is cv2.erode else 3), np.uint8))
    return ink


def printed_words(text: str, fonts: list[Font], chance: Chance, joined_up: bool = False) -> Ink:
    font = chance.choice(fonts)
    return in_a_row([font.text(text) if joined_up else font.word(text)], text, 0)


def in_script(text: str, fonts: list[Font], chance: Chance) -> Ink:
    """A handwriting font, bent and leant until no two letters are alike."""
    font, spacing, slant = chance.choice(fonts), chance.uniform(0.92, 1.1), chance.gauss(0, 0.17)
    letters = [font.letter(letter) for letter in text]
    steps = [
        max(advance, 14) * chance.uniform(1.2, 2.4) if letter == GAP else advance * spacing
        for letter, (_, advance) in zip(text, letters, strict=True)
    ]
    lefts = np.cumsum([0, *steps]).astype(int)
    cover = np.zeros((len(letters[0][0]), lefts[-1] + 4 * SWASH), np.uint8)
    for left, (picture, _) in zip(lefts, letters, strict=False):
        place = cover[:, left : left + picture.shape[1]]
        np.maximum(place, picture[:, : place.shape[1]], out=place)
    y, x = np.indices(cover.shape, np.float32)
    coarse = chance.arrays.standard_normal((7, cover.shape[1] // 18 + 2, 2), np.float32)
    bend = cv2.resize(coarse * chance.uniform(0.8, 2.6), cover.shape[::-1])
    across = x + bend[..., 0] + slant * (y - SWASH - BASELINE + DIGIT_HEIGHT / 3)
    cover = cv2.remap(cover, across, y + bend[..., 1], cv2.INTER_LINEAR)
    # Some of these fonts are hairlines, which no pen draws.
    thin = cv2.erode(cover, np.ones((3, 3), np.uint8)).sum() < 0.1 * cover.sum()
    if thin or chance.happens(0.15):
        cover = cv2.dilate(cover, np.ones((2, 2), np.uint8))
    return Ink(cover, text, BASELINE + SWASH - DIGIT_HEIGHT, BASELINE + SWASH)


def as_dots(ink: Ink, chance: Chance) -> Ink:
    """The same writing from an impact or ink-jet head."""
    step = chance.choice((3, 4, 4, 5))
    rows, columns = ink.cover.shape
    coarse = cv2.resize(
        ink.cover, (columns // step + 1, rows // step), interpolation=cv2.INTER_AREA
    )
    dots = np.zeros((rows + step, columns + step), np.uint8)
    lit = (coarse > 0.38 * coarse.max()) & (chance.arrays.random(coarse.shape) > 0.03)
    dots[1::step, 1::step][: lit.shape[0], : lit.shape[1]] = lit * 255
    ink.cover = cv2.dilate(dots, np.ones((step - 1, step - chance.randint(0, 1)), np.uint8))
    return ink


def painted(spelling: str, shelf: FontShelf, chance: Chance) -> Ink:
    font = chance.choice(shelf.stencil if shelf.stencil and chance.happens(0.2) else shelf.printed)
    cells = [_cell(symbol, font, shelf, chance).copy() for symbol in spelling]
    if font not in shelf.stencil and chance.happens(0.45):
        bridge, across = chance.randint(2, 5), chance.happens(0.35)
        for symbol, cell in zip(spelling, cells, strict=True):
            if symbol in DIGITS and across:
                row = BASELINE - DIGIT_HEIGHT // 2 + chance.randint(-8, 6)
                cell[row : row + bridge] = 0
            elif symbol in "0235689":
                middle = (cell.shape[1] - bridge) // 2
                cell[:, middle : middle + bridge] = 0
    ink = in_a_row(cells, spelling, chance.randint(-1, 10))
    if chance.happens(0.12):
        return as_dots(ink, chance)
    return sprayed(ink, chance) if chance.happens(0.4) else ink


def wheels(digits: str, shelf: FontShelf, chance: Chance) -> Ink:
    """A mechanical counter, with the neighbours on each wheel showing."""
    font, cells = chance.choice(shelf.printed), []
    spacing = DIGIT_HEIGHT + chance.randint(7, 16)
    for index, digit in enumerate(digits):
        turned = int(chance.uniform(-0.4, 0.4) * spacing * (1 if index == len(digits) - 1 else 0.3))
        drum = np.zeros((3 * CELL_HEIGHT + 2 * spacing, 44), np.uint8)
        for place in (-1, 0, 1):
            glyph = font.glyph(str((int(digit) + place) % 10))[:, :44]
            top, left = CELL_HEIGHT + place * spacing + turned + spacing, (44 - glyph.shape[1]) // 2
            drum[top : top + CELL_HEIGHT, left : left + glyph.shape[1]] |= glyph
        cell = drum[CELL_HEIGHT + spacing :][:CELL_HEIGHT]
        cell[:5] = cell[-5:] = 0
        cells.append(cell)
    return in_a_row(cells, digits, 0, chance.randint(44, 58))


def other_script(chance: Chance) -> Ink:
    """Square characters of several strokes each: no script in particular, and no number."""
    count, thickness = chance.randint(1, 5), chance.randint(2, 4)
    cover = np.zeros((CELL_HEIGHT, 46 * count), np.uint8)
    for left in range(0, 46 * count, 46):
        for _ in range(chance.randint(4, 10)):
            x, y = left + chance.randint(3, 34), chance.randint(12, 46)
            dx, dy = chance.choice(((30, 0), (16, 0), (0, 30), (0, 16), (-12, 16), (12, 14)))
            end = (min(max(x + dx, left + 2), left + 42), min(y + dy, 56))
            if chance.happens(0.12):
                cv2.rectangle(
                    cover, (left + chance.randint(3, 20), y), (left + 40, 54), 255, thickness
                )
            cv2.line(cover, (x, y), end, 255, thickness, cv2.LINE_AA)
    return in_a_row([cover], OTHER_WRITING, 0)


def sprayed(ink: Ink, chance: Chance) -> Ink:
    """Paint that has spread until the counters nearly close."""
    blurred = cv2.GaussianBlur(ink.cover, (0, 0), chance.uniform(1.5, 3.2))
    ink.cover = cv2.convertScaleAbs(blurred, alpha=chance.uniform(1.1, 2.6))
    return ink
