"""What the runs show, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from bloomlab import grid, words
from bloomlab.runs import Run
from bloomlab.study import Study

_MAX_FAULTS = 8
_VERDICTS = {
    "matches": "at exact theory",
    "worse": "worse",
    "better": "better",
    "inconclusive": "inconclusive",
}


def deviates(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows["verdict"].isin(["worse", "better"])


def headlines(study: Study) -> Iterator[str]:
    for name, run in study.runs.items():
        if not run.complete:
            yield _unfinished(name, run)
    if not (candidates := study.table("candidates")).empty:
        yield from _choices(candidates)
    if not study.results.empty:
        yield from _verdicts(study.results)
        yield from _faults(study.results)
    if not (ratios := study.table("ratios")).empty:
        yield from _contests(ratios)


def caveats(study: Study) -> Iterator[str]:
    rows = study.results
    if not rows.empty:
        if not (unseen := rows[rows["false_positives"] == 0]).empty:
            yield (
                f"No false positive was seen in {_cells(unseen)}, so F there is an upper bound, "
                f"of {words.span(unseen['fpr_high'], words.rate)}."
            )
        for limit, cause in (("budget", "the budget"), ("keys", "a shortage of keys")):
            if "limit" in rows and not (short := rows[rows["limit"] == limit]).empty:
                yield f"In {_cells(short)}, {cause} stopped the run short of the asked precision."
        if "stable" in rows and len(unstable := rows.loc[rows["stable"].eq(False), "hash"]):
            yield f"Not stable between processes or platforms: {words.listed(unstable.unique())}."
    if not study.timings.empty and (crowded := study.timings["oversubscribed"].sum()):
        yield (
            f"Oversubscribed: {words.counted(crowded, 'timed row')} had more threads than usable "
            "cores, and cannot show scaling."
        )
    hashes = {
        name for table in ("results", "timings") for name in study.table(table).get("hash", [])
    }
    if retired := sorted(hashes & {"aes-v1", "foldmul-v1", "wyhash-v1"}):
        yield f"Retired, and named without -v1 by release 0.1.0: {words.listed(retired)}."
    if "fpr_check" in study.timings and not (off := study.timings.query("fpr_check != 'ok'")).empty:
        yield (
            f"F was off its theory in {words.counted(len(off), 'timed row')}, "
            f"with {words.listed(off['strategy'].unique())}."
        )


def of_curves(rows: pd.DataFrame, x: str, by: str, conditions: str) -> str:
    """What one figure of F against `x` shows, if false positives were seen all over it."""
    if (rows["fpr"] == 0).any() or rows[x].nunique() < 2:
        return ""
    if x == "k":
        # Neighbours of the best K differ by less than the noise, so theory picks it.
        best = rows.loc[rows.groupby(by, sort=False)["fpr_theory"].idxmin()].to_dict("records")
        clauses = (
            f"{c['k']} for {words.phrase(by, c[by])} (F = {words.rate(c['fpr'])})" for c in best
        )
        return f"Of those tried, the best K is {words.listed(clauses)}; {conditions}."
    if rows[by].nunique() > 1:
        at = rows[x].value_counts(sort=False).sort_index().loc[lambda n: n == n.max()].index
        middle = at[len(at) // 2]
        low, high = _extremes(rows[rows[x] == middle], "fpr")
        if low["fpr_high"] >= high["fpr_low"]:  # Noise alone could order them so.
            return ""
        where, ends = f"At {words.phrase(x, middle)}, F runs", by
    else:
        low, high = _extremes(rows, x)
        where, ends = "F goes", x
    return (
        f"{where} from {words.rate(low['fpr'])} ({words.phrase(ends, low[ends])}) "
        f"to {words.rate(high['fpr'])} ({words.phrase(ends, high[ends])}); {conditions}."
    )


def of_memory(rows: pd.DataFrame, conditions: str) -> str:
    target = rows["fpr_target"].min()
    low, high = _extremes(rows[rows["fpr_target"] == target], "bits_per_key")
    return (
        f"An F of {words.rate(target)} takes from {words.number(low['bits_per_key'])} bits per key "
        f"({low['layout']}) to {words.number(high['bits_per_key'])} ({high['layout']}); "
        f"{conditions}."
    )


def of_times(rows: pd.DataFrame, by: str, conditions: str, x: str | None = None) -> str:
    """The fastest and the slowest value of `by`, at the least `x`."""
    if x and rows[by].nunique() > 1:
        rows = rows.sort_values(x).drop_duplicates(by)
        conditions += f", {words.phrase(x, rows[x].min())}"
    elif x:
        by = x
    low, high = _extremes(rows, "ns_per_key")
    fastest = f"{words.number(low['ns_per_key'])} ns ({words.phrase(by, low[by])})"
    slowest = f"{words.number(high['ns_per_key'])} ns ({words.phrase(by, high[by])})"
    times = f"from {fastest} to {slowest}" if len(rows) > 1 else fastest
    return f"A key takes {times}; {conditions}."


def of_speed_ups(rows: pd.DataFrame, axis: str, base: Any, conditions: str) -> str:
    best = rows.groupby(axis)["speed_up"].median().idxmax()
    gains = words.span(rows.loc[rows[axis] == best, "speed_up"], words.times)
    return (
        f"With {words.phrase(axis, best)}, the speed is {gains} that with "
        f"{words.phrase(axis, base)}; {conditions}."
    )


def _extremes(rows: pd.DataFrame, column: str) -> tuple[dict[Any, Any], dict[Any, Any]]:
    ordered = rows.sort_values(column, kind="stable").to_dict("records")
    return ordered[0], ordered[-1]


def _cells(rows: pd.DataFrame) -> str:
    return words.counted(len(rows), "cell")


def _unfinished(name: str, run: Run) -> str:
    planned = run.manifest.get("cells")
    done = f", with {len(run.table('results')):,} of its {planned:,} cells" if planned else ""
    return f"The run {name} is unfinished{done}. Give its command again to finish it."


def _verdicts(rows: pd.DataFrame) -> Iterator[str]:
    if not (missing := rows[rows["false_negatives"] > 0]).empty:
        yield f"Inserted keys were reported absent in {_cells(missing)}: a filter is broken."
    if len(rows) == 1:
        cell = rows.iloc[0]
        low, high, theory = map(words.rate, cell[["fpr_low", "fpr_high", "fpr_theory"]])
        seen = f"{words.rate(cell['fpr'])} (95% interval {low} to {high})"
        yield (
            f"F is {seen if cell['fpr'] else f'below {high}'}, and exact theory gives {theory}. "
            f"Verdict: {cell['verdict']}."
        )
        return
    counts = rows["verdict"].value_counts()
    tally = (f"{counts[v]:,} {text}" for v, text in _VERDICTS.items() if v in counts)
    sound = (rows["verdict"] == "matches").groupby(rows["strategy"], sort=False).all()
    if sound.all():
        yield f"All {_cells(rows)} match exact theory."
        return
    yield f"{_cells(rows)} were measured: {words.listed(tally)}."
    if sound.any():
        yield f"At theory in every cell: {words.listed(sound.index[sound])}."


def _faults(rows: pd.DataFrame) -> Iterator[str]:
    """For each strategy that deviates, the worst first: where, by how much and why."""
    faulty = rows[deviates(rows)].assign(ratio=lambda cells: cells["fpr"] / cells["fpr_theory"])
    parts = sorted(grid.split(faulty, ["strategy"]), key=lambda part: -part["ratio"].max())
    for part in parts[:_MAX_FAULTS]:
        low, high = _extremes(part, "ratio")
        cell = high if high["verdict"] == "worse" else low
        tried = rows[rows["strategy"] == cell["strategy"]]
        direction = " or ".join(part["verdict"].unique())
        where = words.conditions({name: cell[name] for name in ("layout", "keys", "n", "k")})
        causes = [cause.partition(":")[0] for cause in cell["diagnosis"].split("; ") if cause]
        yield (
            f"{cell['strategy']} is {direction} than theory in {len(part):,} of {_cells(tried)}. "
            f"At the furthest, F is {words.rate(cell['fpr'])} in place of "
            f"{words.rate(cell['fpr_theory'])} ({where})."
            + f" Diagnosis: {'; '.join(causes)}."
            * bool(causes)
        )
    if rest := parts[_MAX_FAULTS:]:
        yield f"Also off theory: {words.listed(part['strategy'].iloc[0] for part in rest)}."


def _choices(candidates: pd.DataFrame) -> Iterator[str]:
    for best in candidates[candidates["status"] == "recommended"].to_dict("records"):
        yield (
            f"Use {best['layout']} with {best['hash']}/{best['scheme']} and K = {best['k']:.0f}: "
            f"{words.number(best['m'] / 8e6)} MB for {words.count(best['n'])} keys at "
            f"F = {words.rate(best['fpr_promised'])}, and {words.number(best['lookup_ns'])} ns "
            "per lookup."
        )
    if not (candidates["status"] == "recommended").any():
        yield "No candidate can be recommended."
    rejected = (candidates["status"] == "rejected").sum()
    yield (
        f"Of {words.counted(len(candidates), 'candidate')}, {rejected:,} were rejected; "
        "the table gives each one's cause."
    )


def _contests(ratios: pd.DataFrame) -> Iterator[str]:
    contested = ratios[ratios["ratio"].notna()]
    for part in grid.split(contested, ["op", "api", "target"]):
        median = f" (median {words.times(part['ratio'].median())})"
        yield (
            f"bloomlab runs at {words.span(part['ratio'], words.times)} the speed of the fastest "
            f"peer{median * (len(part) > 2)}; "
            f"{words.conditions(grid.held(part, ['op', 'api', 'target']))}."
        )
    if "best_ratio" in ratios and len(best := ratios["best_ratio"].dropna()):
        yield (
            "Those figures are for default options. With its fastest layout and hash, bloomlab "
            f"runs at {words.span(best, words.times)} the speed of the fastest peer."
        )
    if lost := (contested["ratio"] < 1).sum():
        yield f"A peer is faster in {lost} of {words.counted(len(contested), 'contest')}."
    if alone := len(ratios) - len(contested):
        yield f"No peer was eligible in {words.counted(alone, 'contest')}."
