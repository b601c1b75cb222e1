"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.7
_SECONDS_BETWEEN_LOG_LINES = 15


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str, live: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Takes the share done and a note. A bar on a terminal, and now and then a line in a log."""
    begun = logged = time.monotonic()
    first: tuple[float, float] | None = None
    bar = None

    def update(share: float, note: str) -> None:
        nonlocal bar, logged, first
        now = time.monotonic()
        first = first or (now, share)
        if now - begun < _QUIET_SECONDS:
            return
        if 1 > share > first[1]:
            left = round((1 - share) * (now - first[0]) / (share - first[1]))
            note += f", {left // 60}:{left % 60:02} left"
        if not (live and sys.stderr.isatty()):
            if now - logged > _SECONDS_BETWEEN_LOG_LINES:
                say(f"{title}: {share:.0%}, {note}")
                logged = now
            return
        if bar is None:
            from rich import console, progress

            columns = (
                title,
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                "{task.description}",
            )
            bar = progress.Progress(
                *columns,
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            bar.add_task(note, total=1)
            bar.start()
        bar.update(bar.task_ids[0], completed=share, description=note)

    try:
        yield update
    finally:
        if bar is not None:
            bar.stop()
