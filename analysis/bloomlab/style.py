"""What every figure has in common: page styles, and the look of each name."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D

INK = "#222222"
FAINT = "#808080"
MAX_SERIES = 8
MAX_LABEL_LENGTH = 34

# Okabe and Ito's colours without their yellow, and Paul Tol's wine. The lengths of the two lists
# have no common factor, so that 104 names get 104 different pairs.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", INK)
_MARKERS = ("o", "s", "^", "D", "P", "X", "v", "*", "<", ">", "p", "d", "h")
# Layouts, key shapes and hashes each start at a multiple of 13, to get the clearest markers.
_NAMES = (
    "classic block512 split256 block64 split512 sector512 partitioned boost remix seeded double "
    "enhanced arrow "
    "random sequential digits words urls AVX2 AVX3 AVX3_DL SSE4 SSE2 NEON insert lookup "
    "xxh3 xxh64 murmur3 wyhash fnv1a crc32 multiply-shift tabulation std absl division "
    "division-small carter-wegman foldmul aes 1pct 0.1pct 0.01pct parquet"
).split()
# A scheme shows as the fill of its hash's marker.
_FILLS = {"seeded": "none", "double": "left", "enhanced": "bottom"}


@dataclass(frozen=True)
class Page:
    width_inches: float
    font_points: float
    dots_per_inch: int
    titled: bool  # A paper has a caption instead.

    def settings(self) -> dict[str, Any]:
        small = self.font_points - 1
        return {
            "axes.grid": True,
            "axes.axisbelow": True,
            "axes.linewidth": 0.6,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "font.size": self.font_points,
            "grid.color": "#E6E6E6",
            "grid.linewidth": 0.5,
            "legend.fontsize": small,
            "lines.linewidth": self.font_points / 9,
            "lines.markersize": self.font_points / 2,
            "lines.markeredgewidth": self.font_points / 12,
            "pdf.fonttype": 42,  # Embedded TrueType; publishers refuse the default Type 3.
            "savefig.dpi": self.dots_per_inch,
            "svg.hashsalt": "bloomlab",  # Else the ids are random.
            "xtick.labelsize": small,
            "ytick.labelsize": small,
        }


PAGES = {"screen": Page(5.6, 10, 160, titled=True), "paper": Page(3.33, 7, 400, titled=False)}


def look(name: str) -> dict[str, Any]:
    """The colour and marker of a layout, hash or other name: the same in every figure.

    Its first word gives the colour, and a variant such as `xxh3/remix 32-bit` has its own marker.
    """
    word, _, variant = name.partition(" ")
    base, _, scheme = word.partition("/")
    index = _NAMES.index(base) if base in _NAMES else _spare_index(base)
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[(_spare_index(name) if variant else index) % len(_MARKERS)],
        "fillstyle": _FILLS.get(scheme, "full"),
    }


def _spare_index(name: str) -> int:
    spare = len(_COLOURS) * len(_MARKERS) - len(_NAMES)
    return len(_NAMES) + zlib.crc32(name.encode()) % spare


def looks(values: Sequence[Any]) -> list[dict[str, Any]]:
    """A look for each value. Numbers go from dark to light as they rise."""
    if all(isinstance(value, str) for value in values):
        return [look(value) for value in values]
    ranks = [sorted(values).index(value) for value in values]
    shades = mpl.colormaps["viridis"]
    return [
        {
            "color": shades(0.75 * rank / max(len(values) - 1, 1)),
            "marker": _MARKERS[rank % len(_MARKERS)],
        }
        for rank in ranks
    ]


def literal(text: str, most: int = MAX_LABEL_LENGTH) -> str:
    """A label that matplotlib draws as it stands, shortened in the middle if it is long."""
    text = "".join(character if character.isprintable() else "\ufffd" for character in text)
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
    # A legend hides labels that start with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def swatch(**properties: Any) -> Line2D:
    """Stands for a series in a legend."""
    return Line2D([], [], **properties)


def legend(ax: Axes, entries: Sequence[tuple[str, Artist]], gap: float = 0.2) -> None:
    """Puts the legend `gap` lines above the axes, where no data can be."""
    labels = [literal(label) for label, _ in entries]
    points = ax.bbox.width * 72 / ax.figure.dpi
    column_points = (0.6 * max(map(len, labels)) + 3) * float(mpl.rcParams["font.size"]) * 0.9
    ax.legend(
        [handle for _, handle in entries],
        labels,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=max(1, int(1.1 * points / column_points)),
        frameon=False,
        borderaxespad=gap,
        borderpad=0.1,
        columnspacing=1,
        handlelength=1.6,
        handletextpad=0.4,
        labelspacing=0.3,
    )


class _RoundLogLocator(ticker.LogLocator):
    """Round ticks on a logarithmic axis, about `most` of them however narrow its range."""

    def __init__(self, most: int) -> None:
        super().__init__(numticks=most + 1)
        self._most = most

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        low, high = sorted((vmin, vmax))
        if high < 4 * low:
            return ticker.MaxNLocator(self._most - 1, steps=[1, 2, 5, 10]).tick_values(low, high)
        for multiples in ((1, 2, 5), (1, 3)):
            ticks = ticker.LogLocator(subs=multiples, numticks=999).tick_values(low, high)
            if sum(low <= tick <= high for tick in ticks) <= self._most:
                return ticks
        return super().tick_values(low, high)


def log_scale(ax: Axes, which: str, write: Callable[[float], str], most: int = 7) -> None:
    """Makes the "x" or "y" axis logarithmic, with labels from `write`."""
    ax.set(**{f"{which}scale": "log"})
    axis: Axis = getattr(ax, f"{which}axis")
    axis.set_major_locator(_RoundLogLocator(most))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: write(value))


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Names the rows 0, 1, ... from the top down."""
    ax.set_yticks(range(len(labels)), [literal(label) for label in labels])
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.grid(False, axis="y")
