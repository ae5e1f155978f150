"""What it takes to read a run folder of format 1."""

import json
from pathlib import Path

import pandas as pd

_LARGEST_BLOCK_BITS = 512


def with_todays_hash_names(rows: pd.DataFrame) -> pd.DataFrame:
    """Corrected functions have since taken over three names."""
    if "hash" not in rows:
        return rows
    renamed = rows["hash"].str.replace(r"^(aes|foldmul|wyhash)(/\d+)?$", r"\1-v1\2", regex=True)
    return rows.assign(hash=renamed)


def num_timed_rows(folder: Path) -> int:
    """The manifest does not count a benchmark's rows, but benchmark.json names them."""
    try:
        timed = json.loads((folder / "benchmark.json").read_bytes())["benchmarks"]
        return len({entry["run_name"] for entry in timed if "/hit_rate:" in entry["run_name"]})
    except (OSError, ValueError, LookupError, TypeError):
        return 0


def guess_m_target(rows: pd.DataFrame) -> "pd.Series[float]":
    """One M for the sizes that differ only as each layout rounds to its blocks."""
    asked: dict[int, int] = {}
    least, shapes = 0, set[tuple[str, int]]()
    sizes = rows[["m", "layout", "k"]].dropna().drop_duplicates().sort_values("m")
    for num_bits, layout, k in sizes.itertuples(index=False):
        rounded = num_bits < min(least + _LARGEST_BLOCK_BITS, 1.1 * least)
        if num_bits not in asked and (not rounded or (layout, k) in shapes):
            least, shapes = num_bits, set()
        shapes.add((layout, k))
        asked[num_bits] = least
    return rows["m"].map(asked)
