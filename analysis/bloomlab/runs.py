"""Reads run folders."""

import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bloomlab.errors import InputError

FORMAT = 1

# Never read as numbers or as missing: a key file may be called `2024` or `NA`.
_TEXT_COLUMNS = (
    "api case cause diagnosis fpr_check grid hash keys layout library limit op ours peer scheme "
    "status target test trial_false_positives verdict"
).split()

_REQUIRED_COLUMNS = {
    "results": "grid layout hash scheme keys n m k queries false_positives false_negatives "
    "fpr fpr_low fpr_high fpr_theory fpr_textbook verdict diagnosis",
    "timings": "case library layout hash scheme op api keys n m k hit_rate threads target "
    "ns_per_key fpr",
}


@dataclass(frozen=True)
class Run:
    """The folder that one `sweep`, `bench` or `compare` wrote."""

    folder: Path
    manifest: dict[str, Any]

    @staticmethod
    def open(folder: str | os.PathLike[str]) -> "Run":
        path = Path(folder, "manifest.json").expanduser()
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder: it has no manifest.json")
        try:
            manifest = json.loads(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from None
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise InputError(f"{path} is not in format {FORMAT}, the one that this version reads")
        return Run(path.parent, manifest)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def kind(self) -> str:
        return str(self.manifest.get("kind"))

    @property
    def complete(self) -> bool:
        return self.manifest.get("status") == "complete"

    def table(self, name: str) -> pd.DataFrame:
        """The rows of NAME.csv; none if the run has no such file."""
        path = self.folder / f"{name}.csv"
        content = path.read_bytes() if path.exists() else b""
        if not self.complete:  # A killed run can end in a cut line.
            content = content[: content.rfind(b"\n") + 1]
        if not content:
            return pd.DataFrame()
        try:
            return _parse(content, _REQUIRED_COLUMNS.get(name, "").split())
        except ValueError as error:
            raise InputError(f"{path} is damaged: {str(error).strip()}") from None


def load(folder: str | os.PathLike[str], table: str | None = None) -> pd.DataFrame:
    """A table of a run: by default `timings` for a benchmark, and `results` otherwise."""
    run = Run.open(folder)
    table = table or ("timings" if run.kind == "bench" else "results")
    if not (run.folder / f"{table}.csv").exists():
        raise InputError(f"{folder} has no {table}.csv")
    return run.table(table)


def _parse(content: bytes, required: list[str]) -> pd.DataFrame:
    rows = pd.read_csv(
        io.BytesIO(content),
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=["", "nan"],
        encoding_errors="replace",
        low_memory=False,
    )
    if missing := [column for column in required if column not in rows]:
        raise ValueError(f"it lacks the columns {', '.join(missing)}")
    for column in rows.columns:
        if column in _TEXT_COLUMNS:
            # The apostrophe kept a spreadsheet from taking the text for a formula.
            rows[column] = rows[column].fillna("").str.removeprefix("'")
        elif column in required:
            rows[column] = pd.to_numeric(rows[column])
    return rows
