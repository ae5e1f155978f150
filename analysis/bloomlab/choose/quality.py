"""The figures of hash quality."""

from collections.abc import Callable, Iterator

import pandas as pd
from matplotlib.axes import Axes

from bloomlab import grid, plots, words
from bloomlab.chart import Chart
from bloomlab.study import Study


def kinds(study: Study) -> Iterator[Iterator[Chart]]:
    yield _maps(study, "avalanche", "probability", 0.5, plots.avalanche_map)
    yield _maps(study, "independence", "correlation", 0, plots.independence_map)


def _maps(
    study: Study, table: str, column: str, ideal: float, plot: Callable[[pd.DataFrame, Axes], None]
) -> Iterator[Chart]:
    """The recommended hash, then those furthest from ideal: the good ones all look alike."""
    rows, candidates = study.table(table), study.table("candidates")
    if rows.empty:
        return
    chosen = set() if candidates.empty else set(candidates.query("status == 'recommended'")["hash"])

    def interest(part: pd.DataFrame) -> tuple[bool, float]:
        return part["hash"].iloc[0] in chosen, (part[column] - ideal).abs().mean()

    axes = [name for name in ("hash", "keys", "run") if name in rows]
    for part in sorted(grid.split(rows, axes), key=interest, reverse=True):
        yield Chart(
            name=f"{table} {part['hash'].iloc[0]}",
            title="Avalanche" if table == "avalanche" else "Independence of the output bits",
            conditions=words.conditions(grid.held(part, axes)),
            caption="An ideal hash is an even, pale grey.",
            points=part,
            panels=[plot],
        )
