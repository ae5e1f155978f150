"""A figure that has been chosen, and how it is drawn and saved."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bloomlab import style, tables

# Without dates, the same run gives the same files.
_FORMATS: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    conditions: str  # What all of its points share.
    caption: str  # How to read it.
    points: pd.DataFrame
    panels: Sequence[Callable[[pd.DataFrame, Axes], None]]  # From the top down.
    aspect: float = 0.75  # Height over width.
    finding: str = ""

    def draw(self, *axes: Axes) -> None:
        """Draws the main panel on the first axes, and the one beneath on the second if given."""
        drawn = list(zip(self.panels, axes, strict=False))
        for panel, ax in drawn:
            panel(self.points, ax)
        for _, ax in drawn[:-1]:
            ax.set_xlabel("")
            ax.tick_params(labelbottom=False)

    def render(self, page: style.Page) -> dict[str, bytes]:
        """The content of its file in each format, and of the CSV of its points."""
        files = {"csv": tables.as_csv(self.points).encode(errors="replace")}
        with matplotlib.style.context(["default", page.settings()]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = self.figure(page)
            figure.draw_without_rendering()
            figure.set_layout_engine("none")  # Laid out once, for all formats.
            for kind, metadata in _FORMATS.items():
                file = io.BytesIO()
                figure.savefig(file, format=kind, metadata=metadata)
                files[kind] = file.getvalue()
        return files

    def figure(self, page: style.Page) -> Figure:
        lines = [self.title, *_wrap(self.conditions)] if page.titled else []
        height = page.width_inches * self.aspect + 0.17 * len(lines)
        figure = Figure((page.width_inches, height), layout="constrained")
        if lines:
            title = "\n".join(style.literal(line, 80) for line in lines)
            figure.suptitle(title, x=0.01, ha="left", fontsize=page.font_points - 0.5)
        heights = [3, 1.1][: len(self.panels)]
        self.draw(*figure.subplots(len(heights), squeeze=False, height_ratios=heights).flat)
        figure.align_ylabels()
        return figure


def _wrap(conditions: str) -> list[str]:
    """Breaks lines between conditions, not inside one."""
    glued = ", ".join(part.replace(" ", "\xa0") for part in conditions.split(", "))
    return [line.replace("\xa0", " ") for line in textwrap.wrap(glued, 72, break_on_hyphens=False)]


def rows_aspect(num_rows: float) -> float:
    """The aspect that gives each row of a figure one line of text."""
    return 0.2 + 0.042 * num_rows
