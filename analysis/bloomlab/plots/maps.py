"""Heat maps."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import colors, ticker
from matplotlib.axes import Axes

from bloomlab import style, words
from bloomlab.plots.accuracy import RATIO_TITLE
from bloomlab.plots.series import row_positions

# Orange for too much and purple for too little, which colour-blind readers can tell apart.
_DIVERGING = mpl.colormaps["PuOr_r"].with_extremes(bad="white")
_RATIO_LIMIT = 10
_MAX_ROOMY_COLUMNS = 6


def ratio_map(rows: pd.DataFrame, ax: Axes, *, y: str = "hash", x: str = "keys") -> None:
    """Measured F over exact F. Cells judged `worse` or `better` are coloured.

    With many columns there is room for two digits only, and cells that match hold a dot.
    """
    row_of = row_positions(rows, ax, y)
    column_of = {value: position for position, value in enumerate(rows[x].unique())}
    norm = colors.LogNorm(1 / _RATIO_LIMIT, _RATIO_LIMIT)
    shades = np.full((len(row_of), len(column_of)), np.nan)
    terse = len(column_of) > _MAX_ROOMY_COLUMNS
    for cell in rows.to_dict("records"):
        row, column = row_of[cell[y]], column_of[cell[x]]
        ratio = np.divide(cell["fpr"] or cell["fpr_high"], cell["fpr_theory"])
        deviates = cell["verdict"] in ("worse", "better")
        shades[row, column] = ratio if deviates else 1
        ax.text(
            column,
            row,
            _ratio_text(ratio, cell, terse),
            ha="center",
            va="center_baseline",
            size="x-small" if terse else "small",
            color="white" if deviates and not 0.28 < ratio < 4 else style.INK,
        )
    edges = [np.arange(length + 1) - 0.5 for length in reversed(shades.shape)]
    mesh = ax.pcolormesh(*edges, shades, norm=norm, cmap=_DIVERGING, edgecolor="white", lw=0.8)
    labels = [style.literal(words.axis(x).value(value), 20) for value in column_of]
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    crowded = max(map(len, labels)) * len(labels) > 30
    ax.set_xticks(range(len(labels)), labels, **(slanted if crowded else {}))
    ax.set_xlabel(words.axis(x).title)
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(
        mesh, ax=ax, label=RATIO_TITLE, location="top", shrink=0.7, aspect=35, pad=0.02
    )
    bar.set_ticks([0.1, 0.3, 1, 3, 10], labels=["≤0.1", "0.3", "1", "3", "≥10"])
    bar.minorticks_off()


def avalanche_map(rows: pd.DataFrame, ax: Axes) -> None:
    """How often flipping each input bit flips each output bit, for one hash."""
    matrix = rows.pivot_table("probability", "input_bit", "output_bit")
    _bit_map(matrix, ax, colors.Normalize(0, 1), "Chance of a flip (ideal 0.5)")
    ax.set(xlabel="Output bit", ylabel="Input bit flipped")


def independence_map(rows: pd.DataFrame, ax: Axes) -> None:
    """The correlation between the flips of each pair of output bits, for one hash."""
    matrix = rows.pivot_table("correlation", "bit_b", "bit_a")
    _bit_map(matrix, ax, colors.Normalize(-1, 1), "Correlation (ideal 0)")
    ax.set(xlabel="Output bit", ylabel="Output bit")


def _ratio_text(ratio: float, cell: dict[Any, Any], terse: bool) -> str:
    doubt = "?" * (cell["verdict"] == "inconclusive")
    if terse and cell["verdict"] not in ("worse", "better"):
        return doubt or "·"
    if ratio < 0.005:
        return "≈0"
    if ratio >= 999.5:
        text = f"{ratio:.0e}".replace("e+0", "e").replace("e+", "e")
    elif ratio >= 9.95:
        text = f"{ratio:.0f}"
    else:
        text = f"{ratio:.{1 if terse and ratio >= 1 else 2}f}".removeprefix("0" * terse)
    return f"<{text}" if cell["fpr"] == 0 else text + doubt


def _bit_map(matrix: pd.DataFrame, ax: Axes, norm: colors.Normalize, title: str) -> None:
    matrix = matrix.reindex(
        index=range(matrix.index.max() + 1), columns=range(int(matrix.columns.max()) + 1)
    )
    image = ax.imshow(
        matrix, norm=norm, cmap=_DIVERGING, origin="lower", aspect="auto", interpolation="none"
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(ticker.MultipleLocator(8))
    ax.grid(False)
    ax.figure.colorbar(image, ax=ax, label=title, fraction=0.04, pad=0.02, aspect=30)
