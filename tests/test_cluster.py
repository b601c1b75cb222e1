"""A real Dask scheduler and two workers, on loopback."""

import json
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack

import pytest
from conftest import COMMAND, EXAMPLES, records, run
from distributed import Client


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers' processes."""
    file, (scheduler, worker) = (
        tmp_path / "scheduler.json",
        (f"distributed.cli.dask_{n}" for n in ("scheduler", "worker")),
    )
    with ExitStack() as stack:

        def start(module, *options):
            arguments = [
                sys.executable,
                "-m",
                module,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--scheduler-file",
                file,
            ]
            process = stack.enter_context(
                subprocess.Popen(
                    [*arguments, "--dashboard-address", "127.0.0.1:0", *options],
                    stderr=subprocess.DEVNULL,
                )
            )
            stack.callback(process.kill)
            return process

        start(scheduler, "--port", "0")
        workers = [start(worker, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with Client(scheduler_file=file, timeout=90) as client:
            client.wait_for_workers(2, 90)
        yield json.loads(file.read_text())["address"], workers


def test_the_records_equal_the_local_ones_though_a_worker_is_killed(cluster, tmp_path):
    address, workers = cluster
    shutil.copytree(EXAMPLES / "amounts", tmp_path / "in")
    paths, out = ["in", f"file://{tmp_path}/in", "gone.png"] * 200, tmp_path / "out.jsonl"
    with subprocess.Popen(
        [*COMMAND, "read", *paths, "--cluster", address, "--out", out], cwd=tmp_path
    ) as process:
        while process.poll() is None and not (out.exists() and out.stat().st_size):
            time.sleep(0.01)
        workers[0].kill()
        assert len(out.read_text().splitlines()) < 4200
    assert process.returncode == 1
    assert out.read_text() == run("read", *paths, "--format", "jsonl", cwd=tmp_path).stdout


def test_inputs_inside_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.write(EXAMPLES / "amounts/us-point.png", "scans/a.png")
        archive.writestr("scans/notes.txt", "")
    urls = [f"zip://{path}::{tmp_path}/day.zip" for path in ("scans", "gone.png")]
    done = run("read", *urls, "--format", "jsonl")
    assert [(r["value"], r["reasons"][:1]) for r in records(done.stdout)] == [
        ("1250.75", []),
        (None, ["not_found"]),
    ]
