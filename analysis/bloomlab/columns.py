"""Streams one column of a CSV, TSV or Parquet table as keys, one a line.

A cell is a key exactly as it stands: `007`, `NA` and ` a ` are not interpreted. Empty cells are
skipped, like the blank lines of a text file.
"""

import codecs
import contextlib
import csv
import gzip
import io
import itertools
import shutil
import sys
import tempfile
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import pandas as pd

from bloomlab.errors import InputError

ROWS_AT_ONCE = 65_536
MAX_TITLE_ROWS = 100
SEPARATORS = ",\t;|"


def write_column(table: Path, name: str, out: IO[bytes]) -> None:
    """Writes the column's keys to `out`. The table `-` is standard input."""
    try:
        with _open(table) as file:
            read = _parquet_cells if _starts_with(file, b"PAR1") else _text_cells
            for first_row, cells in read(file, name):
                out.write(_as_lines(cells, first_row))
    except UnicodeDecodeError:
        raise InputError(f"{table} is not UTF-8; save it as 'CSV UTF-8'") from None
    except (ValueError, EOFError, csv.Error, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{table}: {str(error).strip()}") from None


@contextlib.contextmanager
def _open(table: Path) -> Iterator[IO[bytes]]:
    """The table's bytes, unzipped, in a file that can seek."""
    with contextlib.ExitStack() as stack:
        file: IO[bytes] = (
            sys.stdin.buffer if str(table) == "-" else stack.enter_context(table.open("rb"))
        )
        if not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        if _starts_with(file, b"\x1f\x8b"):
            file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
        yield file


def _starts_with(file: IO[bytes], *magics: bytes) -> bool:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start.startswith(magics)


def _as_lines(cells: list[bytes], first_row: int) -> bytes:
    keys = [cell for cell in cells if cell]
    lines = b"\n".join([*keys, b""])
    if lines.count(b"\n") != len(keys) or b"\r" in lines:
        row = next(i for i, cell in enumerate(cells, first_row) if b"\n" in cell or b"\r" in cell)
        raise InputError(f"the key in row {row} holds a line break, and a key is one line")
    return lines


def _no_such_column(name: str, columns: list[str]) -> InputError:
    return InputError(f"no column {name!r}; the columns are {', '.join(map(repr, columns))}")


@dataclass(frozen=True)
class _Header:
    row: int  # From 1, as a spreadsheet counts.
    separator: str
    names: list[str]

    def positions(self, name: str) -> list[int]:
        """Of the columns with this name or, failing that, with it in another case or padded."""
        exact = [i for i, own in enumerate(self.names) if own == name]
        loose = [i for i, own in enumerate(self.names) if own.strip().lower() == name.lower()]
        return exact or loose

    @property
    def spaced(self) -> bool:
        """Whether a space is part of every separator, as in `id, url`."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def _find_header(text: IO[str], name: str) -> _Header:
    """The first row that names the column, so titles above it do no harm."""
    lines = list(itertools.islice(text, MAX_TITLE_ROWS))
    readings = [
        _Header(row, separator, names)
        for separator in SEPARATORS
        for row, names in enumerate(csv.reader(lines, delimiter=separator), 1)
        if any(names)
    ]
    if not readings:
        raise InputError("the table is empty")
    naming = [header for header in readings if header.positions(name)]
    header = min(naming or readings, key=lambda header: (header.row, -len(header.names)))
    if not naming:
        raise _no_such_column(name, header.names)
    if len(header.positions(name)) > 1:
        raise InputError(f"row {header.row} names the column {name!r} more than once")
    return header


def _text_cells(file: IO[bytes], name: str) -> Iterator[tuple[int, list[bytes]]]:
    if _starts_with(file, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise InputError("the table is UTF-16; save it as 'CSV UTF-8'")
    if _starts_with(file, b"PK\x03\x04"):
        raise InputError("this is a workbook or a zip archive; save the sheet as 'CSV UTF-8'")
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    header = _find_header(text, name)
    text.seek(0)
    spare = len(header.names)  # One more column: empty after a trailing separator, else a fault.
    with warnings.catch_warnings(action="ignore", category=pd.errors.ParserWarning):
        for chunk in pd.read_csv(
            text,
            sep=header.separator,
            skipinitialspace=header.spaced,
            skiprows=header.row,
            names=range(spare + 1),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            chunksize=ROWS_AT_ONCE,
        ):
            chunk.index += header.row + 1
            if len(long_rows := chunk.index[chunk[spare] != ""]):
                raise InputError(
                    f"row {long_rows[0]} has more cells than the header; "
                    f"quote the cells that hold {header.separator!r}"
                )
            cells = chunk[header.positions(name)[0]]
            yield chunk.index.min(), [cell.encode() for cell in cells.tolist()]


def _parquet_cells(file: IO[bytes], name: str) -> Iterator[tuple[int, list[bytes]]]:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise InputError("reading Parquet needs pyarrow: pip install pyarrow") from None

    table = pq.ParquetFile(file)
    if name not in table.schema_arrow.names:
        raise _no_such_column(name, table.schema_arrow.names)
    first_row = 1
    for batch in table.iter_batches(ROWS_AT_ONCE, columns=[name]):
        cells = batch.column(0)
        try:
            if pa.types.is_floating(cells.type):  # As ids become beside a missing value.
                cells = cells.cast(pa.int64())
            if pa.types.is_integer(cells.type):
                cells = cells.cast(pa.string())
            cells = cells.cast(pa.binary())
        except pa.ArrowException as error:
            raise InputError(f"column {name!r} is not text, bytes or integers: {error}") from None
        yield first_row, cells.fill_null(b"").to_pylist()
        first_row += len(batch)
