"""Runs the shards of a sweep on Dask's workers, and brings their folders back."""

import sys
from collections.abc import Sequence
from pathlib import Path

from bloomlab.errors import InputError

CONNECT_SECONDS = 10


def run_shards(
    address: str, program: Path, arguments: Sequence[str], num_shards: int, out: Path
) -> None:
    """Fills OUT/1 to OUT/NUM_SHARDS, but for those that an earlier call filled."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None

    # Defined here, it is sent by value, so the workers need the program but not this package.
    def run_shard(shard: int) -> dict[str, bytes] | str:
        """The files of the shard's folder, or why it failed."""
        import shutil
        import subprocess
        import tempfile

        found = shutil.which(program) or shutil.which("bloomlab")
        if not found:
            return f"the worker has neither {program} nor bloomlab on its PATH"
        with tempfile.TemporaryDirectory() as folder:
            command = [found, *arguments, "--shard", f"{shard}/{num_shards}", "--out", folder]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode < 0:  # Killed with its worker, or for memory: Dask retries.
                raise ChildProcessError(f"bloomlab was killed by signal {-done.returncode}")
            if done.returncode > 1:
                return done.stderr.strip().removeprefix("bloomlab: ")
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
