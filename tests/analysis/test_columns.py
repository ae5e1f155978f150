"""What each Parquet type becomes. tests/cli/test_typed_keys.py has the whole command."""

import io
import random
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bloomlab import columns
from bloomlab.errors import InputError

FORMATS = {"u64": "Q", "i64": "q", "u32": "I", "i32": "i", "f32": "f", "f64": "d"}


def read(path, wanted="unknown"):
    out = io.BytesIO()
    columns.write_column(path, "key", wanted, out)
    out.seek(0)
    key_type = out.read(8).decode().strip()
    if key_type != "text":
        return key_type, [n for (n,) in struct.iter_unpack(FORMATS[key_type], out.read())]
    keys = []
    while count := int.from_bytes(out.read(8), "little"):
        offsets = struct.unpack(f"{count + 1}q", out.read(8 * count + 8))
        keys += [out.read(offsets[i + 1] - offsets[i]) for i in range(count)]
    return key_type, keys


@pytest.fixture
def table(tmp_path):
    def write(*arrays, **options):
        pq.write_table(pa.table(list(arrays), ["key"] * len(arrays)), tmp_path / "t", **options)
        return tmp_path / "t"

    return write


@pytest.mark.parametrize(
    ("values", "wanted", "key_type", "keys"),
    [
        (pa.array([2**64 - 1, None], pa.uint64()), "unknown", "u64", [2**64 - 1]),
        (pa.array([-1]), "u64", "i64", [-1]),
        (pa.array([-1]), "i32", "i32", [-1]),
        (pa.array([-1]), "text", "text", [b"-1"]),
        (pa.array([1e15, None]), "u64", "u64", [10**15]),
        (pa.array([1e15]), "text", "text", [b"1000000000000000"]),
        (pa.array([" 7", "", None]), "u64", "u64", [7]),
        (pa.array(["a", "", None]), "text", "text", [b"a", b""]),
        (pa.array(["a", "", None]), "text-v1", "text", [b"a"]),
        (pa.array([b"\xff\n"]), "text", "text", [b"\xff\n"]),
        (pa.array([None], pa.string()), "unknown", "text", []),
    ],
)
def test_values_are_exact(table, values, wanted, key_type, keys):
    assert read(table(values), wanted) == (key_type, keys)


@pytest.mark.parametrize(
    ("values", "wanted", "cause"),
    [
        (pa.array([2.0**53]), "u64", r"2\^53"),
        (pa.array([2.0**24], pa.float32()), "i64", r"2\^24"),
        (pa.array([0.5]), "u64", "truncated"),
        (pa.array([0.5]), "f32", "cannot be read as f32"),
        (pa.array([2**53 + 1]), "f64", "not in range"),
        (pa.array([2**31]), "i32", "not in range"),
        (pa.array([1], pa.date32()), "text", "cannot be read as text"),
        (pa.array([True]), "unknown", "BOOLEAN"),
        (pa.array([[1]]), "unknown", "nested"),
    ],
)
def test_inexact_values_are_refused(table, values, wanted, cause):
    with pytest.raises(InputError, match=cause):
        read(table(values), wanted)


@pytest.mark.parametrize("seed", range(30))
def test_random_tables_give_every_key_or_a_refusal(table, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(columns, "ROWS_AT_ONCE", rng.randint(1, 50))
    arrow_type, make = rng.choice(
        [
            (pa.binary(), lambda: rng.randbytes(rng.randrange(5))),
            (pa.binary(3), lambda: rng.randbytes(3)),
            (pa.int16(), lambda: rng.randrange(-(2**15), 2**15)),
            (pa.uint32(), lambda: rng.getrandbits(32)),
            (pa.float64(), rng.random),
        ]
    )
    values = [make() if rng.random() < 0.8 else None for _ in range(300)]
    path = table(
        pa.array(values, arrow_type),
        row_group_size=rng.randint(10, 400),
        use_dictionary=rng.random() < 0.5,
        compression=rng.choice(["none", "snappy", "gzip"]),
    )
    assert read(path)[1] == [value for value in values if value is not None]
    path.write_bytes(path.read_bytes()[: -rng.randint(1, 500)])
    with pytest.raises(InputError):
        read(path)
