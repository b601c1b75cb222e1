"""Shares units among processes and gives their rows back in order."""

import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from typing import Any

import cv2
from PIL import Image

from inkdigit.batch.formats import Format
from inkdigit.batch.inputs import Unit
from inkdigit.batch.jobs import Job, StartedJob
from inkdigit.batch.results import Row
from inkdigit.errors import InputError
from inkdigit.reading import Document, Record

_SECONDS_ALONE = 0.15  # spent here first, to learn whether workers would pay for their start
_SECONDS_TO_START = 0.5
_SECONDS_PER_CHUNK = 0.08
_PATIENCE, _PATIENCE_PER_PAGE = 120, 5


def tune_process() -> None:
    """Settings for a process of our own, which a library may not impose on its host."""
    cv2.setNumThreads(0)
    # Size is checked against our own limit, and damage is reported in the record.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    warnings.filterwarnings("ignore", module="PIL")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _row(record: Record, form: Format) -> Row:
    amount = record.fields.get("amount") if isinstance(record, Document) else None
    value = amount.value if amount and isinstance(amount.value, Decimal) else None
    return Row(form.line(record), record.status, value)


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


def _become_worker() -> None:
    import multiprocessing

    def die_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
    tune_process()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C must not catch a process half started. Workers inherit the block and keep it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Pool:
    """Local processes, replaced if one dies or hangs."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._executor: Executor | None = None

    def submit(self, *arguments: Any) -> Future[list[Row]]:
        if self._executor is None:
            import multiprocessing
            from concurrent.futures import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(
                self._workers, multiprocessing.get_context("spawn"), _become_worker
            )
        try:
            with _interrupts_held():
                return self._executor.submit(_work, *arguments)
        except BrokenExecutor as error:
            failed: Future[list[Row]] = Future()
            failed.set_exception(error)
            return failed

    def stop(self) -> None:
        if self._executor is not None:
            # Python has no public way to do this before 3.14.
            for process in list(self._executor._processes.values()):  # type: ignore[attr-defined]
                process.kill()
            self._executor.shutdown(wait=False, cancel_futures=True)
            self._executor = None


def in_order(
    started: StartedJob, units: Iterable[Unit], form: Format, workers: int, files: int
) -> Generator[Row, None, None]:
    """`files` is how many files the units come from, to judge how long the run will be."""
    remaining, begun, pages = iter(units), time.monotonic(), 0
    for unit in remaining:
        yield from rows_of(started, unit, form)
        pages, spent = pages + unit.pages, time.monotonic() - begun
        long = spent * (files / pages - 1) > 2 * _SECONDS_TO_START or spent > 2 * _SECONDS_TO_START
        if workers > 1 and spent > _SECONDS_ALONE and long:
            chunks = _chunks(remaining, _SECONDS_PER_CHUNK * pages / spent)
            yield from _shared_out(started.job, chunks, form, workers)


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


def _awaited(future: Future[list[Row]], chunk: list[Unit]) -> list[Row] | InputError:
    try:
        return future.result(_PATIENCE + _PATIENCE_PER_PAGE * sum(unit.pages for unit in chunk))
    except BrokenExecutor:
        return InputError("crashed", "the worker died while reading it, twice")
    except TimeoutError:
        return InputError("timed_out", "reading it took too long")


def _shared_out(
    job: Job, chunks: Iterator[list[Unit]], form: Format, workers: int
) -> Iterator[Row]:
    pool = _Pool(workers)
    waiting: deque[tuple[list[Unit], Future[list[Row]]]] = deque()
    try:
        while True:
            while len(waiting) < 4 * workers and (chunk := next(chunks, None)):
                waiting.append((chunk, pool.submit(job, form, chunk)))
            if not waiting:
                return
            chunk, future = waiting.popleft()
            if isinstance(rows := _awaited(future, chunk), list):
                yield from rows
                continue
            # Any unit in flight may be to blame, so these go one at a time and alone.
            pool.stop()
            for unit in chunk:
                if isinstance(rows := _awaited(pool.submit(job, form, [unit]), [unit]), InputError):
                    pool.stop()
                    rows = [_row(job.failed(unit.source, unit.first, rows), form)]
                yield from rows
            waiting = deque((chunk, pool.submit(job, form, chunk)) for chunk, _ in waiting)
    finally:
        pool.stop()
