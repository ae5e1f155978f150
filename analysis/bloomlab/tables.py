"""Tables, and their CSV, Markdown and LaTeX forms."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bloomlab import words

# A heading, and how to write a value; None for text.
Columns = Mapping[str, tuple[str, Callable[[float], str] | None]]

_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # Else `\\` takes them as options.
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"$\times$",
    }
)
_FROM_SUPERSCRIPTS = {raised: plain for plain, raised in words.SUPERSCRIPTS.items()}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    values: pd.DataFrame  # Under their headings.
    texts: list[list[str]]  # The same, row by row, as they are shown.
    numeric: list[bool]

    @staticmethod
    def of(name: str, title: str, rows: pd.DataFrame, columns: Columns) -> "Table":
        """Leaves out the columns that the rows lack, or have nothing in."""
        shown = {
            column: form
            for column, form in columns.items()
            if column in rows and (rows[column].notna() & (rows[column] != "")).any()
        }
        texts = [[_text(value, write) for value in rows[c]] for c, (_, write) in shown.items()]
        return Table(
            name,
            title,
            rows[list(shown)].set_axis([heading for heading, _ in shown.values()], axis=1),
            [list(row) for row in zip(*texts, strict=True)],
            [write is not None for _, write in shown.values()],
        )

    def _rows(self) -> list[list[str]]:
        return [list(self.values.columns), *self.texts]

    def markdown(self) -> str:
        head, *body = (map(_markdown, row) for row in self._rows())
        rule = ("---:" if numeric else "---" for numeric in self.numeric)
        return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])

    def latex(self) -> str:
        """A tabular that needs the booktabs package."""
        head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in self._rows())
        alignment = "".join("r" if numeric else "l" for numeric in self.numeric)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def as_csv(rows: pd.DataFrame) -> str:
    """Like a run's own tables, with an apostrophe before text that a spreadsheet would run."""
    guarded = {
        column: rows[column].str.replace(r"^([=+\-@\t\r'])", r"'\1", regex=True)
        for column in rows.columns
        if pd.api.types.is_string_dtype(rows[column])
    }
    return rows.assign(**guarded).to_csv(index=False, lineterminator="\n")


def _text(value: Any, write: Callable[[float], str] | None) -> str:
    if pd.isna(value):
        return ""
    return write(value) if write else re.sub(r"[\r\n]", " ", str(value))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _latex(text: str) -> str:
    return re.sub(
        f"[{''.join(map(chr, _FROM_SUPERSCRIPTS))}]+",
        lambda raised: f"$^{{{raised[0].translate(_FROM_SUPERSCRIPTS)}}}$",
        text.translate(_LATEX),
    )
