"""Sweeps on a real Dask scheduler and workers, all on loopback."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time

import distributed
import psutil
import pytest

import bloomlab as package
from bloomlab import cluster
from bloomlab.errors import InputError

SWEEP = "sweep --layout classic,block512 --n 20k --bits-per-key 10 --k 1..8 --trials 8".split()
COUNTS = ["cell", "layout", "k", "queries", "false_positives", "verdict"]


@pytest.fixture
def scheduler():
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True
    ) as local:
        yield local.scheduler_address


@contextlib.contextmanager
def worker(address, folder):
    """In a process group of its own, and without this package on its path."""
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address]
    options = ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
    process = subprocess.Popen(
        [*command, *options, f"--local-directory={folder}"],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        start_new_session=True,
    )
    try:
        yield psutil.Process(process.pid)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until_sweeping(process):
    """Returns the sweep that the worker has started."""
    deadline = time.monotonic() + 120
    while not (sweeps := [child for child in process.children() if child.name() == "bloomlab"]):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return sweeps[0]


def test_the_run_is_that_of_a_local_one(bloomlab, scheduler, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "keys.txt").write_text("".join(f"key{i}\n" for i in range(5000)))
    sweep = "sweep --keys keys.txt --n 500 --fpr 2% --k 3,5 --trials 2".split()
    local = bloomlab(*sweep, "--out", "local", cwd=home).stdout
    with worker(scheduler, tmp_path):
        spread = bloomlab(*sweep, "--scheduler", scheduler, "--out", "spread", cwd=home).stdout
    assert spread == local.replace("Wrote local", "Wrote spread")
    assert package.load(home / "spread").equals(package.load(home / "local"))
    bloomlab("diff", home / "local", home / "spread")
    bloomlab("reproduce", home / "spread", cwd="/")


def test_sigterm_stops_the_driver_and_the_workers_sweep(bloomlab, scheduler, tmp_path):
    endless = "sweep --n 1000 --fpr 1% --trials 1M --queries 1M".split()
    command = [bloomlab.path, *endless, "--scheduler", scheduler, "--out", tmp_path / "run"]
    with worker(scheduler, tmp_path) as busy, subprocess.Popen(command) as driver:
        try:
            sweep = wait_until_sweeping(busy)
            children = psutil.Process(driver.pid).children(recursive=True)
        finally:
            driver.terminate()
        assert driver.wait() == -signal.SIGTERM
        assert not psutil.wait_procs([sweep, *children], timeout=60)[1]


@pytest.mark.slow
def test_a_killed_worker_changes_no_count(bloomlab, scheduler, tmp_path):
    sweep = [*SWEEP, "--queries", "4M"]
    command = [bloomlab.path, *sweep, "--scheduler", scheduler, "--out", tmp_path / "spread"]
    with worker(scheduler, tmp_path):
        with worker(scheduler, tmp_path) as doomed:
            driver = subprocess.Popen(command)
            wait_until_sweeping(doomed)
        assert driver.wait(timeout=300) == 0
    bloomlab(*sweep, "--out", tmp_path / "local")
    assert package.load(tmp_path / "spread")[COUNTS].equals(
        package.load(tmp_path / "local")[COUNTS]
    )


def test_finished_shards_are_kept_and_a_failure_is_named(bloomlab, scheduler, tmp_path):
    shards = tmp_path / "shards"
    with worker(scheduler, tmp_path):
        cluster.run_shards(scheduler, bloomlab.path, [*SWEEP, "--queries", "1k"], 2, shards)
        assert [len(package.load(shards / shard)) for shard in "12"] == [8, 8]
        (shards / "2" / "manifest.json").unlink()
        with pytest.raises(InputError, match=r"shard 2 of 2: .*unknown hash 'nope'"):
            cluster.run_shards(scheduler, bloomlab.path, [*SWEEP, "--hash", "nope"], 2, shards)


def test_an_absent_scheduler_is_named(bloomlab, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # Bound, so that nothing else has the port, but not listening.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            cluster.run_shards(address, bloomlab.path, SWEEP, 1, tmp_path)
