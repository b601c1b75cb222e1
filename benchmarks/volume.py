"""Long runs: cores, memory, linearity and Dask. Inputs are links to the dev images."""

import itertools
import sys
import tempfile
from pathlib import Path

import harness
from distributed import LocalCluster
from harness import row, table
from PIL import Image


def linked(folder, files, count):
    folder.mkdir()
    for index, file in zip(range(count), itertools.cycle(files)):
        (folder / f"{index}{file.suffix}").symlink_to(file)
    return folder


def report(name, run):
    count = run.output.count("\n")
    row(name, count, f"{run.seconds:.1f}", f"{count / run.seconds:.0f}", f"{run.megabytes:.0f}")


def main(data, scratch, cheque_count):
    crops = [
        file
        for name in ("amounts", "cells")
        for file in sorted((data / name / "dev").glob("*.??g"))
    ]
    crops = crops[::2] + crops[1::2]
    fields = {count: linked(scratch / str(count), crops, count) for count in (10_000, 100_000)}
    scans = sorted((data / "cheques/dev").glob("*.jpg"))
    few, many, day = (
        linked(scratch / f"cheques{index}", scans, count)
        for index, count in enumerate((2000, 6000, cheque_count))
    )
    table("Run", "Records", "Seconds", "A second", "Largest process, MB")
    for count, workers in ((10_000, 1), (10_000, 2), (100_000, 2)):
        report(
            f"read, {workers} workers",
            harness.read("read", fields[count], "--field", "amount", workers=workers),
        )
    for cheques, workers in ((few, 1), (many, 2), (day, 2)):
        report(f"cheque, {workers} workers", harness.read("cheque", cheques, workers=workers))
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        report(
            "cheque, 2 Dask workers",
            harness.read("cheque", many, "--cluster", cluster.scheduler_address),
        )
    with Image.open(data / "cheques/dev/0000.jpg") as cheque:
        page = cheque.convert("L").point(lambda level: 255 * (level > 140)).convert("1")
    for name, options in (
        ("pages.tif", {"compression": "group4"}),
        ("pages.pdf", {"resolution": 200}),
    ):
        page.save(scratch / name, save_all=True, append_images=[page] * 999, **options)
        report(
            f"cheque, one {name[-3:].upper()}, 2 workers",
            harness.read("cheque", scratch / name, workers=2),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder), int(sys.argv[2]) if sys.argv[2:] else 50_000)
