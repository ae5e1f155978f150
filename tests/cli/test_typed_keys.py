"""Numbers and Parquet columns as keys, against Arrow and DuckDB."""

import gzip
import json
import uuid
from decimal import Decimal

import pytest

pa = pytest.importorskip("pyarrow", minversion="25")
pq = pytest.importorskip("pyarrow.parquet")

PARQUET = "--layout split256 --hash xxh64"
SIGNED = [*range(-100, 100), None]
FLOATS = [*(i / 8 for i in range(-100, 100)), -0.0, float("inf"), float("nan"), None]
DECIMALS = [Decimal(i) / 100 for i in range(-200, 200)]
COLUMNS = {
    **{f"int{bits}": pa.array(SIGNED, f"int{bits}") for bits in (8, 16, 32, 64)},
    **{
        f"uint{bits}": pa.array([2**bits - i for i in range(1, 200)], f"uint{bits}")
        for bits in (8, 16, 32, 64)
    },
    "date": pa.array(SIGNED, pa.date32()),
    "date64": pa.array([86_400_000 * i for i in range(200)], pa.date64()),
    "seconds": pa.array(SIGNED, pa.timestamp("s")),
    "nanoseconds": pa.array(SIGNED, pa.timestamp("ns", "UTC")),
    "time": pa.array(range(200), pa.time32("s")),
    "float": pa.array(FLOATS, pa.float32()),
    "double": pa.array(FLOATS),
    "decimal": pa.array(DECIMALS, pa.decimal128(12, 2)),
    "string": pa.array(["", "café", "two\nlines", None]),
    "dictionary": pa.array(["a", "b", "a", None]).dictionary_encode(),
    "binary": pa.array([b"\r", b"\n\0", b"\xef\xbb\xbf", b""]),
    "uuid": pa.array([uuid.UUID(int=i**15).bytes for i in range(200)], pa.uuid()),
}


@pytest.fixture
def run(bloomlab, tmp_path):
    return lambda words, **options: bloomlab("filter", *words.split(), cwd=tmp_path, **options)


def write_with_filter(path, values):
    """Returns where the column's Bloom filter lies in the file."""
    pq.write_table(pa.table({"key": values}), path, bloom_filter_options={"key": {"ndv": 2000}})
    chunk = pq.read_metadata(path).row_group(0).column(0)
    return slice(chunk.bloom_filter_offset, chunk.bloom_filter_offset + chunk.bloom_filter_length)


def export_like(run, theirs, keys, **options):
    num_bytes = 1 << (len(theirs).bit_length() - 1)
    run(f"build {keys} {PARQUET} --memory {num_bytes} --out ours --force", **options)
    return run("export ours --format parquet --out -", text=False).stdout


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_gives_arrows_filter(run, tmp_path, name):
    where = write_with_filter(tmp_path / "t", COLUMNS[name])
    theirs = (tmp_path / "t").read_bytes()[where]
    assert export_like(run, theirs, "t --column key") == theirs


@pytest.mark.parametrize(
    ("name", "key_type"),
    [("int32", "i32"), ("int64", "i64"), ("uint32", "u32"), ("float", "f32"), ("double", "f64")],
)
def test_numbers_as_text_are_the_keys_of_their_column(run, tmp_path, name, key_type):
    where = write_with_filter(tmp_path / "t", COLUMNS[name])
    theirs = (tmp_path / "t").read_bytes()[where]
    run("import - --format parquet --out imported", input=theirs)
    printed = run("query imported t --column key").stdout
    assert [repr(float(n)) for n in printed.split()] == [
        repr(float(n)) for n in COLUMNS[name].drop_null().to_pylist()
    ]
    assert export_like(run, theirs, f"- --key-type {key_type}", input=printed) == theirs
    assert json.loads(run("info ours --json").stdout)["key_type"] == key_type
    assert run("query ours -", input=printed).stdout == printed
    assert "never match" in run("query ours - --key-type text", input=printed, status=2).stderr


def test_a_column_is_asked_as_the_filters_type(run, tmp_path):
    pq.write_table(pa.table({"key": pa.array([1, 2], pa.int32())}), tmp_path / "t")
    packed = gzip.compress((tmp_path / "t").read_bytes())
    for key_type in ["text", "u64"]:
        run(f"build - --key-type {key_type} --fpr 1e-6 --out {key_type}", input="2\n")
        assert run(f"query {key_type} - --column key", input=packed).stdout == b"2\n"


def test_keys_with_line_ends_are_printed_on_one_line(run, tmp_path):
    pq.write_table(pa.table({"key": COLUMNS["string"]}), tmp_path / "t")
    run("build t --column key --fpr 1% --out f")
    assert run("query f t --column key").stdout == '\ncafé\n"two\\nlines"\n'


def test_ambiguous_columns_are_refused(run, tmp_path):
    pq.write_table(pa.table([[1], [2], [2.0**60]], ["a", "a", "b"]), tmp_path / "t")
    build = "build t --fpr 1% --out f --column"
    assert "more than once" in run(f"{build} a", status=2).stderr
    assert "2^53" in run(f"{build} b --key-type u64", status=2).stderr
    assert "--column NAME" in run(f"{build} 1 --no-header", status=2).stderr


@pytest.mark.parametrize(
    ("key_type", "text"), [("i32", "2147483648"), ("i64", "1.0"), ("f32", "1e39"), ("f64", "1,5")]
)
def test_a_number_outside_its_type_is_refused(run, key_type, text):
    done = run(f"build - --key-type {key_type} --fpr 1% --out f", input=f"1\n{text}\n", status=2)
    assert f'line 2: "{text}"' in done.stderr


@pytest.mark.parametrize("values", [SIGNED[:-1], [0.5, -2.25], ["", "a", "café"]])
def test_duckdb_finds_every_row_through_an_exported_filter(run, tmp_path, values):
    duckdb = pytest.importorskip("duckdb")
    path = tmp_path / "t.parquet"
    where = write_with_filter(path, pa.array(values))
    content = bytearray(path.read_bytes())
    ours = export_like(run, content[where], "t.parquet --column key")

    def count_rows(bloom_filter):
        content[where] = bloom_filter
        path.write_bytes(content)
        with duckdb.connect() as database:
            query = "SELECT count(*) FROM read_parquet(?) WHERE key = ?"
            return sum(database.execute(query, [str(path), v]).fetchone()[0] for v in values)

    assert count_rows(ours) == len(values)
    # DuckDB does consult the filter: with its bits cleared, rows go missing.
    header_bytes = len(ours) % 32
    assert count_rows(ours[:header_bytes].ljust(len(ours), b"\0")) < len(values)
