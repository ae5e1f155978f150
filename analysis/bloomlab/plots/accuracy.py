"""Measured F against theory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bloomlab import style, words
from bloomlab.plots.series import Series, dodged, scale_x, series

FPR_TITLE = "F, false-positive rate"
RATIO_TITLE = "Measured / theory"
_VISIBLE_DIFFERENCE = 0.03
_MAX_TEXTBOOK_CURVES = 4

_Entries = list[tuple[str, Artist]]


def fpr_curves(rows: pd.DataFrame, ax: Axes, *, x: str, by: str = "layout") -> None:
    """Measured F over the exact curve, for each value of `by`. Along K, rings mark the best."""
    lines = series(rows.sort_values(x, kind="stable"), by)
    scale_x(rows, ax, x)
    style.log_scale(ax, "y", words.rate)
    for line in lines:
        _measurements(ax, line, line.rows[x], 1)
    entries = [*_names(lines), *_theory(ax, lines, x), *_textbook(ax, lines, x)]
    if x == "k":
        entries += _best_k(ax, lines)
    ax.set_ylabel(FPR_TITLE)
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.4))
    style.legend(ax, entries + _bound_entry(rows, "y"))


def ratio_curves(rows: pd.DataFrame, ax: Axes, *, x: str, by: str = "layout") -> None:
    """The panel beneath `fpr_curves`: measured F over exact F."""
    scale_x(rows, ax, x)
    style.log_scale(ax, "y", words.number, most=4)
    ax.axhline(1, color=style.INK, linewidth=0.6)
    lines = series(rows, by)
    # Nudged apart, so that each interval can be seen; the limits stay those of the panel above.
    scale = ax.xaxis.get_transform()
    spots = scale.transform(np.sort(rows[x].unique()).astype(float))
    width = float(np.ptp(spots))
    step = min(0.012 * width, 0.6 * width / len(spots) / len(lines))
    for index, line in enumerate(lines):
        nudged = scale.transform(line.rows[x].to_numpy(float)) + step * (
            index - (len(lines) - 1) / 2
        )
        places = scale.inverted().transform(nudged)
        _measurements(ax, line, places, line.rows["fpr_theory"], shrink=0.7)
    ax.set_ylim(_ratio_limits(rows))
    ax.set_ylabel(RATIO_TITLE.replace(" /", "\n/"))


def memory_curves(rows: pd.DataFrame, ax: Axes, *, by: str = "layout") -> None:
    """The bits per key that sizing took, against the F that it was asked for."""
    scale_x(rows, ax, "fpr_target")
    lines = series(rows.sort_values("fpr_target", kind="stable"), by)
    for line in lines:
        ax.plot(line.rows["fpr_target"], line.rows["m"] / line.rows["n"], **line.look)
    ax.set_ylim(bottom=0)
    ax.set_ylabel(words.axis("bits_per_key").title)
    style.legend(ax, _names(lines))


def fpr_dots(rows: pd.DataFrame, ax: Axes, *, y: str, by: str | None = None) -> None:
    """Measured and exact F, in a row for each value of `y`."""
    style.log_scale(ax, "x", words.rate, most=5)
    tick: dict[str, Any] = {"color": style.INK, "marker": "|", "markersize": 11, "linestyle": ""}
    lines = dodged(rows, ax, y, by)
    for line, places in lines:
        _measurements(ax, line, places, 1, along="x")
        ax.plot(line.rows["fpr_theory"], places, **tick)
    ax.set_xlabel(FPR_TITLE)
    entries = _names([line for line, _ in lines]) if by else []
    style.legend(ax, [*entries, ("exact theory", style.swatch(**tick)), *_bound_entry(rows, "x")])


def ratio_dots(rows: pd.DataFrame, ax: Axes, *, y: str, by: str | None = None) -> None:
    """Measured F over exact F, in a row for each value of `y`."""
    style.log_scale(ax, "x", words.times, most=5)
    ax.axvline(1, color=style.INK, linewidth=0.6)
    lines = dodged(rows, ax, y, by)
    for line, places in lines:
        _measurements(ax, line, places, line.rows["fpr_theory"], along="x")
    ax.set_xlim(_ratio_limits(rows))
    if not by:
        ratios = [
            words.number(ratio) if ratio else "" for ratio in rows["fpr"] / rows["fpr_theory"]
        ]
        margin = ax.secondary_yaxis("right")
        margin.set_yticks(range(len(rows)), ratios)
        margin.tick_params(length=0)
        margin.spines[:].set_visible(False)
    ax.set_xlabel(RATIO_TITLE)
    if entries := (_names([line for line, _ in lines]) if by else []) + _bound_entry(rows, "x"):
        style.legend(ax, entries)


def _measurements(
    ax: Axes, line: Series, places: Any, unit: Any, along: str = "y", shrink: float = 1
) -> None:
    """Points with their 95% intervals; where nothing was seen, an arrow from the upper bound."""
    value, low, high = ((line.rows[c] / unit).to_numpy() for c in ("fpr", "fpr_low", "fpr_high"))
    places, seen = np.asarray(places), value > 0
    order = slice(None, None, 1 if along == "y" else -1)
    size = shrink * style.swatch().get_markersize()
    colour = line.look["color"]
    intervals = ax.vlines if along == "y" else ax.hlines
    intervals(places[seen], low[seen], high[seen], color=colour, linewidth=0.8, zorder=3)
    ax.plot(*(places[seen], value[seen])[order], ls="", ms=size, zorder=4, **line.look)
    ax.plot(*(places[~seen], high[~seen])[order], color=colour, **_arrow(along, size))


def _arrow(along: str, size: float) -> dict[str, Any]:
    """A bar with an arrow that points to smaller values."""
    outline = [(-0.4, 0), (0.4, 0), (0, 0), (0, -1), (-0.25, -0.6), (0, -1), (0.25, -0.6), (0, -1)]
    marker = [corner if along == "y" else corner[::-1] for corner in [*outline, (0, 0)]]
    return {"marker": marker, "markersize": 3.5 * size, "fillstyle": "none", "linestyle": ""}


def _bound_entry(rows: pd.DataFrame, along: str) -> _Entries:
    if (rows["fpr"] > 0).all():
        return []
    return [("upper bound", style.swatch(color=style.INK, **_arrow(along, 3.5)))]


def _names(lines: Sequence[Series]) -> _Entries:
    return [(line.label, style.swatch(linestyle="", **line.look)) for line in lines]


def _shared(lines: Sequence[Series], x: str, column: str) -> bool:
    """Whether all series have the same curve, which is then drawn once."""
    values = pd.concat(line.rows for line in lines).groupby(x)[column]
    return len(lines) > 1 and bool((values.max() <= 1.001 * values.min()).all())


def _curves(ax: Axes, lines: Sequence[Series], x: str, column: str, linestyle: str) -> Artist:
    if _shared(lines, x, column):
        curve = pd.concat(line.rows for line in lines).groupby(x)[column].first()
        ax.plot(curve.index, curve, color=style.INK, linestyle=linestyle)
    else:
        for line in lines:
            ax.plot(line.rows[x], line.rows[column], color=line.look["color"], linestyle=linestyle)
    return style.swatch(color=style.INK, linestyle=linestyle)


def _theory(ax: Axes, lines: Sequence[Series], x: str) -> _Entries:
    return [("exact theory", _curves(ax, lines, x, "fpr_theory", "-"))]


def _textbook(ax: Axes, lines: Sequence[Series], x: str) -> _Entries:
    """Drawn where it can be told from the exact curve, and would make no tangle."""
    rows = pd.concat(line.rows for line in lines)
    differs = ((rows["fpr_textbook"] / rows["fpr_theory"] - 1).abs() > _VISIBLE_DIFFERENCE).any()
    if differs and (len(lines) <= _MAX_TEXTBOOK_CURVES or _shared(lines, x, "fpr_textbook")):
        return [("textbook", _curves(ax, lines, x, "fpr_textbook", ":"))]
    return []


def _best_k(ax: Axes, lines: Sequence[Series]) -> _Entries:
    ring: dict[str, Any] = {"color": style.INK, "marker": "o", "fillstyle": "none", "ls": ""}
    ring["markersize"] = 2.2 * style.swatch().get_markersize()
    for line in lines:
        best = line.rows.nsmallest(1, "fpr_theory")
        ax.plot(best["k"], best["fpr_theory"], **ring)
    return [("best K tried", style.swatch(**ring))]


def _ratio_limits(rows: pd.DataFrame) -> tuple[float, float]:
    """Spans 1 and the intervals. A loose upper bound says little, and may not stretch the scale."""
    ends = rows[["fpr_low", "fpr_high"]].div(rows["fpr_theory"], axis=0)
    telling = (rows["fpr"] > 0) | (ends["fpr_high"] <= 10)
    values = ends[telling if telling.any() else ~telling].to_numpy().ravel()
    values = values[np.isfinite(values) & (values > 0)]
    low, high = values.min(initial=0.95), values.max(initial=1.05)
    margin = (high / low) ** 0.1
    return low / margin, high * margin
