"""The `study` command."""

from pathlib import Path
from typing import Annotated

import typer

from inkdigit.cli.console import say
from inkdigit.errors import InkdigitError, UsageError, needing_extra
from inkdigit.studies import NAMES


def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {', '.join(NAMES)}.")],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The data sets.", show_default="fetch them")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the report and plots.", show_default="study-NAME"),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Run at full size, which can take hours.")
    ] = False,
) -> None:
    """Reproduce one of the five studies of classical methods."""
    if name not in NAMES:
        raise UsageError(f"unknown study {name!r}: choose from {', '.join(NAMES)}")
    with needing_extra("classic", "a study"):
        from inkdigit.studies.study import run_study

        done = run_study(name, data, out or Path(f"study-{name}"), full, say)
    if not done.results:
        raise InkdigitError("no part of the study could run")
    print("original  measured")
    for result in done.results:
        original = "" if result["original"] is None else f"{result['original']:.2%}"
        print(f"{original:>8}  {result['measured']:>8.2%}  {result['name']}")
    say(f"Wrote {done.out / 'report.html'}.")
