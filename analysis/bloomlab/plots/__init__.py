"""Each function draws the rows of a table on matplotlib axes.

    rows = bloomlab.load("runs/demo").query("grid == 'f-vs-k'")
    bloomlab.plots.fpr_curves(rows, ax, x="k", by="bits_per_key")

The rows hold one point for each place in the plot: select them first.
"""

from bloomlab.plots.accuracy import fpr_curves, fpr_dots, memory_curves, ratio_curves, ratio_dots
from bloomlab.plots.maps import avalanche_map, independence_map, ratio_map
from bloomlab.plots.speed import frontier, speed_bars, time_curves

__all__ = [
    "avalanche_map",
    "fpr_curves",
    "fpr_dots",
    "frontier",
    "independence_map",
    "memory_curves",
    "ratio_curves",
    "ratio_dots",
    "ratio_map",
    "speed_bars",
    "time_curves",
]
