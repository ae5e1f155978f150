"""Times and speed-ups."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bloomlab import style, words
from bloomlab.plots.accuracy import FPR_TITLE
from bloomlab.plots.series import dodged, scale_x, series

TIME_TITLE = "Time per key, ns"
MAX_LABELLED_BARS = 28
_BESIDE: dict[str, Any] = {
    "textcoords": "offset fontsize",
    "va": "center_baseline",
    "size": "small",
}


def time_curves(
    rows: pd.DataFrame,
    ax: Axes,
    *,
    x: str,
    by: str = "layout",
    value: str = "ns_per_key",
    title: str = TIME_TITLE,
    caches: Mapping[str, int] | None = None,
) -> None:
    """A line of `value` for each value of `by`. `caches` marks sizes in bytes on the x axis."""
    scale_x(rows, ax, x)
    lines = series(rows, by)
    for label, look, unsorted in lines:
        line = unsorted.sort_values(x)
        ax.plot(line[x], line[value], label=style.literal(label), zorder=3, **look)
        if value == "ns_per_key" and "ns_low" in line:
            ax.vlines(line[x], line["ns_low"], line["ns_high"], color=look["color"], linewidth=0.8)
    if value != "ns_per_key":
        ax.axhline(1, color=style.INK, linewidth=0.6)
        ax.update_datalim([(rows[x].min(), 1)])
        ax.autoscale_view()
    if rows[value].max() > 8 * rows[value].min():
        style.log_scale(ax, "y", words.number)
    else:
        ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
    _mark_caches(ax, caches or {})
    ax.set_ylabel(title)
    entries = [(line.label, style.swatch(**line.look)) for line in lines]
    style.legend(ax, entries, gap=1.4 if caches else 0.2)


def speed_bars(
    rows: pd.DataFrame,
    ax: Axes,
    *,
    y: str,
    by: str | None = None,
    value: str = "ns_per_key",
    title: str = TIME_TITLE,
) -> None:
    """A mark at `value` for each value of `y` and, side by side, of `by`. A few get numbers."""
    groups = dodged(rows, ax, y, by)
    logarithmic = rows[value].max() > 30 * rows[value].min()
    for group, places in groups:
        amounts = group.rows[value]
        # Stems with markers, since a bar's colour is lost in grey print.
        if not logarithmic:
            ax.hlines(places, 0, amounts, color=group.look["color"])
        ax.plot(amounts, places, linestyle="", clip_on=False, zorder=3, **group.look)
        if len(rows) <= MAX_LABELLED_BARS:
            for place, amount in zip(places, amounts, strict=True):
                ax.annotate(words.number(amount), (amount, place), (0.7, 0), **_BESIDE)
    if value != "ns_per_key":
        ax.axvline(1, color=style.INK, linewidth=0.6)
    if logarithmic:
        style.log_scale(ax, "x", words.number)
        ax.margins(x=0.15)
    else:
        ax.set_xlim(0, 1.18 * max(rows[value].max(), value != "ns_per_key"))
    ax.set_xlabel(title)
    if by:
        style.legend(ax, [(g.label, style.swatch(linestyle="", **g.look)) for g, _ in groups])


def frontier(rows: pd.DataFrame, ax: Axes, *, x: str = "fpr", by: str = "layout") -> None:
    """Time against `fpr` or `bits_per_key`. Points beaten on speed, F and memory are faint."""
    rows = rows.assign(bits_per_key=rows["m"] / rows["n"], unbeaten=unbeaten(rows))
    area = style.swatch().get_markersize() ** 2 * 3 / rows["bits_per_key"].max()
    groups = series(rows, by)
    for _, look, group in groups:
        ax.scatter(
            group[x],
            group["ns_per_key"],
            s=area * group["bits_per_key"],
            color=look["color"],
            marker=look["marker"],
            alpha=np.where(group["unbeaten"], 1, 0.35),  # type: ignore[arg-type]
            linewidths=0,
            zorder=3,
        )
    entries: list[tuple[str, Artist]] = [
        (group.label, style.swatch(linestyle="", **group.look)) for group in groups
    ]
    if x == "fpr":
        style.log_scale(ax, "x", words.rate, most=5)
        for bits in sorted(set(rows["bits_per_key"].agg(["min", "max"]).round())):
            dot = style.swatch(color=style.FAINT, marker="o", ls="", ms=(area * bits) ** 0.5)
            entries.append((words.phrase("bits_per_key", bits), dot))
    ax.set_ylim(0, 1.1 * rows["ns_per_key"].max())
    ax.set(xlabel=FPR_TITLE if x == "fpr" else words.axis(x).title, ylabel=TIME_TITLE)
    style.legend(ax, entries)


def unbeaten(rows: pd.DataFrame) -> list[bool]:
    """For each row, whether no other is faster with no more F and memory (to within 1%)."""
    time = rows["ns_per_key"].to_numpy()
    costs = np.column_stack([rows["fpr"], rows["m"] / rows["n"]])
    return [
        not ((time < own_time) & (costs <= 1.01 * own_costs).all(axis=1)).any()
        for own_time, own_costs in zip(time, costs, strict=True)
    ]


def _mark_caches(ax: Axes, caches: Mapping[str, int]) -> None:
    low, high = ax.get_xlim()
    marked = {name: num_bytes for name, num_bytes in caches.items() if low < num_bytes < high}
    if not marked:
        return
    for num_bytes in marked.values():
        ax.axvline(num_bytes, color=style.FAINT, linewidth=0.7, linestyle="--")
    # As minor ticks above the axes, the names cannot fall on the data.
    ax.xaxis.set_minor_locator(ticker.FixedLocator(list(marked.values())))
    ax.xaxis.set_minor_formatter(ticker.FixedFormatter(list(marked)))
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params(axis="x", which="minor", bottom=False, labelbottom=False, labeltop=True, pad=0)
