"""Runs the command as a user would, and prints Markdown tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from typing import NamedTuple

from inkdigit import Reading

# A child's peak memory starts from its parent's, so a small process stands in between.
_LAUNCHER = """import os, sys
_, _, used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")"""


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process

    @property
    def records(self):
        return [json.loads(line) for line in self.output.splitlines()]


def timed(*arguments):
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile("w+") as output:
        begun = time.perf_counter()
        launch = [sys.executable, "-S", "-c", _LAUNCHER, usage.name, *map(str, arguments)]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"} if "tesseract" in launch[5] else None
        done = subprocess.run(
            launch, stdout=output, stderr=subprocess.PIPE, text=True, env=environment
        )
        seconds = time.perf_counter() - begun
        output.seek(0)
        if not (text := output.read()):
            raise SystemExit(f"{arguments} gave nothing:\n{done.stderr}")
        return Run(text, seconds, *map(float, usage.read().split()))


def command(*arguments):
    return timed(sys.executable, "-m", "inkdigit", *arguments)


def read(name, *arguments, workers=1):
    return command(name, *arguments, "--format", "jsonl", "--workers", workers)


def as_reading(record, numeric=True):
    value = record["value"] and (Decimal(record["value"]) if numeric else record["value"])
    return Reading(
        status=record["status"],
        text=record["text"],
        value=value,
        confidence=record["confidence"],
        reasons=tuple(record["reasons"]),
    )


def percent(share):
    return f"{100 * share:.1f}"


def table(*header):
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
