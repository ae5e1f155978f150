"""Finds the axes that a table really varies.

N, M, M/N, F and K follow from one another, so columns that merely change are not axes: a sweep over
N at 10 bits per key changes M too, and must still give one curve.
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd

# The ways to ask for a size, the preferred first. `memory` is M without its rounding to blocks.
_SIZINGS = (
    ["n", "fpr_target"],
    ["n", "bits_per_key"],
    ["n", "memory"],
    ["memory", "fpr_target"],
    ["memory", "bits_per_key"],
)


def with_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the columns `strategy` (hash, scheme and width) and `memory`, and shortens paths."""
    strategy = rows["hash"] + ("/" + rows["scheme"]).replace("/", "")
    if "hash_bits" in rows and rows.groupby("hash")["hash_bits"].nunique().max() < 4:
        # Only a truncated hash has its width in its label.
        bits = rows["hash_bits"]
        cut = (bits < bits.groupby(rows["hash"]).transform("max")) | (bits.max() < 64)
        narrow = cut & (bits > 0)
        strategy += rows["hash_bits"].map(" {:.0f}-bit".format).where(narrow, "")
        rows = rows.drop(columns="hash_bits")
    asked_bits = rows.get("m_target", rows["m"]).fillna(rows["m"])
    return with_short_paths(rows).assign(strategy=strategy, memory=asked_bits / 8)


def with_short_paths(rows: pd.DataFrame) -> pd.DataFrame:
    """Names key files without their folders, unless two would then look the same."""
    short = {keys: PurePath(keys).name for keys in set(rows.get("keys", []))}
    if short and len(set(short.values())) == len(short):
        return rows.assign(keys=rows["keys"].map(short))
    return rows


def without_schemes(rows: pd.DataFrame) -> pd.DataFrame:
    """For a figure that shows the scheme as an axis of its own."""
    return rows.assign(strategy=rows["strategy"].str.replace(r"/\w+", "", regex=True))


def free_axes(rows: pd.DataFrame, named: Sequence[str], prefer: str = "n") -> list[str]:
    """Those of the `named` axes that exist, and the size axes that span the tightest grid."""
    axes = [name for name in named if name in rows]
    cells = len(rows.drop_duplicates([*axes, "n", "m", "k"]))
    candidates = [
        sizing + extra
        for extra in ([], ["k"])
        for sizing in sorted(_SIZINGS, key=lambda sizing: sizing[0] != prefer)
        if all(name in rows and rows[name].notna().all() for name in sizing)
        and len(rows.drop_duplicates(axes + sizing + extra)) >= cells
    ]

    def span(sizing: list[str]) -> int:
        return math.prod(rows[name].nunique() for name in sizing)

    return axes + min(candidates, key=span, default=["n", "memory", "k"])


def varying(rows: pd.DataFrame, axes: Sequence[str], least: int = 2) -> list[str]:
    return [name for name in axes if name in rows and rows[name].nunique(dropna=False) >= least]


def most_first(rows: pd.DataFrame, axes: Sequence[str]) -> list[str]:
    return sorted(axes, key=lambda name: -rows[name].nunique())


def without(axes: Sequence[str], *taken: str | None) -> list[str]:
    return [name for name in axes if name not in taken]


def split(rows: pd.DataFrame, axes: Sequence[str]) -> Iterator[pd.DataFrame]:
    """The rows of each combination of the axes, in the order of the table."""
    if not axes:
        yield rows
        return
    for _, part in rows.groupby(list(axes), sort=False, dropna=False):
        yield part


def in_batches(rows: pd.DataFrame, axis: str, most: int) -> Iterator[pd.DataFrame]:
    """Even parts, each with at most `most` values of the axis."""
    values = rows[axis].unique()
    step = math.ceil(len(values) / math.ceil(len(values) / most))
    for start in range(0, len(values), step):
        yield rows[rows[axis].isin(values[start : start + step])]


def held(rows: pd.DataFrame, axes: Sequence[str]) -> dict[str, Any]:
    """The value of each of the axes that has only one."""
    values = {name: rows[name].unique() for name in axes if name in rows}
    return {name: unique[0] for name, unique in values.items() if len(unique) == 1}
