"""`bloomlab filter`."""

import csv
import gzip
import hashlib
import json
import re
import resource
import signal
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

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
    assert "the first with --seed 1" in run("merge a other --out none", status=2).stderr
    assert not (tmp_path / "none").exists()


def test_m_and_k_fix_the_shape_whatever_the_count(run):
    run("build - --m 2^18 --k 8 --out few", input="one\n")
    run("build keys.txt --m 2^18 --k 8 --out many")
    run("merge few many --out both")
    assert run("query both -", input="one\n").stdout == "one\n"


def printed_fpr(done):
    number, percent = re.search(r"bits give F = ([-+.e\d]*\d)(%?)", done.stderr).groups()
    return float(number) / (100 if percent else 1)


def measured_fpr(run, name):
    return int(run(f"query {name} - --count", input=urls(10**6, 10**6 + 100_000)).stdout) / 1e5


@pytest.mark.parametrize(
    ("num_keys", "size"),
    [(20_000, "--n 1k --memory 500"), (135, "--n 100 --fpr 0.01%"), (1100, "--n 1k --fpr 1%")],
)
def test_build_prints_the_f_of_the_bits(run, num_keys, size):
    done = run(f"build - {size} --max-fpr 1 --out f", input=urls(0, num_keys))
    about = info(run, "f")
    assert printed_fpr(done) == pytest.approx(about["fpr_from_fill"], rel=0.01)
    assert printed_fpr(done) > 1.2 * about["fpr"]


def test_merge_prints_the_f_of_the_bits(run):
    run("build - --n 100 --fpr 0.01% --out a", input=urls(0, 60))
    run("build - --n 100 --fpr 0.01% --out b", input=urls(60, 120))
    fpr = printed_fpr(run("merge a b --max-fpr 1 --out both"))
    assert fpr == pytest.approx(info(run, "both")["fpr_from_fill"], rel=0.01)


def test_a_filter_far_over_its_target_is_not_written(run, tmp_path):
    for size in ["--n 2k --fpr 1%", "--n 15k --fpr 1%", "--n 1k --memory 100"]:
        assert "Raise --n" in run(f"build keys.txt {size} --out f", status=2).stderr
    assert "0.5%" in run("build keys.txt --fpr 1% --max-fpr 0.5% --out f", status=2).stderr
    run("build - --fpr 1% --out a", input=urls(0, 1000))
    run("build - --fpr 1% --out b", input=urls(1000, 2000))
    assert "--max-fpr" in run("merge a b --out f", status=2).stderr
    assert not (tmp_path / "f").exists()

    assert "Warning" in run("build keys.txt --n 15k --fpr 1% --max-fpr 5% --out f").stderr
    assert info(run, "f")["overfull"]
    run("merge a b --max-fpr 30% --out both")
    assert info(run, "both")["n"] == pytest.approx(2000, abs=5 * 2000**0.5)


@pytest.mark.parametrize("count", ["", "--n 20k"])
@pytest.mark.parametrize("weak", ["division-small", "xxh3 --hash-bits 15"])
def test_a_hash_that_sets_too_few_bits_gets_no_flattering_f(run, weak, count):
    done = run(f"build keys.txt --layout classic --m 200k {count} --hash {weak} --out f")
    assert printed_fpr(done) > 0.9 * measured_fpr(run, "f") > 0.3


@pytest.mark.parametrize("count", ["", "--n 20k"])
def test_a_hash_that_is_weak_on_the_keys_is_refused_but_repeats_are_not(run, count):
    build = f"build - --key-type u64 --layout classic --fpr 1% {count} --out f --hash"
    done = run(f"{build} division", input=lines(range(20_000)), status=2)
    assert "weak on these keys" in done.stderr
    assert "Warning" not in run(f"{build} wyhash", input=lines(range(2000)) * 10).stderr


def test_an_empty_filter_takes_an_option(run):
    assert "--allow-empty" in run("build - --n 1000 --fpr 1% --out f", status=2).stderr
    run("build - --n 1000 --fpr 1% --allow-empty --out f")
    assert run("query f keys.txt --count").stdout == "0\n"
    assert info(run, "f")["n"] == 1000


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_build_that_is_stopped_leaves_nothing(bloomlab, tmp_path, stop):
    words = "filter build - --memory 400MB --k 8 --n 1 --out f".split()
    with subprocess.Popen([bloomlab.path, *words], cwd=tmp_path, stdin=subprocess.PIPE) as build:
        build.stdin.write(b"key\n")
        build.stdin.close()
        while not any(tmp_path.iterdir()) and build.poll() is None:
            pass
        build.send_signal(stop)
    assert build.returncode == -stop
    assert not any(tmp_path.iterdir())


def test_every_released_filter_finds_its_keys_and_merges(run, released):
    def check(path):
        layout, hash_name, scheme, key_type = path.name.split(".")
        hash_name += "-v1" * (hash_name in ("aes", "foldmul", "wyhash"))
        keys = released / f"{key_type}.txt"
        flags = f"--layout {layout} --hash {hash_name} --scheme {scheme} --key-type {key_type}"
        part = run(f"build {keys} {flags} --m 4096 --k 8 --seed 0 --out -", text=False).stdout
        merged = run(f"merge {path} - --out -", input=part).stdout
        # The bits of a part that holds every key: so the old filter holds them too.
        assert merged[128:] == part[128:] == path.read_bytes()[128:]

    paths = list((released / "filters").glob("*.*.*.*"))
    assert len(paths) > 600
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check, paths))
    for name in ["default.text", "seeded.text", "block64.wyhash.double.text"]:
        assert run(f"query {released}/filters/{name} {released}/text.txt --absent").stdout == ""


def test_a_merge_with_a_released_filter_says_how_to_build_the_part(run, released):
    old = released / "filters" / "split512.aes.remix.text"
    build = "build - --layout split512 --m 4096 --k 8 --out part --force"
    run(f"{build} --hash aes", input="new\n")
    refusal = run(f"merge {old} part --out both", status=2).stderr
    assert "the second again with --hash aes-v1 --seed 0," in refusal
    run(f"{build} --hash aes-v1 --seed 0", input="new\n")
    run(f"merge {old} part --out both")
    assert run("query both -", input="new\ncafé\n").stdout == "new\ncafé\n"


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


def test_export_says_which_size_arrow_would_read(run):
    run(f"build keys.txt {PARQUET} --fpr 1% --out f")
    assert "M = 262144" in run("export f --format parquet --out g", status=2).stderr


def test_a_file_that_repeats_gives_neither_false_n_nor_present_queries(bloomlab, tmp_path):
    (tmp_path / "keys.txt").write_text(urls(0, 20_000) * 7)
    options = "sweep --keys keys.txt --n 10k --fpr 1% --layout split512 --out run"
    bloomlab(*options.split(), cwd=tmp_path)
    (row,) = csv.DictReader((tmp_path / "run" / "results.csv").read_text().splitlines())
    assert abs(float(row["fpr"]) - 0.01) < 5 * (0.01 / 10_000) ** 0.5
