"""The figures of time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bloomlab import findings, grid, plots, style, words
from bloomlab.chart import Chart, rows_aspect
from bloomlab.plots.speed import MAX_LABELLED_BARS
from bloomlab.study import Study

_NAMED_AXES = "filter strategy target threads run op api hit_rate keys".split()
_MAX_ROWS = 20
_MAX_SIDE_BY_SIDE = 5
_MEDIANS = "Medians of interleaved repetitions."


def kinds(study: Study) -> Iterator[Iterator[Chart]]:
    if not (ratios := study.table("ratios")).empty:
        yield from _against_peers(ratios.rename(columns={"size_bytes": "memory"}), study.caches)
    if not (candidates := study.table("candidates")).empty:
        yield _candidates(candidates)
    if study.timings.empty:
        return
    # The rows of a contest are its finalists, which differ from one size to the next.
    timings = study.timings[~study.timings["case"].isin(ratios.get("case", []))]
    for rows in grid.split(timings, ["case"]):
        hashing = rows["op"] == "hash"
        if hashing.any():
            yield from _hashes(rows[hashing])
        if not hashing.all():
            yield from _filters(rows[~hashing], study.caches)


def _hashes(rows: pd.DataFrame) -> Iterator[Iterator[Chart]]:
    axes = [name for name in ("strategy", "target", "run", "api", "threads") if name in rows]
    rows = rows.assign(strategy=rows["hash"])  # No scheme is timed here.
    by_length = rows["keys"].str.fullmatch(r"bytes-\d+")
    if rows.loc[by_length, "keys"].nunique() >= 3:
        yield _curves(rows[by_length], axes, "key_bytes", "Hashing time against key length", {})
        rows = rows[~by_length]
    if not rows.empty:
        yield _bars(rows, [*axes, "keys"], "Hashing time")


def _filters(rows: pd.DataFrame, caches: dict[str, int]) -> Iterator[Iterator[Chart]]:
    axes = grid.free_axes(rows, _NAMED_AXES, prefer="memory")
    size = "memory" if "memory" in axes else "n"
    if rows[size].nunique() >= 3:
        others = grid.without(axes, size)
        yield _curves(rows, others, "memory", "Time against filter size", caches)
    elif "k" in axes and rows["k"].nunique() >= 3:
        yield _curves(rows, grid.without(axes, "k"), "k", "Time against K", {})
    else:
        yield _bars(rows, axes, "Time")
    for axis in grid.varying(rows, ["target", "threads"]):
        yield _speed_ups(rows, axes, axis)
    trade_offs = ["filter", "strategy", "bits_per_key", "fpr_target", "k"]
    lookups = rows[(rows["op"] == "lookup") & (rows["fpr"] > 0)]
    if grid.varying(lookups, [name for name in ("bits_per_key", "fpr_target") if name in axes]):
        yield _frontiers(lookups, grid.without(axes, *trade_offs))


def _conditions(rows: pd.DataFrame, axes: list[str], *shown: str | None) -> str:
    fixed = grid.held(rows, grid.without(axes, *shown))
    usual = {"threads": 1} | ({"hit_rate": 0} if fixed.get("op") == "insert" else {})
    return words.conditions({name: v for name, v in fixed.items() if usual.get(name) != v})


def _curves(
    rows: pd.DataFrame, axes: list[str], x: str, title: str, caches: dict[str, int]
) -> Iterator[Chart]:
    by = next(iter(grid.most_first(rows, grid.varying(rows, axes))), axes[0])
    for facet in grid.split(rows, grid.without(axes, by)):
        for part in grid.in_batches(facet, by, style.MAX_SERIES):
            conditions = _conditions(part, axes, by)
            yield Chart(
                name=f"time by {x}",
                title=title,
                conditions=conditions,
                caption=_MEDIANS
                + " Bars span the quartiles."
                + " Dashed lines mark the caches." * bool(caches),
                points=part,
                panels=[partial(plots.time_curves, x=x, by=by, caches=caches)],
                finding=findings.of_times(facet, by, conditions, x),
            )


def _bars(rows: pd.DataFrame, axes: list[str], title: str) -> Iterator[Chart]:
    if rows["strategy"].nunique() > _MAX_ROWS:
        rows, axes = grid.without_schemes(rows), [*axes, "scheme"]
    y, *others = grid.most_first(rows, grid.varying(rows, axes)) or axes[:1]
    by = next((name for name in others if rows[name].nunique() <= _MAX_SIDE_BY_SIDE), None)
    for facet in grid.split(rows, grid.without(axes, y, by)):
        for part in grid.in_batches(facet, y, _MAX_ROWS):
            first = next(grid.split(facet, [by] if by else []))
            yield Chart(
                name=f"time by {y}",
                title=f"{title}, by {words.noun(y)}",
                conditions=_conditions(part, axes, y, by),
                caption=_MEDIANS,
                points=part,
                panels=[partial(plots.speed_bars, y=y, by=by)],
                aspect=rows_aspect(min(len(part), MAX_LABELLED_BARS)),
                finding=findings.of_times(first, y, _conditions(first, axes, y)),
            )


def _speed_ups(rows: pd.DataFrame, axes: list[str], axis: str) -> Iterator[Chart]:
    """Over the fewest threads, or over the target that is slowest on the whole."""
    others = grid.without(axes, axis)
    rows = rows[~rows["oversubscribed"]]
    rows = rows[rows.groupby(others, dropna=False)[axis].transform("nunique") > 1]
    if rows.empty:
        return
    slowest = rows.groupby(axis)["ns_per_key"].median().idxmax()
    base = rows[axis].min() if axis == "threads" else slowest
    base_ns = rows["ns_per_key"].where(rows[axis] == base)
    base_ns = base_ns.groupby([rows[name] for name in others], dropna=False).transform("first")
    rows = rows.assign(speed_up=base_ns / rows["ns_per_key"])[
        base_ns.notna() & (rows[axis] != base)
    ]
    y = next(iter(grid.varying(rows, others)), "filter")
    title = f"Speed-up over {words.phrase(axis, base)}"
    for facet in grid.split(rows, grid.without(others, y)):
        for part in grid.in_batches(facet, y, _MAX_ROWS):
            yield Chart(
                name=f"speed-up by {axis}",
                title=f"Speed-up by {words.noun(axis)}",
                conditions=_conditions(part, others, y),
                caption="Ratios of median times.",
                points=part,
                panels=[partial(plots.speed_bars, y=y, by=axis, value="speed_up", title=title)],
                finding=findings.of_speed_ups(part, axis, base, _conditions(part, others, y)),
                aspect=rows_aspect(min(len(part), MAX_LABELLED_BARS)),
            )


def _frontiers(rows: pd.DataFrame, axes: list[str]) -> Iterator[Chart]:
    by = next(iter(grid.varying(rows, ["filter", "strategy"])), "filter")
    for part in grid.split(rows, axes):
        yield Chart(
            name="frontier",
            title="Speed, F and memory",
            conditions=_conditions(part, [*axes, "filter", "strategy"], by),
            caption="A marker's area is its memory. Faint ones are beaten on all three counts.",
            points=part,
            panels=[partial(plots.frontier, by=by)],
        )


def _candidates(rows: pd.DataFrame) -> Iterator[Chart]:
    rows = rows[rows["status"].isin(["recommended", "passed"]) & rows["lookup_ns"].notna()]
    rows = rows.assign(fpr=rows["fpr_promised"], ns_per_key=rows["lookup_ns"])
    for part in grid.split(rows, [name for name in ["run"] if name in rows]):
        if not part.empty:
            yield Chart(
                name="frontier",
                title="Lookup time against memory, of the candidates that passed",
                conditions=_conditions(part, ["n", "run"]),
                caption="Faint markers are beaten on speed, F and memory at once.",
                points=part,
                panels=[partial(plots.frontier, x="bits_per_key")],
            )
            best = part.nsmallest(_MAX_ROWS, "rank")
            yield Chart(
                name="finalists",
                title="Lookup time of the candidates that passed, by rank",
                conditions=_conditions(part, ["n", "run"]),
                caption=_MEDIANS,
                points=best.assign(candidate=best["layout"] + " " + best["strategy"]),
                panels=[partial(plots.speed_bars, y="candidate")],
                aspect=rows_aspect(len(best)),
            )


def _against_peers(rows: pd.DataFrame, caches: dict[str, int]) -> Iterator[Iterator[Chart]]:
    axes = ["op", "api", "keys", "hit_rate", "target", "run"]
    title = "Speed-up over the fastest peer"

    def charts(kind: pd.DataFrame) -> Iterator[Chart]:
        plot = partial(plots.time_curves, x="memory", by="case", caches=caches)
        if kind.groupby("case")["memory"].nunique().max() < 2:
            plot = partial(plots.speed_bars, y="case")
        for part in grid.split(kind, [name for name in axes if name in kind]):
            yield Chart(
                name=f"peers {' '.join(part[['op', 'api', 'keys']].iloc[0])}",
                title=title,
                conditions=_conditions(part, axes),
                caption="Over the fastest peer that keeps to the case's memory and F.",
                points=part,
                panels=[partial(plot, value="ratio", title=title)],
            )

    for kind in grid.split(rows[rows["ratio"].notna()], ["op", "api", "keys"]):
        yield charts(kind)
