"""The commands that read: `read`, `find`, `cheque` and `form`."""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkdigit.cli import options as o
from inkdigit.cli.console import progress_bar, say
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.reading import STATUSES

if TYPE_CHECKING:
    from inkdigit.batch.formats import FormatName
    from inkdigit.batch.jobs import Command
    from inkdigit.batch.listing import Listing
    from inkdigit.batch.rows import Tally
    from inkdigit.fields import Field

_CLOSED_PIPE = 141


def field_from(given: dict[str, Any], kind: str = "number") -> "Field":
    from inkdigit.fields import make_field

    names = ("locale", "length", "decimals", "range", "check", "alphabet")
    return make_field(given.get("field", kind), **{name: given.get(name) for name in names})


def _fields_command(command: "Command", summary: str) -> Any:
    def run(
        paths: o.Paths,
        field: o.Kind = "number",
        locale: o.Locale = None,
        length: o.Length = None,
        decimals: o.Decimals = None,
        range: o.Range = None,
        check: o.Check = None,
        alphabet: o.Alphabet = None,
        any_angle: o.AnyAngle = False,
        max_error: o.MaxError = 0.01,
        model: o.Models = None,
        workers: o.Workers = None,
        cluster: o.Cluster = None,
        format: o.Format = None,
        out: o.Out = None,
        resume: o.Resume = False,
        overwrite: o.Overwrite = False,
        annotate: o.Annotate = None,
    ) -> None:
        _run(command, locals())

    run.__name__, run.__doc__ = command, summary
    return run


read = _fields_command("read", "Read images that each hold one field.")
find = _fields_command(
    "find", "Find and read every number in photos or pages. The field options filter them."
)


def cheque(
    paths: o.Paths,
    expected: Annotated[
        Path | None, typer.Option(help="A CSV of file and value. A mismatch goes to review.")
    ] = None,
    review_above: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="Larger sums always go to review.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(help="date or micr: that field must be accepted too.")
    ] = None,
    layout: Annotated[
        Path | None, typer.Option(help="A layout that says where the fields lie.")
    ] = None,
    locale: o.Locale = None,
    decimals: o.Decimals = None,
    range: o.Range = None,
    max_error: o.MaxError = 0.01,
    model: o.Models = None,
    workers: o.Workers = None,
    cluster: o.Cluster = None,
    format: o.Format = None,
    out: o.Out = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    annotate: o.Annotate = None,
) -> None:
    """Read whole cheques and X9 cash letters: the amount in figures, the date and the MICR line.

    The amount in words, which prevails in law, is not read.
    """
    _run("cheque", locals())


def form(
    layout: Annotated[
        Path, typer.Argument(metavar="LAYOUT", help="A TOML file that names the fields.")
    ],
    paths: o.Paths,
    max_error: o.MaxError = 0.01,
    model: o.Models = None,
    workers: o.Workers = None,
    cluster: o.Cluster = None,
    format: o.Format = None,
    out: o.Out = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    annotate: o.Annotate = None,
) -> None:
    """Read the named fields of filled-in forms."""
    _run("form", locals())


def _format_name(given: dict[str, Any]) -> "FormatName":
    from inkdigit.batch.formats import BY_SUFFIX

    out = given["out"]
    name = given["format"] or ("table" if out is None else BY_SUFFIX.get(out.suffix.lower()))
    if name is None:
        raise UsageError(
            f"cannot tell the format of {out}: end it in .jsonl, .csv or .txt, or add --format"
        )
    if given["resume"] and (out is None or name == "table" or given["overwrite"]):
        raise UsageError("--resume needs --out with a .jsonl or .csv file, and no --overwrite")
    return name


def _run(command: "Command", given: dict[str, Any]) -> None:
    from inkdigit.batch import formats, jobs, listing, pools, results, run

    pools.tune_process()
    field, name = (
        field_from(given, "amount" if command == "cheque" else "number"),
        _format_name(given),
    )
    limit, expected = _cheque_checks(given, field)
    required = tuple(
        name.strip() for names in given.get("require") or () for name in names.split(",")
    )
    models, out, paths = tuple(given["model"] or ()), given["out"], given["paths"]
    job = jobs.Job(
        command,
        field,
        models,
        given["max_error"],
        given.get("layout"),
        limit,
        required,
        given["annotate"],
        given.get("any_angle", False),
    )
    started = jobs.StartedJob(job)
    own = [*(results.own_files(out) if out else ()), *filter(None, [job.annotate])]
    files = listing.Listing(
        paths, command == "cheque", frozenset(map(os.path.realpath, own)), bool(out)
    )
    if not (count := sum(1 for _ in files)) and not (given["resume"] and out.is_file()):
        raise UsageError(f"no images in {', '.join(paths)}.{_passed_over(files)}")
    form = formats.Format(
        name, tuple(started.fields), formats.CHEQUE_DETAILS if command == "cheque" else ()
    )
    if started.reader.threshold(field) > 1:
        say(
            f"This model's calibration cannot vouch for an error rate of {job.max_error}, "
            "so all goes to review."
        )
    if job.annotate and given["cluster"]:
        raise UsageError("--annotate would leave its pictures on the cluster's machines")
    if job.annotate:
        job.annotate.mkdir(parents=True, exist_ok=True)
    try:
        with progress_bar("Reading", out is not None or not sys.stdout.isatty()) as update:
            begun = time.monotonic()

            def progress(taken: int, made: int) -> None:
                rate = made / (time.monotonic() - begun)
                update(taken / max(1, count), f"{made} records, {rate:.0f} a second")

            workers = given["cluster"] or given["workers"] or pools.usable_cores()
            reading = run.Run(started, form, workers, progress, expected)
            if out is None:
                reading.to_stream(files, sys.stdout.buffer)
            else:
                settings = started.settings() | {"expected": expected and expected.digest}
                file = results.ResultsFile(out, form, settings)
                reading.to_file(files, file, given["resume"], given["overwrite"])
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(_CLOSED_PIPE) from None
    except OSError as error:
        hint = "; mend that and run again with --resume" if out else ""
        raise InkdigitError(f"stopped: {error}{hint}") from error
    _summarise(reading.tally, command, files)


def _cheque_checks(given: dict[str, Any], field: "Field") -> tuple[Any, Any]:
    limit, expected = given.get("review_above"), given.get("expected")
    if limit is None and expected is None:
        return None, None
    from inkdigit.documents.cheque import parsed_amount
    from inkdigit.evaluation.labels import ExpectedAmounts
    from inkdigit.fields import Amount

    assert isinstance(field, Amount)
    return parsed_amount(limit, field), expected and ExpectedAmounts(expected, field)


def _passed_over(files: "Listing") -> str:
    from inkdigit.batch.formats import printable

    count, names = files.passed_over, ", ".join(map(printable, files.some_passed_over))
    more = ", ..." if count > len(files.some_passed_over) else "."
    return f" Passed over {count} file{'s' * (count > 1)}: {names}{more}" if count else ""


def _summarise(tally: "Tally", command: "Command", files: "Listing") -> None:
    total = tally.statuses.total()
    counts = ", ".join(
        f"{tally.statuses[status]} {status}" for status in STATUSES if tally.statuses[status]
    )
    summary = f"{total} record{'' if total == 1 else 's'}: {counts or 'none'}."
    if command == "cheque":
        summary += f" Accepted amounts total {tally.accepted_total:.2f}."
    say(summary + _passed_over(files))
    if tally.statuses["error"]:
        raise typer.Exit(1)
