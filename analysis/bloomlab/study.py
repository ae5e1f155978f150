"""One or more runs, taken together."""

import os
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from bloomlab import format1, grid
from bloomlab.runs import Run

_CELL = ["grid", "layout", "strategy", "hash_bits", "keys", "n", "m", "k"]


def _printable(path: str | os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")


def _table(run: Run, name: str) -> pd.DataFrame:
    rows = run.table(name)
    if run.manifest["format"] == 1 and "scheme" in rows:
        return rows.assign(m_target=format1.guess_m_target(rows))
    return rows


class Study:
    def __init__(self, folders: Sequence[str | os.PathLike[str]]) -> None:
        runs = {run.folder.resolve(): run for run in map(Run.open, folders)}.values()
        clash = len({run.name for run in runs}) < len(runs)
        self.runs = {_printable(run.folder if clash else run.name): run for run in runs}

    def table(self, name: str, kind: str | None = None) -> pd.DataFrame:
        """The rows of all runs, or of one kind; if several have any, `run` says whose they are."""
        tables = {
            label: _table(run, name) for label, run in self.runs.items() if kind in (None, run.kind)
        }
        filled = [rows.assign(run=label) for label, rows in tables.items() if not rows.empty]
        if not filled:
            return pd.DataFrame()
        rows = pd.concat(filled, ignore_index=True)
        if len(filled) == 1:
            rows = rows.drop(columns="run")
        return grid.with_labels(rows) if "scheme" in rows else grid.with_short_paths(rows)

    @cached_property
    def results(self) -> pd.DataFrame:
        """Of the sweeps. Counts do not depend on the run, so runs of other cells make one grid."""
        rows = self.table("results", "sweep")
        if "run" in rows and not rows.duplicated([c for c in _CELL if c in rows]).any():
            return rows.drop(columns="run")
        return rows

    @cached_property
    def timings(self) -> pd.DataFrame:
        """Of the benchmarks. A `filter` is one of our layouts, or a peer and its variant."""
        rows = self.table("timings", "bench")
        if rows.empty:
            return rows
        if "bits_per_key" not in rows:
            rows["bits_per_key"] = (rows["m"] / rows["n"]).round(1)
        rows["oversubscribed"] = (
            rows["oversubscribed"].eq(True) if "oversubscribed" in rows else False
        )
        if "batch" in rows:
            rows["api"] = rows["api"].mask(rows["batch"] > 0, rows["batch"].map("{}-key".format))
        rows["strategy"] = rows["strategy"].mask(rows["hash"] == "none", "no hashing")
        peer = (rows["library"] + " ").replace("bloomlab ", "")
        return rows.assign(filter=peer + rows["layout"])

    @cached_property
    def caches(self) -> dict[str, int]:
        """The sizes of the data caches, if all timings are from machines that agree on them."""
        machines = [
            {
                f"L{cache['level']}": cache["bytes"]
                for cache in run.manifest.get("machine", {}).get("caches", [])
                if cache["type"] != "Instruction"
            }
            for run in self.runs.values()
            if run.kind != "sweep"
        ]
        return machines[0] if machines and machines.count(machines[0]) == len(machines) else {}
