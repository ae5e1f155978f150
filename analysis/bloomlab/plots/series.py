"""What plots of several series have in common."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from bloomlab import style, words


class Series(NamedTuple):
    label: str
    look: dict[str, Any]
    rows: pd.DataFrame


def series(rows: pd.DataFrame, by: str) -> list[Series]:
    values = list(rows[by].unique())
    return [
        Series(words.label(by, value), look, rows[rows[by] == value])
        for value, look in zip(values, style.looks(values), strict=True)
    ]


def scale_x(rows: pd.DataFrame, ax: Axes, x: str) -> None:
    """Linear where the values are evenly spaced, and logarithmic where they grow by factors."""
    values = np.sort(rows[x].unique())
    write = words.axis(x).value
    steps = np.diff(values)
    if len(values) > 1 and values[-1] >= 8 * values[0] > 0 and steps.max() > 3 * steps.min():
        style.log_scale(ax, "x", write, most=6)
        if x in ("memory", "key_bytes"):
            octaves = int(np.ceil(np.log2(values[-1] / values[0]) / 5.5))
            ax.xaxis.set_major_locator(ticker.LogLocator(2**octaves, numticks=99))
    else:
        whole = bool((values % 1 == 0).all())
        ax.xaxis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 4, 5, 10], integer=whole))
        ax.xaxis.set_major_formatter(lambda value, _: write(value))
    ax.set_xlabel(words.axis(x).title)
    if len(values) > 1:
        scale = ax.xaxis.get_transform()
        low, high = scale.transform(values[[0, -1]].astype(float))
        margin = 0.06 * (high - low)
        ax.set_xlim(*scale.inverted().transform(np.array([low - margin, high + margin])))


def row_positions(rows: pd.DataFrame, ax: Axes, y: str) -> dict[Any, int]:
    """Gives each value of `y` a named row."""
    values = rows[y].unique()
    style.name_rows(ax, [words.label(y, value) for value in values])
    return {value: position for position, value in enumerate(values)}


def dodged(rows: pd.DataFrame, ax: Axes, y: str, by: str | None) -> list[tuple[Series, Any]]:
    """Each series with its places: side by side within the rows."""
    positions = row_positions(rows, ax, y)
    lines = series(rows, by or y)
    step = 0.85 / len(lines) if by else 0
    if by:
        for position in list(positions.values())[1::2]:
            ax.axhspan(position - 0.5, position + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
    return [
        (line, line.rows[y].map(positions) + step * (index - (len(lines) - 1) / 2))
        for index, line in enumerate(lines)
    ]
