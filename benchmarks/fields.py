"""`inkdigit read` beside PP-OCRv6 and Tesseract, on the dev sets."""

import statistics
import sys
from pathlib import Path

import harness
import peers
from harness import percent, row, table
from sets import SETS

from inkdigit import Amount, Digits, Number, Reader
from inkdigit.alphabet import DIGITS, digits_of
from inkdigit.evaluation.labels import Label
from inkdigit.evaluation.metrics import measure
from inkdigit.evaluation.scoring import Trial
from inkdigit.imaging.load import load_page
from inkdigit.models.file import BUNDLED
from inkdigit.training.synth import lines, specimens
from inkdigit.training.synth.chance import Chance

PEER_ALPHABETS = {"digits": DIGITS, "number": DIGITS + ".,-", "amount": DIGITS + ".,-/=*#$"}
TIMED_FILES = 8_000


def accuracy_and_speed(data):
    paddle, safety, totals, memory = peers.Paddle(), [], [0, 0, 0], 0
    table(
        "Set",
        "Source trained on",
        "Files",
        "inkdigit %",
        "PP-OCRv6 %",
        "Tesseract %",
        "inkdigit ms",
        "PP-OCRv6 ms",
        "Tesseract ms",
        "Times PP-OCRv6",
    )
    for name, each in SETS.items():
        examples, repeats = each.examples(data), 1 + TIMED_FILES // len(each.examples(data))
        run = harness.read("read", *[data / name / "dev"] * repeats, *each.options)
        figures = [measure(each.trials(examples, run.records))]
        seconds, memory = [run.cpu_seconds / repeats], max(memory, run.megabytes)
        for peer in (paddle.fields, peers.tesseract):
            # They have no MICR signs, so there they are judged by their digits alone.
            kind = "digits" if each.kind == "micr" else each.kind
            field = Digits() if each.kind == "micr" else each.field
            readings, spent = peer([e.path for e in examples], PEER_ALPHABETS[kind], field)
            labels = [
                Label("digits", digits_of(e.label.text)) if each.kind == "micr" else e.label
                for e in examples
            ]
            figures.append(measure([Trial(*pair) for pair in zip(labels, readings, strict=True)]))
            seconds.append(spent)
        times = [f"{1000 * spent / len(examples):.2f}" for spent in seconds]
        row(
            name,
            each.trained_on,
            len(examples),
            *(percent(f.accuracy.value) for f in figures),
            *times,
            f"{seconds[1] / seconds[0]:.1f}",
        )
        totals = [total + spent for total, spent in zip(totals, seconds, strict=True)]
        safety.append((name, figures[0]))
    count = sum(figures.samples for _, figures in safety)
    row(
        "all",
        "",
        count,
        "",
        "",
        "",
        *(f"{1000 * total / count:.2f}" for total in totals),
        f"{totals[1] / totals[0]:.1f}",
    )
    table(
        "Set",
        "Source trained on",
        "Skip review %",
        "Wrong among those",
        "Read at 1% error %",
        "Calibration error %",
    )
    for name, figures in safety:
        skipped = round(figures.skip_review.value * figures.samples)
        share = figures.wrong_among_skipped.value
        wrong = f"{round(share * skipped)} of {skipped} ({percent(share)}%)"
        row(
            name,
            SETS[name].trained_on,
            percent(figures.skip_review.value),
            wrong,
            percent(figures.read_rate["0.01"].value),
            percent(figures.calibration_error),
        )
    return memory


def without_a_number(data):
    crops, chance = {}, Chance(2027)
    # Where the payee, the sum in words and the signature stand on these cheques.
    places = {
        "payee": (0.2, 0.19, 0.6, 0.31),
        "words": (0.2, 0.3, 0.62, 0.42),
        "signature": (0.76, 0.55, 0.95, 0.8),
    }
    cheques = [load_page(path) for path in sorted((data / "cheques/dev").glob("*.jpg"))]
    for name, (left, top, right, bottom) in places.items():
        crops[f"real cheques: {name}"] = [
            page[
                int(top * len(page)) : int(bottom * len(page)),
                int(left * page.shape[1]) : int(right * page.shape[1]),
            ]
            for page in cheques
        ]
    for kind in ("words", "blank", "crossed_out", "clipped", "several_lines"):
        crops[f"generated: {kind}"] = [
            lines.draw_line(specimens.materials(), chance, kind).image for _ in range(1000)
        ]
    table(
        "Crops without one whole number", "Count", "Accepted as a number", "Accepted as an amount"
    )
    reader = Reader()
    for name, pictures in crops.items():
        accepted = (
            sum(r.status == "accepted" for r in reader.read_many(pictures, f))
            for f in (Number(), Amount())
        )
        row(name, len(pictures), *accepted)


def main(data):
    memory = accuracy_and_speed(data)
    without_a_number(data)
    cold = [harness.read("read", data / "amounts/dev/0001.png").seconds for _ in range(9)]
    size = sum(path.stat().st_size for path in BUNDLED.glob("*.inkmodel")) / 1e6
    table("One image from a cold process", "Peak memory", "Bundled models")
    row(f"{statistics.median(cold):.2f} s", f"{memory:.0f} MB", f"{size:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
