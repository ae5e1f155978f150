"""Streams one column of a Parquet table as keys, for experiments/run/key_input.cc.

A key is the bytes that Parquet's own filters hash: the value's plain encoding. Only nulls are
skipped. The output is the key type's name, padded with spaces to 8 bytes, and then the keys as
KeyFormat's kRaw (numbers) or kBlocks (strings).
"""

import struct
from pathlib import Path
from typing import IO, Any

from bloomlab.errors import InputError

try:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq
except ImportError:
    raise ModuleNotFoundError("reading Parquet needs pyarrow: pip install pyarrow") from None

ROWS_AT_ONCE = 8192
ARROW_TYPES = {
    "text": pa.large_binary(),
    "u64": pa.uint64(),
    "i64": pa.int64(),
    "u32": pa.uint32(),
    "i32": pa.int32(),
    "f32": pa.float32(),
    "f64": pa.float64(),
}
# Of each physical type. BOOLEAN has no filters, and pyarrow alters INT96 as it reads it.
KEY_TYPES = {
    "BYTE_ARRAY": "text",
    "FIXED_LEN_BYTE_ARRAY": "text",
    "INT64": "i64",
    "INT32": "i32",
    "FLOAT": "f32",
    "DOUBLE": "f64",
}


def write_column(path: Path, name: str, wanted: str, out: IO[bytes]) -> None:
    """Writes the column's keys to `out`, as the key type `wanted` unless that is "unknown"."""
    try:
        table = pq.ParquetFile(
            path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        column = _find_column(table, name)
        own = KEY_TYPES[column.physical_type]
        if f'"bitWidth":{own[1:]},"isSigned":false' in column.logical_type.to_json().replace(
            " ", ""
        ):
            own = f"u{own[1:]}"
        key_type = wanted.removesuffix("-v1")
        # Integers of one width are the same keys, signed or not.
        if key_type == "unknown" or key_type.replace("u", "i") == own.replace("u", "i"):
            key_type = own
        out.write(key_type.ljust(8).encode())
        for batch in table.iter_batches(ROWS_AT_ONCE, columns=[name], use_threads=False):
            values = _unwrap(batch.column(0)).drop_null()
            if own == "text" and wanted not in ("text", "unknown"):
                values = values.filter(pc.not_equal(values.cast(pa.large_binary()), b""))
            keys = _plain(values, own, column) if key_type == own else _convert(values, key_type)
            _write(keys, out)
    except pa.ArrowException as error:
        raise InputError(f"cannot read the column {name!r}: {error}") from None


def _find_column(table: Any, name: str) -> Any:
    names = table.schema_arrow.names
    if name not in names:
        raise InputError(f"no column {name!r}; the columns are {', '.join(map(repr, names))}")
    if names.count(name) > 1:
        raise InputError(f"the table names the column {name!r} more than once")
    for column in table.schema:
        if column.path == column.name == name and column.max_repetition_level == 0:
            if column.physical_type not in KEY_TYPES:
                raise InputError(f"the column {name!r} is {column.physical_type}, not a key type")
            return column
    raise InputError(f"the column {name!r} is nested, and a key is a single value")


def _unwrap(values: Any) -> Any:
    """The values without a dictionary or an extension type, such as UUID."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if values.type in (pa.string_view(), pa.binary_view()):
        values = values.cast(pa.large_binary())
    return getattr(values, "storage", values)


def _plain(values: Any, key_type: str, column: Any) -> Any:
    """The values as the file stores them."""
    target = ARROW_TYPES[key_type]
    if pa.types.is_decimal(values.type):
        width = values.type.byte_width
        words = values.view(pa.binary(width)).to_pylist()
        numbers = [int.from_bytes(word, "little", signed=True) for word in words]
        if key_type != "text":
            return pa.array(numbers, target)
        sizes = [column.length or max(n, ~n).bit_length() // 8 + 1 for n in numbers]
        stored = [n.to_bytes(size, signed=True) for n, size in zip(numbers, sizes, strict=True)]
        return pa.array(stored, target)
    if pa.types.is_float16(values.type):
        values = values.view(pa.binary(2))
    return values.view(target) if pa.types.is_temporal(values.type) else values.cast(target)


def _convert(values: Any, key_type: str) -> Any:
    """The values as keys of another type. Fails unless each stays the value that it was."""
    source = values.type
    if pa.types.is_floating(source) and not key_type.startswith("f"):
        # Integer ids become floats beside a missing value, and lose their low bits if large.
        bits = {16: 11, 32: 24, 64: 53}[source.bit_width]
        values = values.cast(pa.float64())
        if pc.any(pc.greater_equal(pc.abs(values), float(2**bits))).as_py():
            raise InputError(f"its floats reach 2^{bits}, so as integers they may be rounded")
        values = values.cast(pa.int64())
    elif (
        pa.types.is_temporal(source) or pa.types.is_decimal(source) or pa.types.is_floating(source)
    ):
        raise InputError(f"the column is {source}, which cannot be read as {key_type} keys")
    if key_type == "text":
        values = values.cast(pa.large_string())
    elif not pa.types.is_integer(values.type):
        values = pc.utf8_trim(values.cast(pa.large_string()), " \t")
    return values.cast(ARROW_TYPES[key_type])


def _write(keys: Any, out: IO[bytes]) -> None:
    if len(keys) == 0:
        return
    buffers = pa.concat_arrays([keys]).buffers()  # A copy starts at offset 0.
    if keys.type != pa.large_binary():
        out.write(buffers[1][: len(keys) * keys.type.byte_width])
        return
    offsets = buffers[1][: 8 * (len(keys) + 1)]
    (num_bytes,) = struct.unpack("<q", offsets[len(offsets) - 8 :])
    out.writelines([struct.pack("<q", len(keys)), offsets, buffers[2][:num_bytes]])
