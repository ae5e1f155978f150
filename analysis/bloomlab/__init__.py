"""Figures and reports from bloomlab's run folders.

rows = bloomlab.load("runs/demo")  # A DataFrame.
bloomlab.charts("runs/demo")["f-vs-k-fpr-by-k"].draw(ax)  # A figure of the report.
bloomlab.plots.fpr_curves(rows[rows.grid == "layouts"], ax, x="bits_per_key", by="layout")
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bloomlab import plots
    from bloomlab.choose import charts
    from bloomlab.runs import load

__all__ = ["charts", "load", "plots"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that an installed `bloomlab plan` does not wait for pandas."""
    if name == "plots":
        return importlib.import_module("bloomlab.plots")
    if module := {"charts": "bloomlab.choose", "load": "bloomlab.runs"}.get(name):
        return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'bloomlab' has no attribute {name!r}")
