"""Carries out a reading command's job, with its progress and its closing count."""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from inkdigit.cli.console import progress_bar, say
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.records import STATUSES

if TYPE_CHECKING:
    from inkdigit.batch.formats import FormatName
    from inkdigit.batch.jobs import Job
    from inkdigit.batch.listing import Listing
    from inkdigit.batch.rows import Tally
    from inkdigit.evaluation.labels import ExpectedAmounts

_CLOSED_PIPE = 141


class Output(NamedTuple):
    format: "FormatName | None"
    out: Path | None
    resume: bool
    overwrite: bool

    def format_name(self) -> "FormatName":
        from inkdigit.batch.formats import BY_SUFFIX

        out = self.out
        name = self.format or ("table" if out is None else BY_SUFFIX.get(out.suffix.lower()))
        if name is None:
            raise UsageError(
                f"cannot tell the format of {out}: end it in .jsonl, .csv or .txt, or add --format"
            )
        if self.resume and (out is None or name == "table" or self.overwrite):
            raise UsageError("--resume needs --out with a .jsonl or .csv file, and no --overwrite")
        return name


def carry_out(
    job: "Job",
    paths: list[str],
    output: Output,
    workers: int | str | None,
    expected: "ExpectedAmounts | None" = None,
) -> None:
    """`workers` is a count of processes or a cluster's address."""
    from inkdigit.batch import formats, jobs, listing, pools, results, run

    pools.tune_process()
    name, out, task, started = output.format_name(), output.out, job.task, jobs.StartedJob(job)
    own = frozenset(
        map(os.path.realpath, (results.own_files(out) if out else []) + job.picture_folders)
    )
    files = listing.Listing(paths, task.takes_cash_letters, own, stamped=out is not None)
    if not (count := sum(1 for _ in files)) and not (output.resume and out and out.is_file()):
        raise UsageError(f"no images in {', '.join(paths)}.{_passed_over(files)}")
    if started.reader.threshold(task.field) > 1:
        say(
            f"This model's calibration cannot vouch for an error rate of {job.max_error}, "
            "so all goes to review."
        )
    if job.picture_folders and isinstance(workers, str):
        raise UsageError(
            "--annotate and --save-views would leave pictures on the cluster's machines"
        )
    for folder in job.picture_folders:
        folder.mkdir(parents=True, exist_ok=True)
    form = formats.Format(name, tuple(started.task.fields), task.details)
    try:
        with progress_bar("Reading", out is not None or not sys.stdout.isatty()) as update:
            begun = time.monotonic()

            def progress(taken: int, made: int) -> None:
                rate = made / (time.monotonic() - begun)
                update(taken / max(1, count), f"{made} records, {rate:.0f} a second")

            reading = run.Run(started, form, workers or pools.usable_cores(), progress, expected)
            if out is None:
                reading.to_stream(files, sys.stdout.buffer)
            else:
                settings = started.settings() | {"expected": expected and expected.digest}
                file = results.ResultsFile(out, form, settings)
                reading.to_file(files, file, output.resume, output.overwrite)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(_CLOSED_PIPE) from None
    except OSError as error:
        hint = "; mend that and run again with --resume" if out else ""
        raise InkdigitError(f"stopped: {error}{hint}") from error
    say(_summary(reading.tally, totalled=bool(task.details)) + _passed_over(files))
    if reading.tally.statuses["error"]:
        raise typer.Exit(1)


def _summary(tally: "Tally", totalled: bool) -> str:
    total = tally.statuses.total()
    counts = ", ".join(
        f"{tally.statuses[status]} {status}" for status in STATUSES if tally.statuses[status]
    )
    summary = f"{total} record{'' if total == 1 else 's'}: {counts or 'none'}."
    return summary + f" Accepted amounts total {tally.accepted_total:.2f}." * totalled


def _passed_over(files: "Listing") -> str:
    from inkdigit.batch.formats import printable

    count, names = files.passed_over, ", ".join(map(printable, files.some_passed_over))
    more = ", ..." if count > len(files.some_passed_over) else "."
    return f" Passed over {count} file{'s' * (count > 1)}: {names}{more}" if count else ""
