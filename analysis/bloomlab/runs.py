"""Reads run folders."""

import io
import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bloomlab import format1
from bloomlab.errors import InputError

FORMATS = (1, 2)

# The type of every field that a report reads. A list's items all look like its one example, and
# the key `str` stands for any key. Inside lists, every field is required.
_MANIFEST: dict[Any, Any] = {
    **dict.fromkeys(["kind", "status", "created"], str),
    "command": [str],
    "cells": int,
    "tables": {str: int},
    "tolerance": float,
    "left_out": [{"reason": str, "points": int}],
    "run": {"description": str},
    "machine": {
        "caches": [{"level": int, "type": str, "bytes": int}],
        "memory_bytes": int,
        "libraries": {str: str},
    },
}

# Never read as numbers or as missing: a key file may be called `2024` or `NA`.
_TEXT_COLUMNS = (
    "api best case cause diagnosis fpr_check grid hash keys layout library limit op ours peer "
    "scheme status target test trial_false_positives verdict"
).split()

# A number is never empty, unless it is marked `?`. Those of _OPTIONAL_NUMBERS may be absent.
_REQUIRED_COLUMNS = {
    "results": "grid layout hash scheme keys n m k queries false_positives false_negatives "
    "fpr fpr_low fpr_high fpr_theory fpr_textbook? verdict diagnosis",
    "timings": "case library layout hash scheme op api keys n m k? hit_rate threads target "
    "ns_per_key fpr?",
    "ratios": "case keys op api hit_rate target size_bytes ratio?",
    "floor": "size_bytes ns_per_key",
    "candidates": "rank? layout hash scheme n m? k? fpr_promised? lookup_ns? status",
    "quality": "hash keys test verdict",
    "avalanche": "hash keys input_bit output_bit probability?",
    "independence": "hash keys bit_a bit_b correlation?",
}
_OPTIONAL_NUMBERS = (
    "batch best_ns best_ratio bits_per_key expected fpr_ratio fpr_target hash_bits insert_ns "
    "key_bytes m_target ns_high ns_low ours_ns peer_ns value z"
).split()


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
            _check(manifest, _MANIFEST, "")
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged: {error}") from None
        if manifest.get("format") not in FORMATS:
            raise InputError(f"{path} is not in format 1 or 2, which this version reads")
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
        whole_lines = content[: max(map(content.rfind, b"\r\n")) + 1]  # A kill can cut the last.
        try:
            rows = _parse(whole_lines, name) if whole_lines else pd.DataFrame()
        except ValueError as error:
            raise InputError(f"{path} is damaged: {str(error).strip()}") from None
        if self.complete and (path.exists() or self._rows_written(name)):
            written = self._rows_written(name)
            if len(rows) < written or not content.endswith((b"\r", b"\n")):
                raise InputError(
                    f"{path} is cut short: it has only {len(rows)} whole rows of "
                    f"{written if written > len(rows) else 'more'}"
                )
        return format1.with_todays_hash_names(rows) if self.manifest["format"] == 1 else rows

    def _rows_written(self, name: str) -> int:
        """As far as that is known."""
        if self.manifest["format"] > 1:
            return int(self.manifest.get("tables", {}).get(f"{name}.csv", 0))
        if (self.kind, name) == ("bench", "timings") and "peers" not in self.manifest:
            return format1.num_timed_rows(self.folder)
        return int(self.manifest.get("cells", 0)) if name == "results" else 0


def load(folder: str | os.PathLike[str], table: str | None = None) -> pd.DataFrame:
    """A table of a run: by default `timings` for a benchmark, and `results` otherwise."""
    run = Run.open(folder)
    table = table or ("timings" if run.kind == "bench" else "results")
    if not (run.folder / f"{table}.csv").exists():
        raise InputError(f"{folder} has no {table}.csv")
    return run.table(table)


def _check(value: Any, shape: Any, where: str, required: bool = False) -> None:
    """Raises ValueError unless the value has that shape of _MANIFEST."""
    kind = shape if isinstance(shape, type) else type(shape)
    if type(value) is not kind and (type(value), kind) != (int, float):
        raise ValueError(f"{where or 'it'} should be of type {kind.__name__}")
    if kind is list:
        for index, item in enumerate(value):
            _check(item, shape[0], f"{where}/{index}", required=True)
    elif kind is dict:
        for key in shape if required else value:
            if inner := shape.get(key, shape.get(str)):
                _check(value.get(key), inner, f"{where}/{key}")


def _parse(content: bytes, table: str) -> pd.DataFrame:
    marked = _REQUIRED_COLUMNS.get(table, "").split()
    required = [column.removesuffix("?") for column in marked]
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
        elif column in required or column in _OPTIONAL_NUMBERS:
            rows[column] = pd.to_numeric(rows[column])
            if column in marked and not rows[column].between(0, math.inf, "left").all():
                raise ValueError(f"a value of {column} is empty, negative or infinite")
    return rows
