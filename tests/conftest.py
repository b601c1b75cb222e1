import csv
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

import inkdigit
from inkdigit.imaging.load import load_page

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parent.parent / "examples"
COMMAND = (sys.executable, "-m", "inkdigit")


def run(*arguments, **options):
    """The command, in a process of its own."""
    options.setdefault("text", not isinstance(options.get("input"), bytes))
    environment = os.environ | {"COLUMNS": "200"}
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, env=environment, **options
    )


@contextmanager
def serving(*arguments, **options):
    """A server on a free loopback port: its address, and its process."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield re.match(r"http://[^/]+", process.stdout.readline())[0], process
        finally:
            process.kill()


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def save(picture, path, **options):
    Image.fromarray(picture).save(path, **options)
    return path


@pytest.fixture(scope="session")
def reader():
    return inkdigit.Reader()


@pytest.fixture(scope="session")
def amount():
    """A picture of $1,250.75."""
    return load_page(EXAMPLES / "amounts/us-point.png")


@pytest.fixture(scope="session")
def cheque():
    """A picture of a cheque for $2,480.50."""
    return load_page(EXAMPLES / "cheque.png")
