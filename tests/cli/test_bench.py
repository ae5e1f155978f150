"""`bloomlab bench`: what it times and records. No test depends on a time."""

import csv
import json
import os
import re
import shutil
import subprocess

import pytest

BRIEF = ["--repetitions", 3, "--min-time", "20us"]
SMALL = ["--n", 2000, "--bits-per-key", 10]
COLUMNS = (
    "case library layout hash scheme op api keys n m k hit_rate threads target ns_per_key fpr"
).split()


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def bench(bloomlab, tmp_path):
    def run(*args):
        bloomlab("bench", *args, *BRIEF, "--out", tmp_path / "run")
        return read(tmp_path / "run" / "timings.csv")

    return run


def test_writes_the_table_the_json_and_the_machine(bench, tmp_path):
    rows = bench(*SMALL)
    assert list(rows[0])[: len(COLUMNS)] == COLUMNS
    assert [row["op"] for row in rows] == ["insert", "lookup"]
    for row in rows:
        assert 0 < float(row["ns_min"]) <= float(row["ns_per_key"]) <= float(row["ns_high"])
        # 2,500 false positives: 2% is one standard deviation.
        assert float(row["fpr"]) == pytest.approx(0.0082, rel=0.1)
    report = json.loads((tmp_path / "run" / "benchmark.json").read_text())
    repetitions = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]
    assert sum("/lookup/" in run["name"] for run in repetitions) == 3
    machine = json.loads((tmp_path / "run" / "manifest.json").read_text())["machine"]
    assert machine["target"] == rows[0]["target"]
    assert {"cpu", "caches", "compiler", "flags", "libraries", "commit", "page_bytes"} <= {*machine}


def test_each_axis_applies_where_it_has_a_meaning(bench):
    axes = ["--api", "batch,single", "--hit-rate", "0,50%", "--batch", 16, "--threads", "1,2"]
    rows = bench(*SMALL, "--layout", "split256", *axes)
    tasks = [(r["op"], r["api"], r["batch"], r["hit_rate"], r["threads"]) for r in rows]
    assert len(set(tasks)) == len(tasks) == 3 + 8
    assert ("insert", "single", "0", "0", "2") not in tasks
    assert ("lookup", "batch", "16", "0.5", "2") in tasks


def test_every_target_measures_the_same_false_positives(bloomlab, bench):
    targets = bloomlab("list").stdout.partition("best first: ")[2].splitlines()[0].split(", ")
    if len(targets) == 1:
        pytest.skip("this build has one SIMD target")
    rows = bench(*SMALL, "--target", "all", "--op", "lookup")
    assert sorted(row["target"] for row in rows) == sorted(targets)
    assert len({row["false_positives"] for row in rows}) == 1


def test_a_hash_alone_is_timed_once_for_each_length(bench):
    rows = bench(*SMALL, "--op", "hash", "--key-bytes", "4,40", "--layout", "classic,block64")
    assert [(row["op"], row["key_bytes"]) for row in rows] == [("hash", "4"), ("hash", "40")]


def test_a_layout_alone_is_timed_once(bench):
    rows = bench(*SMALL, "--input", "hashes", "--hash", "xxh3,xxh64", "--op", "insert")
    assert [row["hash"] for row in rows] == ["none"]


def test_a_weak_hash_is_marked(bench):
    rows = bench("--n", 10000, "--fpr", "1%", "--hash", "xxh3,division-small", "--op", "lookup")
    assert [row["fpr_check"] for row in rows] == ["ok", "high"]
    assert {row["fpr_target"] for row in rows} == {"0.01"}


def test_a_filter_of_one_key(bench):
    assert len(bench("--n", 1, "--m", 8, "--k", 2)) == 2


def test_keys_from_a_file(bench, tmp_path):
    keys = tmp_path / "=names é.txt"
    keys.write_text("".join(f"name {i}\n" for i in range(3000)))
    rows = bench(*SMALL, "--keys", keys)
    assert {row["queries"] for row in rows} == {"1000"}


def test_one_file_under_two_columns_gives_each_grid_its_own_keys(bench, tmp_path):
    lines = [f"{i:05},{i:040}\n" for i in range(3000)]
    (tmp_path / "keys.csv").write_text("short,long\n" + "".join(lines))
    suite = tmp_path / "suite.toml"
    suite.write_text('keys = "keys.csv"\n[[grid]]\ncolumn = "short"\n[[grid]]\ncolumn = "long"\n')
    assert [row["key_bytes"] for row in bench(suite, *SMALL, "--op", "lookup")] == ["5", "40"]


def test_more_threads_than_cores_are_marked(bloomlab, tmp_path):
    def one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    flags = [*SMALL, *BRIEF, "--op", "lookup", "--threads", "1,8", "--out", tmp_path]
    assert "oversubscribed" in bloomlab("bench", *flags, preexec_fn=one_core).stdout
    assert [row["oversubscribed"] for row in read(tmp_path / "timings.csv")] == ["false", "true"]


def test_a_static_type_is_timed_like_any_other(bloomlab_with_type, tmp_path):
    axes = ["--layout", "sorted-prefixes", "--n", "100,5000", "--fpr", "1%"]
    calls = ["--api", "batch,single", "--input", "keys,hashes"]
    done = bloomlab_with_type("bench", *axes, *calls, *BRIEF, "--out", tmp_path)
    assert "static filter" in done.stderr
    rows = read(tmp_path / "timings.csv")
    tasks = [("insert", "batch"), ("lookup", "batch"), ("lookup", "single")]
    assert [(row["op"], row["api"]) for row in rows] == 2 * tasks
    for row in rows:
        # 2,500 false positives: 2% is one standard deviation.
        assert float(row["fpr"]) == pytest.approx(float(row["fpr_theory"]), rel=0.1)


