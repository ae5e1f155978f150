"""One or more runs, taken together."""

import os
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from bloomlab import grid
from bloomlab.runs import Run

_CELL = ["grid", "layout", "hash", "scheme", "hash_bits", "keys", "n", "m", "k"]


class Study:
    def __init__(self, folders: Sequence[str | os.PathLike[str]]) -> None:
        runs = {run.folder.resolve(): run for run in map(Run.open, folders)}.values()
        clash = len({run.name for run in runs}) < len(runs)
        self.runs = {str(run.folder) if clash else run.name: run for run in runs}

    def table(self, name: str) -> pd.DataFrame:
        """The rows of all runs; if several have any, `run` says whose they are."""
        tables = {label: run.table(name) for label, run in self.runs.items()}
        filled = [rows.assign(run=label) for label, rows in tables.items() if not rows.empty]
        if len(filled) == 1:
            return filled[0].drop(columns="run")
        return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()

    @cached_property
    def results(self) -> pd.DataFrame:
        """Counts do not depend on the run, so runs of different cells make one grid."""
        rows = self.table("results")
        if rows.empty:
            return rows
        rows["grid"] = rows["grid"].fillna("") if "grid" in rows else ""
        if "run" in rows and not rows.duplicated([c for c in _CELL if c in rows]).any():
            rows = rows.drop(columns="run")
        return grid.with_labels(rows)

    @cached_property
    def timings(self) -> pd.DataFrame:
        """With `filter`: one of our layouts, or a peer and its variant."""
        rows = self.table("timings")
        if rows.empty:
            return rows
        peer = (rows["library"] + " ").replace("bloomlab ", "")
        return grid.with_labels(rows).assign(filter=peer + rows["layout"])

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
            if run.manifest.get("kind") != "sweep"
        ]
        return machines[0] if machines and machines.count(machines[0]) == len(machines) else {}
