"""Shares units among workers and gives their rows back in order."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import closing
from functools import lru_cache, partial
from typing import Any

from inkdigit.batch.formats import Format
from inkdigit.batch.inputs import Unit
from inkdigit.batch.jobs import Job, StartedJob
from inkdigit.batch.pools import ClusterPool, LocalPool, Pool, interrupts_held
from inkdigit.batch.results import Row, amount_of
from inkdigit.errors import InkdigitError, InputError
from inkdigit.reading import Record

_SECONDS_ALONE = 0.1  # spent here first, to learn whether workers would pay for their start
_SECONDS_TO_START = 0.5
_SECONDS_PER_CHUNK = 0.1
_PATIENCE_PER_PAGE = 5
_CLUSTER_CHUNKS = {"read": 256, "cheque": 16, "find": 8, "form": 4}  # pages; about 0.25 s


def _row(record: Record, form: Format) -> Row:
    return Row(form.line(record), record.status, amount_of(record, form))


def rows_of(started: StartedJob, unit: Unit, form: Format) -> Iterator[Row]:
    page = unit.first
    try:
        for record in started.records(unit):
            page = record.page + 1
            yield _row(record, form)
    except OSError:
        raise  # the output's trouble, such as a full disk, and not this input's
    except Exception as error:  # one input must never stop the rest
        failure = InputError(
            "internal_error", f"reading it failed: {type(error).__name__}: {error}"
        )
        yield _row(started.job.failed(unit.source, page, failure), form)


_started = lru_cache(maxsize=2)(StartedJob)


def _work(job: Job, form: Format, units: list[Unit]) -> list[Row]:
    return [row for unit in units for row in rows_of(_started(job), unit, form)]


def _settings(job: Job) -> dict[str, Any]:
    _started.cache_clear()  # a cluster outlives a run, and the job's files may have changed
    return _started(job).settings()


def locally(
    started: StartedJob, units: Iterable[Unit], form: Format, workers: int, files: int
) -> Generator[Row, None, None]:
    """`files` is how many files the units come from, to judge how long the run will be."""
    remaining, begun, pages = iter(units), time.monotonic(), 0
    for unit in remaining:
        yield from rows_of(started, unit, form)
        pages, spent = pages + unit.pages, time.monotonic() - begun
        long = max(spent * (files / pages - 1), spent) > 2 * _SECONDS_TO_START
        if workers > 1 and spent > _SECONDS_ALONE and long:
            chunks = _chunks(remaining, _SECONDS_PER_CHUNK * pages / spent)
            yield from _shared_out(LocalPool(workers), started.job, chunks, form)


def on_cluster(
    started: StartedJob, units: Iterable[Unit], form: Format, address: str
) -> Generator[Row, None, None]:
    job = started.job.anywhere()
    with closing(ClusterPool(address)) as pool:
        pool.require_everywhere(partial(_settings, job), started.settings())
        chunks = _chunks((unit.anywhere() for unit in units), _CLUSTER_CHUNKS[job.command])
        yield from _shared_out(pool, job, chunks, form)


def _chunks(units: Iterator[Unit], size: float) -> Iterator[list[Unit]]:
    chunk, pages = [], 0
    for unit in units:
        chunk.append(unit)
        pages += unit.pages
        if pages >= size:
            yield chunk
            chunk, pages = [], 0
    if chunk:
        yield chunk


def _shared_out(pool: Pool, job: Job, chunks: Iterator[list[Unit]], form: Format) -> Iterator[Row]:
    def submitted(chunk: list[Unit]) -> Future[list[Row]]:
        try:
            executor = pool.executor()
            with interrupts_held():
                return executor.submit(_work, job, form, chunk)
        except BrokenExecutor as error:
            failed: Future[list[Row]] = Future()
            failed.set_exception(error)
            return failed

    def awaited(future: Future[list[Row]], chunk: list[Unit]) -> list[Row] | InputError:
        pages = sum(unit.pages for unit in chunk)
        try:
            return future.result(pool.patience and pool.patience + _PATIENCE_PER_PAGE * pages)
        except pool.died:
            return InputError("crashed", "the worker died while reading it, twice")
        except TimeoutError:
            return InputError("timed_out", "reading it took too long")
        except CancelledError as error:
            raise InkdigitError("the cluster dropped the work; run again with --resume") from error

    waiting: deque[tuple[list[Unit], Future[list[Row]]]] = deque()
    try:
        while True:
            while len(waiting) < 4 * pool.size and (chunk := next(chunks, None)):
                waiting.append((chunk, submitted(chunk)))
            if not waiting:
                return
            chunk, future = waiting.popleft()
            if isinstance(rows := awaited(future, chunk), list):
                yield from rows
                continue
            # Any unit in flight may be to blame, so these go one at a time and alone.
            pool.reset()
            for unit in chunk:
                if isinstance(rows := awaited(submitted([unit]), [unit]), InputError):
                    pool.reset()
                    rows = [_row(job.failed(unit.source, unit.first, rows), form)]
                yield from rows
            waiting = deque((chunk, submitted(chunk)) for chunk, _ in waiting)
    finally:
        pool.reset()
