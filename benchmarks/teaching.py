"""What `train` gains from a user's labels, and whether `calibrate`'s bound holds.

The weights made here learn from a set that shipped weights may not, and are thrown away.
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

import harness
from harness import percent, row, table
from sets import SETS

from inkdigit import Reader, UsageError
from inkdigit.evaluation.calibrate import calibrated, passing
from inkdigit.evaluation.metrics import measure
from inkdigit.evaluation.trials import field_trials

AMOUNTS = SETS["amounts"]
SPLITS = 300


def scores(data, *model):
    cells = []
    for name in ("amounts", "cents", "cells", "wagons"):
        each = SETS[name]
        records = harness.read("read", data / name / "dev", *each.options, *model).records
        figures = measure(each.trials(each.examples(data), records))
        cells.append(percent(figures.accuracy.value))
        if each is AMOUNTS:
            cells.append(percent(figures.read_rate["0.01"].value))
    return cells


def training(data):
    examples = AMOUNTS.examples(data, "train")
    random.Random(0).shuffle(examples)
    table("Labels", "Minutes", "amounts %", "Read at 1% error %", "cents %", "cells %", "wagons %")
    row(0, "", *scores(data))
    for count in (100, 500, len(examples)):
        with tempfile.TemporaryDirectory() as folder:
            labels, model = Path(folder, "labels.csv"), Path(folder, "own.inkmodel")
            with labels.open("w", newline="") as file:
                csv.writer(file).writerows(
                    [("file", "text")] + [(e.path, e.label.text) for e in examples[:count]]
                )
            run = harness.command(
                "train", labels, "--out", model, "--labels", "digits", *AMOUNTS.options
            )
            row(count, f"{run.seconds / 60:.1f}", *scores(data, "--model", model))


def bound(data):
    """Samples are drawn with replacement, so the error on the whole set is the true one."""
    reader, chance = Reader(), random.Random(0)
    trials = list(field_trials(reader, AMOUNTS.field, AMOUNTS.examples(data, "train")))
    table(
        "Sample", "Max error %", f"Bounds given, of {SPLITS}", "Bounds broken", "Mean read rate %"
    )
    for size, rate in ((500, 0.01), (1000, 0.01), (2000, 0.01), (1000, 0.02), (1000, 0.05)):
        broken, read = 0, []
        for _ in range(SPLITS):
            try:
                fitted = calibrated(
                    chance.choices(trials, k=size), reader.recogniser.calibration, rate
                )
            except UsageError:
                continue
            passed = [trial.right for trial in passing(trials, fitted, rate)]
            broken += passed.count(False) > rate * len(passed)
            read.append(len(passed) / len(trials))
        row(
            size,
            f"{rate * 100:g}",
            len(read),
            broken,
            percent(sum(read) / len(read)) if read else "",
        )


if __name__ == "__main__":
    for part in sys.argv[2:] or ("training", "bound"):
        {"training": training, "bound": bound}[part](Path(sys.argv[1]))
