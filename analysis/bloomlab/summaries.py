"""The tables of a report."""

from collections.abc import Iterator

from bloomlab import findings, words
from bloomlab.study import Study
from bloomlab.tables import Columns, Table

_FILTER: Columns = {
    "layout": ("Layout", None),
    "strategy": ("Hash", None),
    "hash_bits": ("Hash bits", words.count),
    "keys": ("Keys", None),
    "n": ("N", words.count),
    "m": ("M", words.count),
    "k": ("K", words.count),
}
_RESULTS: Columns = {
    "grid": ("Grid", None),
    **_FILTER,
    "fpr": ("F", words.rate),
    "fpr_low": ("95% from", words.rate),
    "fpr_high": ("95% to", words.rate),
    "fpr_theory": ("Theory", words.rate),
    "fpr_textbook": ("Textbook", words.rate),
    "verdict": ("Verdict", None),
    "diagnosis": ("Diagnosis", None),
}
_WORK: Columns = {
    "op": ("Operation", None),
    "api": ("Calls", None),
    "hit_rate": ("Hits", words.rate),
    "target": ("Target", None),
}
_TIMINGS: Columns = {
    "case": ("Case", None),
    "library": ("Library", None),
    **_FILTER,
    **_WORK,
    "batch": ("Batch", lambda keys: words.count(keys) if keys else ""),
    "threads": ("Threads", words.count),
    "oversubscribed": ("Oversubscribed", None),
    "ns_per_key": ("ns per key", words.number),
    "fpr": ("F", words.rate),
}
_RATIOS: Columns = {
    "case": ("Case", None),
    "keys": ("Keys", None),
    **_WORK,
    "size_bytes": ("Size", words.size),
    "ours": ("bloomlab", None),
    "ours_ns": ("bloomlab, ns", words.number),
    "peer": ("Peer", None),
    "peer_ns": ("Peer, ns", words.number),
    "ratio": ("Speed-up", words.times),
    "best": ("Fastest choice", None),
    "best_ns": ("Its time, ns", words.number),
    "best_ratio": ("Its speed-up", words.times),
}
_FLOOR: Columns = {"size_bytes": ("Size", words.size), "ns_per_key": ("ns per key", words.number)}
_CANDIDATES: Columns = {
    "rank": ("Rank", words.count),
    "status": ("Status", None),
    **_FILTER,
    "fpr_promised": ("F", words.rate),
    "fpr_ratio": ("Measured / theory", words.number),
    "lookup_ns": ("Lookup, ns", words.number),
    "insert_ns": ("Insert, ns", words.number),
    "cause": ("Cause", None),
}
_QUALITY: Columns = {
    "hash": ("Hash", None),
    "keys": ("Keys", None),
    "test": ("Test", None),
    "value": ("Value", words.number),
    "expected": ("Expected", words.number),
    "z": ("z", words.number),
    "verdict": ("Verdict", None),
}


def summaries(study: Study) -> Iterator[Table]:
    results = study.table("results")
    if not results.empty:
        results = results.loc[(~findings.deviates(results)).sort_values(kind="stable").index]
    timings = study.table("timings")
    if "oversubscribed" in timings:
        timings["oversubscribed"] = timings["oversubscribed"].map({True: "yes"})
    for name, title, rows, columns in (
        ("candidates", "Candidates", study.table("candidates"), _CANDIDATES),
        ("ratios", "Against the fastest peer", study.table("ratios"), _RATIOS),
        ("floor", "The floor: one random read per key", study.table("floor"), _FLOOR),
        ("results", "False-positive rates, deviations first", results, _RESULTS),
        ("timings", "Times", timings, _TIMINGS),
        ("quality", "Hash quality", study.table("quality"), _QUALITY),
    ):
        if not rows.empty:
            yield Table.of(name, title, rows, {"run": ("Run", None), **columns})
