"""`bloomlab filter`."""

import csv
import gzip
import hashlib
import json
import resource
import struct

import pytest

PARQUET = "--layout split256 --hash xxh64"


def lines(keys):
    return "".join(f"{key}\n" for key in keys)


def urls(first, end):
    return lines(f"https://example.com/café/{i}" for i in range(first, end))


@pytest.fixture
def run(bloomlab, tmp_path):
    """Runs `bloomlab filter` in a folder that has keys.txt."""
    (tmp_path / "keys.txt").write_text(urls(0, 20_000))
    return lambda words, **options: bloomlab("filter", *words.split(), cwd=tmp_path, **options)


def info(run, name):
    return json.loads(run(f"info {name} --json").stdout)


def test_a_built_filter_holds_its_keys_and_meets_its_f(run):
    run("build keys.txt --fpr 1% --out f")
    assert run("query f keys.txt").stdout == urls(0, 20_000)

    others = urls(20_000, 120_000)
    passed = run("query f -", input=others).stdout.splitlines()
    absent = run("query f - --absent", input=others).stdout.splitlines()
    assert sorted(passed + absent) == sorted(others.splitlines())
    assert run("query f - --count", input=others).stdout == f"{len(passed)}\n"

    about = info(run, "f")
    assert (about["n"], about["key_type"]) == (20_000, "text")
    assert 0.0098 < about["fpr"] <= 0.01
    expected = about["fpr_from_fill"] * 100_000
    assert abs(len(passed) - expected) < 5 * expected**0.5


def test_pipes_duplicates_and_saved_forms_give_the_same_file(run, tmp_path):
    run("build keys.txt --fpr 1% --out f")
    clean = (tmp_path / "f").read_bytes()
    messy = gzip.compress(("\ufeff" + urls(0, 20_000) * 7).replace("\n", "\r\n").encode())
    for options in ["", "--n 20k"]:
        done = run(f"build - --fpr 1% {options} --out -", input=messy)
        assert done.stdout == clean
        assert b"Warning" not in done.stderr
    assert run("query - keys.txt --count", input=clean).stdout == b"20000\n"


@pytest.mark.parametrize("key_type", ["text", "u64"])
def test_joined_files_with_byte_order_marks_lose_no_key(run, key_type):
    joined = "".join(f"\ufeff{part}\r\n" for part in ["1", "", "2\r\n3"]).encode()
    done = run(f"build - --key-type {key_type} --fpr 1e-6 --out f", input=joined)
    assert b"3 distinct" in done.stderr
    assert run("query f -", input="3\n2\n1\n").stdout == "3\n2\n1\n"


def test_integers_are_never_taken_for_text(run):
    numbers = [0, 7, 2**64 - 1]
    run("build - --key-type u64 --fpr 1e-6 --out integers", input=lines(numbers))
    run("build - --fpr 1e-6 --out text", input=lines(numbers))
    assert run("query integers -", input=lines(numbers)).stdout == lines(numbers)
    binary = run("query integers - --key-type binary", input=struct.pack("<3Q", *numbers))
    assert binary.stdout.decode() == lines(numbers)

    assert "u64 keys" in run("query integers keys.txt --key-type text", status=2).stderr
    assert "text keys" in run("query text keys.txt --key-type u64", status=2).stderr
    assert "line 1" in run("query integers keys.txt", status=2).stderr
    assert "key types differ" in run("merge text integers --out both", status=2).stderr


def test_a_merge_of_parts_is_the_filter_of_the_whole(run, tmp_path):
    run("build keys.txt --fpr 1% --out whole")
    run("build - --n 20k --fpr 1% --out a", input=urls(0, 12_000))
    run("build - --n 20k --fpr 1% --out b", input=urls(8000, 20_000))
    run("merge a b --out a --force")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "whole").read_bytes()

    run("build keys.txt --fpr 1% --seed 1 --out other")
    assert "seed 1" in run("merge a other --out none", status=2).stderr
    assert not (tmp_path / "none").exists()


def test_m_and_k_fix_the_shape_whatever_the_count(run):
    run("build - --m 2^18 --k 8 --out few", input="one\n")
    run("build keys.txt --m 2^18 --k 8 --out many")
    run("merge few many --out both")
    assert run("query both -", input="one\n").stdout == "one\n"


def test_too_many_keys_are_reported(run):
    assert "Warning" in run("build keys.txt --n 15k --fpr 1% --out f").stderr
    assert info(run, "f")["overfull"]

    run("build - --fpr 1% --out a", input=urls(0, 1000))
    run("build - --fpr 1% --out b", input=urls(1000, 2000))
    assert "Warning" in run("merge a b --out both").stderr
    assert info(run, "both")["n"] == pytest.approx(2000, abs=5 * 2000**0.5)


