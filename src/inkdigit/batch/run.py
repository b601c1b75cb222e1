"""One run from paths to written records."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from decimal import Decimal
from typing import IO

from inkdigit.batch.formats import Format
from inkdigit.batch.inputs import Unit, files_in, split
from inkdigit.batch.jobs import Job, StartedJob
from inkdigit.batch.results import Done, Tally, encoded
from inkdigit.batch.workers import locally, on_cluster, page_counter
from inkdigit.errors import UsageError

Expected = Callable[[str], Mapping[int, Decimal]]
_SECONDS_BETWEEN_FLUSHES = 0.2


def _files(job: Job, paths: Sequence[str]) -> Iterator[Unit]:
    return files_in(paths, job.suffixes, None if job.annotate is None else str(job.annotate))


def count_files(job: Job, paths: Sequence[str]) -> int:
    if not (count := sum(1 for _ in _files(job, paths))):
        raise UsageError(f"no images in {', '.join(paths)}")
    return count


def run(
    started: StartedJob,
    paths: Sequence[str],
    form: Format,
    output: IO[bytes],
    done: Done,
    workers: int | str,
    progress: Callable[[int, int], None],
    expected: Expected | None = None,
) -> Tally:
    """`workers` is a count of processes, or a cluster's address.

    `progress` hears how many files have been taken up and how many records written.
    """
    taken = 0

    def units(count_pages: Callable[[str], int]) -> Iterator[Unit]:
        nonlocal taken
        for unit in _files(started.job, paths):
            taken += 1
            if done.sources:
                name = encoded(unit.source).decode()
                if done.unfinished and name == done.unfinished[0]:
                    unit, done.unfinished = unit._replace(first=done.unfinished[1]), None
                elif name in done.sources:
                    continue
            if expected:
                unit = unit._replace(expected=expected(unit.source))
            yield from split(
                unit, started.job.command == "cheque", started.pages_stand_alone, count_pages
            )

    tally, flushed = done.tally, time.monotonic()
    with ExitStack() as stack:
        work = units(stack.enter_context(page_counter()))
        if isinstance(workers, str):
            rows = stack.enter_context(closing(on_cluster(started, work, form, workers)))
        else:
            rows = stack.enter_context(closing(locally(started, work, form, workers)))
        for line, status, amount in rows:
            output.write(encoded(line))
            tally.add(status, amount)
            if time.monotonic() - flushed > _SECONDS_BETWEEN_FLUSHES:
                output.flush()
                progress(taken, tally.statuses.total())
                flushed = time.monotonic()
    output.flush()
    return tally
