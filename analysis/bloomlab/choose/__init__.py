"""Chooses the figures of a report from the axes that its runs vary."""

import dataclasses
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator

from bloomlab.chart import Chart
from bloomlab.choose import accuracy, quality, speed
from bloomlab.study import Study

MAX_OF_A_KIND = 6
MAX_CHARTS = 48


def charts(*folders: str | os.PathLike[str]) -> dict[str, Chart]:
    """The figures that a report of these runs holds, by the names of their files."""
    return {chart.name: chart for chart in choose(Study(folders))[0]}


def choose(study: Study) -> tuple[list[Chart], bool]:
    """The charts, each with a file name of its own, and whether some had to be left out."""
    kinds = itertools.chain(accuracy.kinds(study), speed.kinds(study), quality.kinds(study))
    offered = [list(itertools.islice(kind, MAX_OF_A_KIND + 1)) for kind in kinds]
    # Every kind gets its first figure before any gets its second.
    queue = sorted(
        (rank, index)
        for index, kind in enumerate(offered)
        for rank in range(min(len(kind), MAX_OF_A_KIND))
    )
    kept = sorted((index, rank) for rank, index in queue[:MAX_CHARTS])
    chosen = [offered[index][rank] for index, rank in kept]
    names = _file_names(chosen)
    finished = [
        dataclasses.replace(
            chart,
            name=name,
            title=": ".join(filter(None, [_group(chart), chart.title])),
            finding=chart.finding if rank == 0 else "",
        )
        for chart, name, (_, rank) in zip(chosen, names, kept, strict=True)
    ]
    return finished, len(kept) < sum(map(len, offered))


def _file_names(chosen: list[Chart]) -> Iterator[str]:
    """Each chart's grid and name, then the conditions that tell it from its namesakes."""
    stems = [f"{_group(chart)} {chart.name}" for chart in chosen]
    conditions = [chart.conditions.split(", ") for chart in chosen]
    uses: Counter[str] = Counter()
    for stem, own in zip(stems, conditions, strict=True):
        namesakes = [other for its, other in zip(stems, conditions, strict=True) if its == stem]
        telling = [part for part in own if not all(part in other for other in namesakes)]
        name = "-".join(re.findall(r"[a-z0-9]+", " ".join([stem, *telling]).lower()))[:100]
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}_{uses[name]}"


def _group(chart: Chart) -> str:
    """The name of the suite's grid that all of its points come from, if there is one."""
    names = {name for column in ("grid", "case") for name in chart.points.get(column, [])}
    return names.pop() if len(names) == 1 else ""