def test_a_hash_that_misses_most_of_the_array_is_reported(run):
    build = "build keys.txt --layout classic --fpr 1%"
    assert "Warning" not in run(f"{build} --hash wyhash --out sound").stderr
    assert "weak on these keys" in run(f"{build} --hash division-small --out weak").stderr
    sized = f"{build} --n 20000"
    assert "Warning" not in run(f"{sized} --hash wyhash --out sized").stderr
    assert "weak on these keys" in run(f"{sized} --hash division-small --out small").stderr


def test_nothing_is_overwritten_or_lost(run, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (tmp_path / "f").write_text("precious")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "--force" in run("build keys.txt --fpr 1% --out f", status=2).stderr
    assert "is the input" in run("build keys.txt --fpr 1% --out keys.txt --force", status=2).stderr
    full = run("build keys.txt --fpr 1% --out f --force", status=2, preexec_fn=limit_file_size)
    assert "cannot write f" in full.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    run("build keys.txt --fpr 1% --out f --force")
    assert info(run, "f")["n"] == 20_000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("build keys.txt --out f", "--fpr"),
        ("build keys.txt --fpr 1% --hash std --out f", "unstable"),
        ("build keys.txt --fpr 1% --layout split --out f", "unknown layout"),
        ("build keys.txt --fpr 1% --memory 1kB --out f", "has only 8000"),
        ("build keys.txt --fpr 1% --out none/f", "cannot write none/f"),
        ("build none --fpr 1% --out f", "none"),
        ("build - --fpr 1% --n 10 --out f", "no keys"),
        ("query keys.txt keys.txt", "keys.txt: not a bloomlab filter"),
        ("query - -", "both"),
        ("info .", "directory"),
        ("export none --format csv --out f", "unknown format"),
        ("import keys.txt --format parquet --out f", "not a Parquet"),
    ],
)
def test_bad_input_names_its_cause(run, tmp_path, words, cause):
    assert cause in run(words, status=2).stderr
    assert not (tmp_path / "f").exists()


def test_export_gives_apaches_reference_file(run):
    keys = lines(["hello", "parquet", "bloom", "filter"])
    run(f"build - {PARQUET} --memory 1KiB --out f", input=keys)
    exported = run("export f --format parquet --out -", text=False).stdout
    assert (
        hashlib.sha256(exported).hexdigest()
        == "1e7e1500b81d0f1b149fa8c3415c0f4c97e0c14cb9c8d125f0baec2b224492bf"
    )
    run("import - --format parquet --out g", input=exported)
    done = run("query g -", input=keys + "absent\n")
    assert done.stdout == keys
    assert "--key-type" in done.stderr


@pytest.mark.parametrize("key_type", ["text", "u64"])
def test_the_filter_inside_a_real_parquet_file_is_ours(run, tmp_path, key_type):
    pyarrow = pytest.importorskip("pyarrow", minversion="25")
    parquet = pytest.importorskip("pyarrow.parquet")
    keys = urls(0, 5000).split() if key_type == "text" else list(range(5000))
    path = tmp_path / "table.parquet"
    parquet.write_table(pyarrow.table({"key": keys}), path, bloom_filter_options={"key": True})
    chunk = parquet.read_metadata(path).row_group(0).column(0)
    theirs = path.read_bytes()[chunk.bloom_filter_offset :][: chunk.bloom_filter_length]

    run(f"import - --format parquet --key-type {key_type} --out imported", input=theirs)
    assert run("query imported -", input=lines(keys)).stdout == lines(keys)
    size = info(run, "imported")["m"]
    run(f"build - {PARQUET} --key-type {key_type} --m {size} --out f", input=lines(keys))
    assert run("export f --format parquet --out -", text=False).stdout == theirs


def test_export_says_which_size_arrow_would_read(run):
    run(f"build keys.txt {PARQUET} --fpr 1% --out f")
    assert "M = 262144" in run("export f --format parquet --out g", status=2).stderr


def test_a_file_that_repeats_gives_neither_false_n_nor_present_queries(bloomlab, tmp_path):
    (tmp_path / "keys.txt").write_text(urls(0, 20_000) * 7)
    options = "sweep --keys keys.txt --n 10k --fpr 1% --layout split512 --out run"
    bloomlab(*options.split(), cwd=tmp_path)
    (row,) = csv.DictReader((tmp_path / "run" / "results.csv").read_text().splitlines())
    assert abs(float(row["fpr"]) - 0.01) < 5 * (0.01 / 10_000) ** 0.5
