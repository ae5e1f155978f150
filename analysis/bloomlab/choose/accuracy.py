"""The figures of measured F."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from bloomlab import findings, grid, plots, style, words
from bloomlab.chart import Chart, rows_aspect
from bloomlab.study import Study

_NAMED_AXES = ["layout", "strategy", "hash_bits", "keys", "run"]
_CURVE_AXES = ["k", "hash_bits", "bits_per_key", "n", "fpr_target", "memory"]
_MAX_ROWS = 28
_MAX_COLUMNS = 14
_MAX_SIDE_BY_SIDE = 5
_POINTS = "Points are measured, with 95% intervals; an arrow is an upper bound."


def kinds(study: Study) -> Iterator[Iterator[Chart]]:
    """For each kind of figure, its charts: those that show a fault first."""
    if not (stages := study.table("results", "compare")).empty:
        cell = [name for name in ("strategy", "layout", "keys", "run") if name in stages]
        latest = stages.drop_duplicates(cell, keep="last").assign(grid="")
        yield _maps(latest, cell, "strategy", "layout")
    if study.results.empty:
        return
    for rows in grid.split(study.results, ["grid"]):
        axes = grid.free_axes(rows, _NAMED_AXES)
        varied = grid.varying(rows, axes)
        curves = grid.most_first(rows, grid.varying(rows, [x for x in _CURVE_AXES if x in axes], 3))
        # A second axis gets curves of its own only if it has enough points to show a shape.
        for x in dict.fromkeys(curves[:1] + grid.varying(rows, curves, 5)):
            yield _curves(rows, axes, x)
        names = [name for name in ("strategy", "keys", "layout") if name in varied]
        y, *others = [*names, *grid.without(varied, *names)] or ["strategy"]
        if names and others and (len(names) > 1 or not curves):
            yield _maps(rows, axes, y, others[0])
        if not curves:
            yield _dots(rows, axes, y, others)


def _facets(rows: pd.DataFrame, axes: list[str]) -> Iterator[pd.DataFrame]:
    """A part for each combination of the axes: the first, then those with most deviations."""
    if not axes:
        return iter([rows])
    facet = rows.groupby(axes, sort=False, dropna=False).ngroup()
    faults = findings.deviates(rows).groupby(facet).sum()
    order = faults.iloc[1:].sort_values(ascending=False, kind="stable").index
    return (rows[facet == number] for number in [0, *order])


def _conditions(rows: pd.DataFrame, axes: list[str], *shown: str | None) -> str:
    fixed = grid.held(rows, grid.without([*axes, "k"], *shown))
    best_k = "best K" * ("k" not in [*axes, *fixed])
    return ", ".join(filter(None, [words.conditions(fixed), best_k]))


def _curves(rows: pd.DataFrame, axes: list[str], x: str) -> Iterator[Chart]:
    if x != "k" and grid.varying(rows, [name for name in axes if name == "k"], 5):
        axes = grid.without(axes, "k")
        best = rows.sort_values("fpr_theory", kind="stable").drop_duplicates(axes)
        rows = best.sort_index()
    preferred = ["bits_per_key"] * (x == "k" and "bits_per_key" in axes) + axes
    by = next(iter(grid.varying(rows, grid.without(preferred, x))), "layout")
    for facet in _facets(rows, grid.without(axes, x, by)):
        for part in grid.in_batches(facet, by, style.MAX_SERIES):
            conditions = _conditions(part, axes, x, by)
            if x == "fpr_target" and by == "layout" and part[by].nunique() > 1:
                yield _memory(part, conditions)
            yield Chart(
                name=f"fpr by {x}",
                title=f"F against {words.noun(x)}",
                conditions=conditions,
                caption=f"{_POINTS} Lines are theory.",
                points=part,
                panels=[partial(f, x=x, by=by) for f in (plots.fpr_curves, plots.ratio_curves)],
                aspect=0.9,
                finding=findings.of_curves(part, x, by, conditions),
            )


def _memory(rows: pd.DataFrame, conditions: str) -> Chart:
    """Layouts that are sized for one F differ in memory alone."""
    return Chart(
        name="memory by fpr",
        title="Memory against the F sized for",
        conditions=conditions,
        caption="The least memory whose exact F meets the target.",
        points=rows,
        panels=[plots.memory_curves],
        finding=findings.of_memory(rows, conditions),
    )


def _maps(rows: pd.DataFrame, axes: list[str], y: str, x: str) -> Iterator[Chart]:
    others = grid.without(axes, x, y)
    caption = (
        "Coloured cells differ from theory, and pale ones match it. "
        "< marks an upper bound, and ? a cell that could not be judged."
    )
    if len(rows.drop_duplicates(others)) > 4:
        rows, others = _most_telling(rows, y, x), []
        caption += " Each shows the furthest of its cells that deviate, or else the most precise."
    if y == "strategy" and rows[y].nunique() > _MAX_COLUMNS:
        rows = grid.without_schemes(rows)
        axes, others = [*axes, "scheme"], [*others, "scheme"]
    for facet in _facets(rows, others):
        for band in grid.in_batches(facet, y, _MAX_ROWS):
            for part in grid.in_batches(band, x, _MAX_COLUMNS):
                yield Chart(
                    name=f"map of {y} by {x}",
                    title=f"Measured over exact F, by {words.noun(y)} and {words.noun(x)}",
                    conditions=_conditions(part, axes, x, y),
                    caption=caption,
                    points=part,
                    panels=[partial(plots.ratio_map, y=y, x=x)],
                    aspect=0.18 + rows_aspect(max(4, part[y].nunique())),
                )


def _most_telling(rows: pd.DataFrame, y: str, x: str) -> pd.DataFrame:
    ratio = rows["fpr"].where(rows["fpr"] > 0, rows["fpr_high"]) / rows["fpr_theory"]
    distance = pd.Series(np.abs(np.log(ratio))).where(findings.deviates(rows), 0)
    ranked = rows.assign(distance=distance).sort_values(
        ["distance", "false_positives"], ascending=False
    )
    return rows.loc[ranked.drop_duplicates([y, x]).index.sort_values()]


def _dots(rows: pd.DataFrame, axes: list[str], y: str, others: list[str]) -> Iterator[Chart]:
    by = others[0] if others else None
    if by and rows[by].nunique() > _MAX_SIDE_BY_SIDE:
        return  # The heat map says it better.
    for facet in _facets(rows, grid.without(axes, y, by)):
        for part in grid.in_batches(facet, y, _MAX_ROWS):
            one_theory = len(part) > 1 and part["fpr_theory"].max() < 1.1 * part["fpr_theory"].min()
            plot = plots.ratio_dots if one_theory else plots.fpr_dots
            yield Chart(
                name=f"{'ratio' if one_theory else 'fpr'} by {y}",
                title=f"{'Measured over exact F' if one_theory else 'F'}, by {words.noun(y)}",
                conditions=_conditions(part, axes, y, by),
                caption=_POINTS,
                points=part,
                panels=[partial(plot, y=y, by=by)],
                aspect=rows_aspect(part[y].nunique() + 0.45 * (len(part) - part[y].nunique())),
            )
