"""Tidy pictures with chosen contents, for examples and tests. They need no data folder."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from inkdigit.alphabet import ON_US, TRANSIT, as_spelling
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey
from inkdigit.training.synth import displays, machine, texts
from inkdigit.training.synth.canvas import Canvas, aspect_of
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.glyphs import GlyphBank
from inkdigit.training.synth.hand import Writer
from inkdigit.training.synth.ink import Ink
from inkdigit.training.synth.materials import load_materials

_PAPER, _PEN, _PRINT = 245, 40, 20
materials = cache(load_materials)


def tidy_writer(seed: int) -> Writer:
    # The first shape of each symbol is its schoolbook form.
    schoolbook = {symbol: glyphs[:40] for symbol, glyphs in materials().glyphs.drawn.items()}
    writer = Writer(GlyphBank(schoolbook), Chance(seed))
    writer.slant, writer.stretch, writer.gap, writer.unevenness = 0.15, 1.05, 0.3, 0.04
    writer.zero_size, writer.joins, writer.joins_zeros, writer.pen = 0.95, 0, False, 4
    writer.haste, writer.one_size, writer.one_lean, writer.overhang = 0, 1, 0, 0
    writer.crowds_points = False
    return writer


def _label(text: str) -> Ink:
    return machine.printed_words(text, materials().fonts.printed, Chance(0), joined_up=True)


def _picture(canvas: Canvas) -> Grey:
    return np.clip(canvas.scene, 0, 255).astype(np.uint8)


def _sheet(width: int, height: int) -> Canvas:
    canvas = Canvas(np.full((height, width), _PAPER))
    canvas.boldness = 1.2
    return canvas


def _security_paper(width: int, seed: int) -> Canvas:
    canvas = _sheet(width, 80)
    canvas.scene += 4 * materials().surfaces.cut("security", (80, width), Chance(seed)) - 15
    return canvas


def on_paper(ink: Ink, seed: int = 0) -> Grey:
    """A crop of the writing on security paper."""
    canvas = _security_paper(round(aspect_of(ink) * 40) + 50, seed)
    canvas.write(ink, 25, 40, 40, 4000, _PEN)
    return _picture(canvas)


def field(spelling: str, seed: int = 0, crossed_out: bool = False) -> Grey:
    if not spelling:
        return _picture(_security_paper(260, seed))
    writer, spelling = tidy_writer(seed), as_spelling(spelling)
    return on_paper(writer.crossed_out(spelling) if crossed_out else writer.number(spelling), seed)


def notes(lines: Sequence[Sequence[str]], seed: int = 0) -> Grey:
    """A ruled page with a word and some numbers on each line."""
    canvas, writer = _sheet(900, 140 + 130 * len(lines)), tidy_writer(seed)
    for row, numbers in enumerate(lines):
        y, x = 130 + 130 * row, 260.0
        canvas.line([(0, y + 32), (900, y + 32)], 190, 2)
        canvas.write(_label(("Weight", "Card", "Marks")[row % 3]), 40, y, 32, 170, _PRINT)
        for number in numbers:
            x += canvas.write(writer.number(number), x, y, 44, 560, _PEN).length + 130
    return _picture(canvas)


def cheque(amount: str, routing: str = "123456780", seed: int = 0) -> Grey:
    """A US personal cheque at 200 dpi. An empty `amount` leaves it unfilled."""
    canvas, writer = _sheet(1200, 550), tidy_writer(seed)
    canvas.scene += 2 * materials().surfaces.cut("security", (550, 1200), Chance(seed)) - 12
    for text, x, y, size in (
        ("SPECIMEN", 50, 55, 26),
        ("Not a real cheque", 50, 95, 16),
        ("Date", 680, 135, 16),
        ("Pay to the order of", 50, 235, 16),
        ("Dollars", 1060, 315, 16),
        ("Memo", 50, 425, 16),
        ("$", 895, 222, 28),
    ):
        canvas.write(_label(text), x, y, size, 400, _PRINT)
    for left, right, y in (
        (740, 1020, 148),
        (260, 870, 248),
        (50, 1050, 328),
        (120, 520, 438),
        (700, 1150, 438),
    ):
        canvas.line([(left, y), (right, y)], _PRINT, 2)
    canvas.frame(Strip.of_box(925, 190, 235, 64), _PRINT, 2)
    line = f"{TRANSIT}{routing}{TRANSIT} 0047201596{ON_US} 1042"
    canvas.write(displays.e13b(line, Chance(0)), 60, 500, 23, 1000, 10)
    if amount:
        canvas.write(writer.number(amount.lstrip("$")), 942, 221, 34, 205, _PEN)
        canvas.write(writer.number("3/14/2026"), 760, 122, 32, 250, _PEN)
        for x, y, room in ((300, 220, 380), (90, 300, 600), (780, 405, 300)):
            canvas.write(writer.scribble(), x, y, 38, room, _PEN)
    return _picture(canvas)


def form(written: Mapping[str, Any], title: str = "Delivery note", seed: int = 0) -> Grey:
    """The form of examples/form, with `account`, `total`, `paid` and six of `weight`."""
    canvas, writer = _sheet(780, 760), tidy_writer(seed)
    canvas.write(_label(title), 60, 70, 34, 600, _PRINT)
    canvas.write(_label("Write one number in each box and sign below"), 60, 120, 14, 660, _PRINT)
    canvas.write(_label("Weights in kilograms"), 60, 470, 18, 600, _PRINT)
    canvas.write(_label("Keep this copy with the goods"), 60, 710, 14, 660, _PRINT)
    boxes = []
    for name, box in (
        ("account", (300, 160, 420, 70)),
        ("total", (300, 260, 420, 70)),
        ("paid", (300, 365, 44, 44)),
    ):
        canvas.write(_label(name.title()), 60, box[1] + box[3] / 2, 20, 220, _PRINT)
        boxes.append((Strip.of_box(*box), written.get(name, "")))
    for index, text in enumerate(written.get("weight", [""] * 6)):
        boxes.append((Strip.of_box(60 + index % 3 * 220, 500 + index // 3 * 80, 220, 80), text))
    for strip, text in boxes:
        canvas.frame(strip, _PRINT, 2)
        if text:
            ink = writer.number(text)
            canvas.stamp(
                ink, Strip(strip.x, strip.y - 6 * (text == "x"), aspect_of(ink) * 38, 38), _PEN
            )
    return _picture(canvas)


@cache
def malaysian_cheque() -> Grey:
    """Unfilled, with its amount box just outside the region that the 114-class study reads."""
    canvas = _sheet(1400, 700)
    for text, x, y, size in (
        ("SPECIMEN BANK", 60, 60, 26),
        ("Tarikh", 900, 80, 16),
        ("Bayar / Pay", 60, 200, 16),
        ("Ringgit Malaysia", 60, 290, 16),
    ):
        canvas.write(_label(text), x, y, size, 400, _PRINT)
    for left, right, y in ((210, 1330, 215), (260, 800, 305), (60, 800, 380), (900, 1330, 560)):
        canvas.line([(left, y), (right, y)], _PRINT, 2)
    for cell in range(6):
        canvas.frame(Strip.of_box(1000 + 50 * cell, 55, 50, 50), _PRINT, 2)
    canvas.frame(Strip.of_box(832, 275, 440, 122), _PRINT, 2)
    canvas.write(displays.e13b(texts.micr(Chance(0), "my"), Chance(0)), 150, 640, 24, 1100, 10)
    return _picture(canvas)
