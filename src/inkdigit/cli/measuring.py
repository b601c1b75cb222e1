"""The commands that take labelled data: `evaluate`, `calibrate` and `train`."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from inkdigit.cli import options as o
from inkdigit.cli.console import progress_bar, say
from inkdigit.cli.reading import field_from
from inkdigit.errors import UsageError, needing_extra
from inkdigit.files import replacing

if TYPE_CHECKING:
    from inkdigit.evaluation.scoring import Trial
    from inkdigit.reader import Reader


def _check_writable(path: Path, overwrite: bool) -> None:
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(
            f"cannot write {path}: it must be a file in a folder that exists and is writable"
        )
    if path.exists() and not overwrite:
        raise UsageError(f"{path} exists: add --overwrite to replace it")


def _trials(given: dict[str, Any]) -> tuple["Reader", list["Trial"]]:
    from inkdigit.batch.pools import tune_process
    from inkdigit.evaluation.trials import trials_of
    from inkdigit.reader import Reader

    tune_process()
    reader, trials = Reader(given["model"], given["max_error"]), []
    count, each = trials_of(
        given["data"], reader, field_from(given), given["labels"], given["cheques"]
    )
    with progress_bar("Reading") as update:
        for trial in each:
            trials.append(trial)
            update(len(trials) / count, f"{len(trials)} of {count}")
    return reader, trials


def evaluate(
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A folder with labels.csv, the CSV, or an X9 file."),
    ],
    labels: o.Labels = None,
    cheques: o.Cheques = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write plots and the mistakes here.")
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "json"], typer.Option(help="How to print the figures.")
    ] = "table",
    field: o.Kind = "number",
    locale: o.Locale = None,
    length: o.Length = None,
    decimals: o.Decimals = None,
    range: o.Range = None,
    check: o.Check = None,
    alphabet: o.Alphabet = None,
    max_error: o.MaxError = 0.01,
    model: o.Models = None,
) -> None:
    """Measure a model on labelled data."""
    given = dict(locals())
    from inkdigit.evaluation import metrics
    from inkdigit.evaluation.report import page
    from inkdigit.evaluation.trials import pictures_of

    if report is not None:
        _check_writable(report, overwrite=report.suffix.lower() in (".html", ".htm"))
    reader, trials = _trials(given)
    figures = metrics.measure(trials)
    if format == "table":
        print("\n".join(f"{name:<25}{value}" for name, value in figures.lines()))
    else:
        print(json.dumps(asdict(figures)))
    if report is not None:
        with replacing(report) as partial:
            html = page(
                str(data),
                reader.recogniser_for(field_from(given)).name,
                trials,
                figures,
                pictures_of,
            )
            partial.write_text(html, "utf-8", errors="replace")
        say(f"Wrote {report}.")


def calibrate(
    data: o.Data,
    out: o.NewModel,
    labels: o.Labels = None,
    cheques: o.Cheques = None,
    field: o.Kind = "number",
    locale: o.Locale = None,
    length: o.Length = None,
    decimals: o.Decimals = None,
    range: o.Range = None,
    check: o.Check = None,
    alphabet: o.Alphabet = None,
    max_error: o.MaxError = 0.01,
    model: o.Models = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Fit confidence and thresholds to labelled data that the model was not trained on."""
    given = dict(locals())
    from inkdigit.evaluation.calibrate import DOUBT, calibrated
    from inkdigit.reader import role_for

    _check_writable(out, overwrite)
    reader, trials = _trials(given)
    start = reader.model(role_for(field_from(given)))
    fitted = calibrated(trials, start.calibration, max_error)
    provenance = start.provenance | {"calibrated_on": len(trials)}
    replace(start, name=out.stem, calibration=fitted, provenance=provenance).save(out)
    print("max error  threshold  skip review")
    for rate, _ in fitted.thresholds or ():
        level = fitted.threshold(rate)
        passing = sum(t.eligible and round(fitted.confidence(t.score), 6) >= level for t in trials)
        print(f"{rate * 100:>8g}%  {level:>9.4f}  {passing / len(trials):>11.1%}")
    say(
        f"Wrote {out}. Each bound holds with {1 - DOUBT:.0%} confidence "
        f"on writing like these {len(trials)} samples."
    )


def train(
    data: o.Data,
    out: o.NewModel,
    labels: o.Labels = None,
    minutes: Annotated[float, typer.Option(min=0.01, help="The longest to train for.")] = 8,
    field: o.Kind = "number",
    locale: o.Locale = None,
    length: o.Length = None,
    decimals: o.Decimals = None,
    range: o.Range = None,
    check: o.Check = None,
    max_error: o.MaxError = 0.01,
    model: Annotated[
        Path | None, typer.Option(help="The model to start from.", show_default="the bundled one")
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Teach the reader your own writing. If interrupted, run it again to go on."""
    grammar = field_from(locals())
    if field == "char":
        raise UsageError("only the line reader can be trained, and a char field does not use it")
    with needing_extra("train", "training"):
        from inkdigit.training.finetune import finetune
    from inkdigit.evaluation.labels import load_examples
    from inkdigit.neural.modelfile import bundled_model, load_model

    _check_writable(out, overwrite)
    start, examples = (
        load_model(model) if model else bundled_model("line"),
        load_examples(data, grammar, labels),
    )
    with progress_bar("Training") as update:
        result = finetune(
            start,
            examples,
            grammar,
            data,
            out,
            minutes,
            max_error,
            lambda share, loss: update(share, f"loss {loss:.2f}"),
            say,
        )
    print(f"{'On the held-out part':<25}{'before':<28}after")
    for (name, before), (_, after) in zip(result.before.lines(), result.after.lines(), strict=True):
        print(f"{name:<25}{before:<28}{after}")
    if result.unproven:
        say(f"The error rate is an estimate, not a bound. In the held-out part, {result.unproven}.")
    if result.after.accuracy.value < result.before.accuracy.value:
        say(
            "The new model is worse than the one it started from on the held-out part. "
            "Keep using that one."
        )
    say(f"Wrote {out}. Use it with --model {out}")
