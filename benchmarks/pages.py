"""`inkdigit cheque` and `find` beside RapidOCR's whole pipeline, on the dev sets."""

import csv
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import cv2
import harness
import peers
from harness import percent, row, table
from PIL import Image
from skimage.filters import threshold_sauvola

from inkdigit import Amount, ChequeReader, Finder
from inkdigit.alphabet import digits_of
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.load import load_page
from inkdigit.training.synth import specimens, texts
from inkdigit.training.synth.canvas import Canvas
from inkdigit.training.synth.chance import Chance
from inkdigit.training.synth.hand import Writer

# Where to write on each blank cheque: left, middle and right as shares of its sides.
BLANK_BOXES = {
    "0000.jpg": (0.765, 0.41, 0.945),
    "0001.jpg": (0.73, 0.40, 0.925),
    "0002.jpg": (0.68, 0.38, 0.94),
    "0003.jpg": (0.795, 0.36, 0.935),
    "0004.jpg": (0.69, 0.37, 0.955),
}
CHANGES = {
    "Group 4, local threshold": lambda page: Image.fromarray(page > threshold_sauvola(page, 31)),
    "Group 4, one threshold": lambda page: Image.fromarray(
        cv2.threshold(page, 0, 255, cv2.THRESH_OTSU)[1] > 0
    ),
    "turned 3°": lambda page: Image.fromarray(page).rotate(3, Image.BICUBIC, True, fillcolor=255),
    "turned 180°": lambda page: Image.fromarray(page).rotate(180),
    "100 dpi": lambda page: Image.fromarray(page).reduce(2),
}


def labels(folder):
    with (folder / "labels.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def cheque_row(name, paths, truth, repeats=1):
    run = harness.read("cheque", *paths * repeats)
    pairs = list(zip(run.records, truth, strict=False))
    right = [Decimal(d["fields"]["amount"]["value"] or -1) == Decimal(t["value"]) for d, t in pairs]
    accepted = [ok for ok, (d, _) in zip(right, pairs, strict=True) if d["status"] == "accepted"]
    serials = statistics.mean(d.get("serial") == t["serial"] for d, t in pairs)
    each = 1000 * run.cpu_seconds / len(run.records)
    row(
        name,
        percent(statistics.mean(right)),
        len(accepted),
        accepted.count(False),
        percent(serials),
        f"{each:.1f}",
    )


def cheques(data, paddle):
    folder = data / "cheques/dev"
    truth = labels(folder)
    paths = [folder / each["file"] for each in truth]
    table("57 cheques", "Amount right %", "Accepted", "Wrongly accepted", "Serial right %", "ms")
    cheque_row("as scanned", paths, truth, 4)
    with tempfile.TemporaryDirectory() as scratch:
        for name, change in CHANGES.items():
            changed = [Path(scratch, f"{path.stem}.tif") for path in paths]
            for path, target in zip(paths, changed, strict=True):
                picture = change(load_page(path))
                picture.save(target, compression="group4" if picture.mode == "1" else None)
            cheque_row(name, changed, truth, 4)
    found, seconds = paddle.pages(paths)
    amounts, serials = [], []
    for page, each in zip(found, truth, strict=True):
        values = (Amount().parse(re.sub(r"^\D+|\s", "", text)) for text, _ in page)
        amounts.append(Decimal(each["value"]) in values)
        serials.append(any(each["serial"] in text for text, _ in page))
    shares = [percent(statistics.mean(hits)) for hits in (amounts, serials)]
    row("RapidOCR, in any line", shares[0], "", "", shares[1], f"{1000 * seconds / len(paths):.0f}")


def specimens_of_other_layouts(data):
    reader, chance = ChequeReader(), Chance(11)
    table("Layout", "Unfilled", "Amount located, of 40", "Amount right", "Wrongly accepted")
    for name, (left, middle, right) in BLANK_BOXES.items():
        blank, located, exact, wrong = load_page(data / "blank-cheques" / name), 0, 0, 0
        rows, columns = blank.shape
        for _ in range(40):
            canvas, spelling = (
                Canvas(blank),
                texts.amount(chance, True, chance.choice(("us", "uk", "in"))),
            )
            ink = Writer(specimens.materials().glyphs, chance).number(spelling)
            strip = canvas.write(
                ink, left * columns, middle * rows, 0.026 * columns, (right - left) * columns, 30
            )
            amount = reader.read(canvas.scene.astype("uint8")).fields["amount"]
            located += bool(amount.box) and Strip.of_box(*amount.box).overlaps(strip)
            correct = amount.value in Amount().interpret(spelling).values
            exact, wrong = exact + correct, wrong + (amount.status == "accepted" and not correct)
        row(name, reader.read(blank).status, located, exact, wrong)
    table("Specimen", "Status", "Amount", "Date", "Routing")
    for record in harness.read("cheque", data / "x9").records:
        values = (record["fields"][name]["value"] for name in ("amount", "date"))
        row(Path(record["source"]).name, record["status"], *values, record.get("routing"))


def is_found(found, label):
    """`found` is a page's (text, centre) pairs. A label with a box joins all that lies in it."""
    if "x" not in label:
        return any(text == label["text"] for text, _ in found)
    x, y, width, height = (int(label[key]) for key in "xywh")
    inside = sorted(
        (cx, text) for text, (cx, cy) in found if x < cx < x + width and y < cy < y + height
    )
    return "".join(digits_of(text) for _, text in inside) == label["text"]


def photos(data, paddle):
    table(
        "Set",
        "Labels",
        "inkdigit %",
        "RapidOCR %",
        "Most readings in a photo",
        "inkdigit ms",
        "RapidOCR ms",
    )
    for name in ("multimeters", "paper", "slabs"):
        truth = labels(data / name / "dev")
        files = sorted({each["file"] for each in truth})
        paths, ours = [data / name / "dev" / file for file in files], defaultdict(list)
        run = harness.read("find", *paths)
        for record in filter(lambda record: record["box"], run.records):
            ours[Path(record["source"]).name].append(
                (record["text"], Strip.of_box(*record["box"])[:2])
            )
        found, seconds = paddle.pages(paths)
        theirs = dict(zip(files, found, strict=True))
        shares = (
            percent(statistics.mean(is_found(by[t["file"]], t) for t in truth))
            for by in (ours, theirs)
        )
        times = (f"{1000 * spent / len(paths):.0f}" for spent in (run.cpu_seconds, seconds))
        row(name, len(truth), *shares, max(map(len, ours.values())), *times)
    table("Enlarged to a 12-megapixel JPEG", "In a running process", "From a cold process")
    finder = Finder()
    for name in ("multimeters/dev/0000.jpg", "paper/dev/0003.jpg", "slabs/dev/0000.jpg"):
        with tempfile.NamedTemporaryFile(suffix=".jpg") as large, Image.open(data / name) as photo:
            scale = (12e6 / (photo.width * photo.height)) ** 0.5
            photo.resize([round(side * scale) for side in photo.size]).save(large.name, quality=92)
            finder.find(large.name)
            begun = time.perf_counter()
            finder.find(large.name)
            row(
                name,
                f"{time.perf_counter() - begun:.2f} s",
                f"{harness.read('find', large.name).seconds:.2f} s",
            )


if __name__ == "__main__":
    data, paddle = Path(sys.argv[1]), peers.Paddle()
    cheques(data, paddle)
    specimens_of_other_layouts(data)
    photos(data, paddle)
