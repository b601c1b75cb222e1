"""What skips review on pages, and how much of that is wrong.

A fragment of a number is wrong, and so is `blank` over writing. A second argument names a model.
"""

import csv
import sys
from pathlib import Path

import cv2
import numpy as np
from harness import percent, row, table
from sets import SETS

from inkdigit import ChequeReader, Finder, FormReader, Number, Reader, Reading
from inkdigit.evaluation.labels import Label
from inkdigit.evaluation.metrics import measure
from inkdigit.evaluation.scoring import Trial
from inkdigit.imaging.line import scaled
from inkdigit.imaging.load import load_page
from inkdigit.training.real_sets import examples_in

LAYOUT = Path(__file__).parent.parent / "examples/form/layout.toml"
MOST_CROPS, MARGIN = 300, 120


def report(command, name, trained_on, labels):
    """`labels` holds, for each labelled number, the trials of all the records that stand for it."""
    trials = [trial for each in labels for trial in each]
    unreviewed = [trial for trial in trials if trial.skips_review]
    wrong = sum(not trial.right for trial in unreviewed)
    whole = sum(any(t.right and t.skips_review for t in each) for each in labels)
    missed = sum(all(t.reading.status == "blank" for t in each) for each in labels)
    row(
        command,
        name,
        trained_on,
        len(labels),
        percent(whole / len(labels)),
        f"{wrong} of {len(unreviewed)} ({percent(wrong / max(1, len(unreviewed)))}%)",
        percent(missed / len(labels)),
        percent(measure(trials).calibration_error),
    )


def crops(data, name):
    examples = SETS[name].examples(data)
    spread = examples[:: -(-len(examples) // MOST_CROPS)]
    return [(example.label, load_page(example.path)) for example in spread]


def padded_crops(data, reader):
    amount = SETS["amounts"].field
    for name, field in (("amounts", Number()), ("amounts", amount), ("cents", amount)):
        finder = Finder(reader, field)
        pages = (
            (label, np.pad(crop, MARGIN, constant_values=int(np.median(crop))))
            for label, crop in crops(data, name)
        )
        labels = [[Trial(label, each) for each in finder.find(page)] for label, page in pages]
        report("find", f"{name}, padded, as {type(field).__name__.lower()}s", "no", labels)


def photos(data, reader):
    for name in ("paper", "slabs"):
        folder, finder, labels = data / name / "dev", Finder(reader), []
        with (folder / "labels.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        found = {file: finder.find(folder / file) for file in {each["file"] for each in rows}}
        for each in rows:
            x, y, width, height = (int(each[key]) for key in "xywh")
            inside = [
                reading
                for reading in found[each["file"]]
                if (box := reading.box)
                and x < box.x + box.width / 2 < x + width
                and y < box.y + box.height / 2 < y + height
            ]
            label = Label("digits", each["text"])
            labels.append([Trial(label, r) for r in inside or [Reading(status="blank")]])
        report("find", name, "no", labels)


def written_in(page, place, crop):
    """The crop's ink and grain, on the form's paper."""
    strip = place.strip
    crop = scaled(crop, 0.86 * min(strip.height / len(crop), strip.length / crop.shape[1]))
    top, left = round(strip.y - len(crop) / 2), round(strip.x - crop.shape[1] / 2)
    under = page[top : top + len(crop), left : left + crop.shape[1]]
    under[:] = cv2.multiply(under, crop, scale=1 / max(1, np.percentile(crop, 70)))


def forms(data, reader):
    forms = FormReader(LAYOUT, reader)
    for name, prefix in (("cents", "total"), ("cells", "weight")):
        places = [place for place in forms.layout.places if place.name.startswith(prefix)]
        waiting, labels = crops(data, name)[: 100 * len(places)], []
        for start in range(0, len(waiting), len(places)):
            page, filled = forms.layout.references[0].copy(), waiting[start : start + len(places)]
            for place, (_, crop) in zip(places, filled, strict=False):
                written_in(page, place, crop)
            [form] = forms.read_all(page)
            for place, (label, _) in zip(places, filled, strict=False):
                labels.append([Trial(label, form.fields.get(place.name, Reading()))])
        report("form", f"{name}, in boxes", SETS[name].trained_on, labels)


def torn(page):
    """Down through the right end of the amount, on a scanner's black."""
    rows, columns = np.indices(page.shape)
    return np.where(columns > 0.85 * page.shape[1] + (rows - 0.4 * len(page)) / 10, 15, page)


def cheques(data, reader):
    cheques = ChequeReader(reader)
    for title, name, change in (
        ("cheques", "cheques", np.asarray),
        ("cheques, torn", "cheques", torn),
        ("cheques-us", "cheques-us", np.asarray),
    ):
        labels = [
            [Trial(each.label, cheques.read(change(load_page(each.path))).fields["amount"])]
            for each in examples_in(data / name / "dev", "value")
        ]
        report("cheque", title, "no", labels)


if __name__ == "__main__":
    data, reader = Path(sys.argv[1]), Reader(sys.argv[2:])
    cv2.setNumThreads(0)
    table(
        "Command",
        "Pages",
        "Source trained on",
        "Numbers",
        "Accepted whole %",
        "Wrong among unreviewed",
        "Blank or unreported %",
        "Calibration error %",
    )
    for part in (padded_crops, photos, forms, cheques):
        part(data, reader)