def test_the_rows_are_those_of_the_release(bench, released):
    def axes(rows):
        return [[row[name] for name in COLUMNS[:13] if name != "hash"] for row in rows]

    flags = ["--layout", "classic,split512", "--hash", "xxh3,aes", "--bits-per-key", 12]
    assert axes(bench("--m", "24KiB", *flags)) == axes(read(released / "runs/bench/timings.csv"))


def test_a_finished_run_is_kept(bench, bloomlab, tmp_path):
    before = bench(*SMALL)
    again = bloomlab("bench", *SMALL, *BRIEF, "--out", tmp_path / "run", status=2)
    assert "finished run" in again.stderr
    assert read(tmp_path / "run" / "timings.csv") == before


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([*SMALL, "--op", "lokup"], "lookup"),
        ([*SMALL, "--hit-rate", 50], "--hit-rate"),
        ([*SMALL, "--threads", 0], "--threads"),
        ([*SMALL, "--target", "AVX9"], "AVX9"),
        ([*SMALL, "--min-time", "0s"], "--min-time"),
        ([*SMALL, "--layout", "split256", "--k", 3], "split256"),
        ([*SMALL, "--keys", "words", "--input", "hashes"], "ready-made"),
        (["--n", "1e11", "--bits-per-key", 10], "memory"),
        (["--n", "5e9", "--m", 512, "--k", 1, "--keys", "ipv4"], "too few"),
        (["peers", "--case", "2pct"], "1pct"),
        (["peers", "--k", 4], "--k"),
        (["peers", "--case", "classic", "--keys", "words"], "nothing is left"),
        (["quik"], "quick"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(bloomlab, tmp_path, args, cause):
    assert cause in bloomlab("bench", *args, "--out", tmp_path / "run", status=2).stderr
    assert not (tmp_path / "run").exists()


RACE = ["bench", "peers", "--keys", "random", "--m", "24KiB", "--threads", 1, *BRIEF]


def test_a_ratio_is_that_of_the_fastest_eligible_rows(bloomlab, tmp_path):
    printed = bloomlab(*RACE, "--case", "1pct,parquet", "--hit-rate", 0, "--out", tmp_path).stdout
    assert "| floor: one random read per key" in printed
    assert not {"required", "aim", "missed"} & set(re.findall(r"\w+", printed))
    timings = read(tmp_path / "timings.csv")
    # Arrow's bytes are ours.
    assert len({row["fpr"] for row in timings if row["case"] == "parquet"}) == 1

    contest = read(tmp_path / "ratios.csv")[0]
    assert (contest["case"], contest["op"], contest["api"]) == ("1pct", "insert", "batch")
    rows = [r for r in timings if (r["case"], r["op"]) == ("1pct", "insert")]
    rows = [r for r in rows if float(r["fpr"]) <= 0.01 and int(r["m"]) <= 11 * int(r["n"])]
    ours = [r for r in rows if r["library"] == "bloomlab" and r["target"] == contest["target"]]
    ours = [r for r in ours if r["api"] == "batch"]
    our_ns = min(float(row["ns_per_key"]) for row in ours)
    peer_ns = [float(row["ns_per_key"]) for row in rows if row["library"] != "bloomlab"]
    assert float(contest["best_ns"]) == our_ns
    assert contest["ours"] == "split512 K=8 aes"
    (default,) = [r for r in ours if (r["layout"], r["k"], r["hash"]) == ("split512", "8", "aes")]
    assert contest["ours_ns"] == default["ns_per_key"]
    if "Boost.Bloom: absent" not in printed:
        for ratio, ns in [("ratio", "ours_ns"), ("best_ratio", "best_ns")]:
            assert float(contest[ratio]) == pytest.approx(min(peer_ns) / float(contest[ns]), 1e-3)


def test_a_race_prints_its_contests_into_a_pipe_before_the_next_race(bloomlab, tmp_path):
    flags = ["--case", "1pct", "--keys", "words", "--m", "24KiB,64MiB", "--out", tmp_path]
    command = [bloomlab.path, "bench", "peers", *map(str, flags + BRIEF)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        line = next(line for line in process.stdout if "words" in line)
        process.kill()
    assert "24 KiB" in line
    assert json.loads((tmp_path / "manifest.json").read_text())["status"] == "running"


def test_peers_that_are_missing_or_for_another_cpu_are_named(bloomlab, tmp_path):
    program = shutil.copy(bloomlab.path, tmp_path)
    (tmp_path / "peers").mkdir()
    (tmp_path / "peers" / "boost_native.so").write_text("never loaded")
    (tmp_path / "peers" / "boost_native.txt").write_text("1.91\navx4096\n")
    command = [program, *map(str, RACE), "--case", "classic", "--out", tmp_path / "run"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Boost.Bloom: absent: built for a CPU with avx4096" in printed
    assert "Arrow: absent: not built" in printed
    assert {row["ratio"] for row in read(tmp_path / "run" / "ratios.csv")} == {""}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "narrowed"),
    [("quick", []), ("hashes", ["--hash", "xxh3,division"]), ("layouts", ["--m", "24KiB"])],
)
def test_built_in_suites(bench, suite, narrowed):
    rows = bench(suite, *narrowed)
    assert len({row["case"] for row in rows}) >= 3
    defaults = [r for r in rows if r["hash"] in ("xxh3", "none") and r["scheme"] == "remix"]
    assert {row["fpr_check"] for row in defaults} == {"ok"}
