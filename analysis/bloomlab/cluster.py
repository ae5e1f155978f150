"""Runs a sweep on Dask: each worker runs it with `--shard`, and `merge` joins their folders."""

import csv
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bloomlab.errors import InputError

CONNECT_SECONDS = 10


def run_sweep(
    address: str, program: Path, arguments: Sequence[str], num_cells: int, out: Path
) -> int:
    """Returns the exit status that a local run would have."""
    # Enough shards to keep workers busy, and for a lost one to cost little.
    num_shards = min(max(num_cells // 64, 32), num_cells, 1024)
    run_shards(address, program, arguments, num_shards, out / "shards")
    shards = [out / "shards" / str(shard) for shard in range(1, num_shards + 1)]
    if status := subprocess.call([program, "merge", f"--out={out}", "--", *shards]):
        return status if status > 0 else 128 - status
    csv.field_size_limit(sys.maxsize)
    with (out / "results.csv").open(newline="", errors="replace") as results:
        return int(any(row["false_negatives"] != "0" for row in csv.DictReader(results)))


def run_shards(
    address: str, program: Path, arguments: Sequence[str], num_shards: int, out: Path
) -> None:
    """Fills OUT/1 to OUT/NUM_SHARDS, but for those that an earlier call filled."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None

    here = Path.cwd()

    # Defined here, it is sent by value, so the workers need the program but not this package.
    def run_shard(shard: int) -> dict[str, bytes] | str:
        """The files of the shard's folder, or why it failed."""
        import contextlib
        import shutil
        import tempfile

        found = shutil.which(program) or shutil.which("bloomlab")
        if not found:
            return f"the worker has neither {program} nor bloomlab on its PATH"
        worker = distributed.get_worker()
        task = worker.state.tasks[worker.get_current_task()]
        with tempfile.TemporaryDirectory() as folder:
            # In our working folder, paths stay as they were typed, as in a local run.
            with subprocess.Popen(
                [found, *arguments, "--shard", f"{shard}/{num_shards}", "--out", folder],
                cwd=here if here.is_dir() else None,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            ) as process:
                # Dask cannot stop a running task. It only marks it, once its client is gone.
                while process.returncode is None:
                    if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
                        process.kill()
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        message = process.communicate(timeout=0.2)[1]
            if process.returncode < 0:  # Killed with its worker, or for memory: Dask retries.
                raise ChildProcessError(f"bloomlab was killed by signal {-process.returncode}")
            if process.returncode > 1:
                return message.rpartition("bloomlab: ")[2].strip()
            return {
                name: Path(folder, name).read_bytes() for name in ("results.csv", "manifest.json")
            }

    wanted = [i for i in range(1, num_shards + 1) if not (out / str(i) / "manifest.json").exists()]
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if wanted and not client.nthreads():
            print(f"Waiting for a worker to join {address}")
        shard_of = dict(
            zip(client.map(run_shard, wanted, pure=False, retries=2), wanted, strict=True)
        )
        for future in distributed.as_completed(list(shard_of)):
            shard = shard_of.pop(future)
            try:
                outcome = future.result()
            except Exception as error:  # Whatever a worker raised, or the loss of the cluster.
                outcome = f"{type(error).__name__}: {error}"
            if isinstance(outcome, str):
                raise InputError(f"shard {shard} of {num_shards}: {outcome}")
            _keep(out / str(shard), outcome)
            _show_progress(num_shards - len(shard_of), num_shards)


def _keep(folder: Path, files: dict[str, bytes]) -> None:
    """The manifest comes last and whole, so a folder that has one is finished."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("results.csv", "manifest.json"):
        partial = folder / f"{name}.partial"
        partial.write_bytes(files[name])
        partial.replace(folder / name)


def _show_progress(done: int, total: int) -> None:
    if sys.stdout.isatty():
        print(f"\r{done} of {total} shards", end="\n" * (done == total), flush=True)
