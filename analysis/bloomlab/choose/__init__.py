"""Chooses the figures of a report from the axes that its runs vary."""

import dataclasses
import itertools
import os
import re
from collections import Counter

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
    uses: Counter[str] = Counter()
    chosen = []
    for index, rank in kept:
        chart = offered[index][rank]
        name = "-".join(re.findall(r"[a-z0-9]+", chart.name.lower()))[-80:]
        uses[name] += 1
        name += f"_{uses[name]}" if uses[name] > 1 else ""
        finding = chart.finding if rank == 0 else ""
        chosen.append(dataclasses.replace(chart, name=name, finding=finding))
    return chosen, len(chosen) < sum(map(len, offered))
