"""The bundled line reader, on pictures from the generator."""

import datetime
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import cv2
import numpy as np
import pytest
from conftest import EXAMPLES, csv_rows

import inkdigit
from inkdigit import Amount, Date, Digits, Number
from inkdigit.training.synth import displays, lines, machine, specimens
from inkdigit.training.synth.chance import Chance


@pytest.mark.parametrize("row", csv_rows(EXAMPLES / "amounts/labels.csv"), ids=lambda r: r["file"])
def test_examples(row):
    reading = inkdigit.read(EXAMPLES / "amounts" / row["file"], Amount())
    wanted = ("accepted", Decimal(row["value"])) if row["value"] else ("blank", None)
    assert (reading.status, reading.value) == wanted


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("7", Number(), 7),
        ("-12.5", Number(), Decimal("-12.5")),
        ("004815162342009876543210", Digits(length=24), "004815162342009876543210"),
        ("1948.", Digits(), "1948"),
        ("25/12/2024", Date(), datetime.date(2024, 12, 25)),
    ],
)
def test_kinds_of_field(text, field, value, reader):
    assert reader.read(specimens.field(text), field).value == value


@pytest.mark.parametrize(
    "draw",
    [
        displays.seven_segment,
        displays.dot_matrix,
        lambda text, chance: machine.printed(text, specimens.materials().fonts, chance),
    ],
)
def test_machine_made_digits(draw, reader):
    pictures = [specimens.on_paper(draw("-208.46", Chance(seed))) for seed in range(10)]
    assert sum(r.text == "-208.46" for r in reader.read_many(pictures)) >= 9


@pytest.mark.parametrize("margin", [60, 300, 1500])
@pytest.mark.parametrize("framed", [False, True])
def test_loose_crops_and_their_boxes(margin, framed, amount, reader):
    loose = np.pad(amount, margin, constant_values=int(np.median(amount)))
    if framed:
        cv2.rectangle(loose, (4, 4), (loose.shape[1] - 5, loose.shape[0] - 5), 30, 2)
    reading = reader.read(loose, Amount())
    assert reading.value == Decimal("1250.75")
    x, y, width, height = reading.box
    assert (
        abs(x + width / 2 - loose.shape[1] / 2) < 25
        and abs(y + height / 2 - loose.shape[0] / 2) < 12
    )
    starts = [character.span[0] for character in reading.characters]
    assert starts == sorted(starts) and x <= starts[0] and starts[-1] < x + width


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (40, 200), (2000, 3000)])
@pytest.mark.parametrize("level", [0, 255])
def test_plain_pictures_hold_no_value(shape, level, reader):
    reading = reader.read(np.full(shape, level, np.uint8))
    assert reading.value is None and reading.status in ("blank", "review")


def test_faint_writing_is_not_blank(amount, reader):
    assert reader.read((240 + amount // 20).astype(np.uint8), Amount()).status != "blank"


@pytest.mark.parametrize("kind", ["words", "crossed_out", "clipped", "several_lines"])
def test_what_is_not_one_whole_number_is_not_accepted(kind, reader):
    chance = Chance(77)
    pictures = [lines.draw_line(specimens.materials(), chance, kind).image for _ in range(200)]
    assert sum(r.status == "accepted" for r in reader.read_many(pictures, Amount())) <= 4


def test_stacked_lines_point_to_find(amount, reader):
    assert "use_find" in reader.read(np.vstack([amount[8:-8]] * 2), Amount()).reasons


def test_a_whole_page_is_neither_a_number_nor_blank(cheque, reader):
    assert reader.read(cheque).status == reader.read(EXAMPLES / "page.png").status == "review"


def test_threads_share_a_reader(reader):
    files = sorted((EXAMPLES / "amounts").glob("*.png")) * 8
    with ThreadPoolExecutor(8) as pool:
        shared = list(pool.map(lambda file: reader.read(file, Amount()), files))
    assert shared == list(reader.read_many(files, Amount()))


def test_reading_in_groups_changes_no_record(reader, tmp_path):
    files = [*sorted((EXAMPLES / "amounts").glob("*.png")), tmp_path / "gone.png"] * 8
    assert list(reader.read_many(files, Amount())) == [reader.read(f, Amount()) for f in files]


def test_an_iterator_is_never_read_ahead(reader, amount):
    frames = iter([amount] * 3)
    next(reader.read_many(frames))
    assert len(list(frames)) == 2
