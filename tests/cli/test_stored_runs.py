"""Run folders as they are found later: from release 0.1.0, cut, edited or damaged."""

import json
import os
import shutil

import pytest

import bloomlab as package

SMALL = ["--n", 300, "--fpr", "2%", "--trials", 2, "--queries", 2000]
# The command of the released run `table`.
TABLE = [*SMALL, "--layout", "all", "--keys", "table.csv", "--column", "key", "--seed", 5]
BENCH = "--m 24KiB --repetitions 3 --min-time 0.1ms --layout classic,split512 --hash xxh3,aes"
BENCH = [*BENCH.split(), "--bits-per-key", 12]


def manifest(run):
    return json.loads((run / "manifest.json").read_text())


def edit_manifest(run, /, **fields):
    (run / "manifest.json").write_text(json.dumps(manifest(run) | fields))


def copy(run, folder):
    return shutil.copytree(run, folder / run.name)


@pytest.fixture(scope="module")
def runs(bloomlab, released, tmp_path_factory):
    """The released runs, and new ones of two of their commands."""
    folder = tmp_path_factory.mktemp("new")
    bloomlab("sweep", *TABLE, "--hash", "xxh3,aes", "--out", folder / "new-table", cwd=released)
    bloomlab("bench", *BENCH, "--out", folder / "new-bench")
    return {run.name: run for run in [*folder.iterdir(), *(released / "runs").iterdir()]}


@pytest.mark.parametrize("name", ["sweep", "table", "defaults", "shard-1", "shard-2"])
def test_a_released_sweep_reproduces(bloomlab, released, runs, name):
    stable = package.load(runs[name])["stable"].sum()
    done = bloomlab("reproduce", runs[name], cwd=released)
    assert f"the same counts in {stable} of {stable} cells" in done.stdout


def test_all_means_the_released_names(bloomlab_with_type, released, runs):
    assert "14 of 14" in bloomlab_with_type("reproduce", runs["table"], cwd=released).stdout


def test_a_new_run_outlasts_new_names(bloomlab_with_type, runs):
    assert manifest(runs["new-table"])["format"] == 2
    assert "14 of 14" in bloomlab_with_type("reproduce", runs["new-table"]).stdout


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("table", "aes-v1"),
        ("shard-1", "wyhash-v1"),
        ("defaults", "exact theory"),
        ("bench", "aes-v1"),
        ("race", "the speed of the fastest peer"),
        ("compare", "Use classic with aes-v1/remix"),
        pytest.param("sweep", "204 cells", marks=pytest.mark.slow),
    ],
)
def test_a_released_run_reports(bloomlab, runs, tmp_path, name, finding):
    assert finding in " ".join(bloomlab("report", runs[name], "--out", tmp_path).stdout.split())
    assert list(tmp_path.glob("figures/*.svg"))


def test_released_shards_merge(bloomlab, runs, tmp_path):
    bloomlab("merge", runs["shard-2"], runs["shard-1"], "--out", tmp_path)
    assert package.load(tmp_path)["hash"].tolist() == ["wyhash-v1", "foldmul-v1"]
    assert "2 of 2" in bloomlab("reproduce", tmp_path).stdout


def test_retired_names_give_the_released_counts(bloomlab, released, runs, tmp_path):
    bloomlab("sweep", *TABLE, "--hash", "xxh3,aes-v1", "--out", tmp_path, cwd=released)
    old = package.load(runs["table"])
    assert (
        package.load(tmp_path)[old.columns]
        .drop(columns="target")
        .equals(old.drop(columns="target"))
    )
    assert "not compared" not in bloomlab("diff", runs["table"], tmp_path).stdout


def test_diff_tells_two_functions_of_one_name_apart(bloomlab, runs):
    for pair in [("table", "new-table"), ("new-table", "table")]:
        printed = bloomlab("diff", *map(runs.get, pair)).stdout
        assert printed.count(": F not compared") == 7


def test_diff_compares_released_times(bloomlab, runs, tmp_path):
    new = copy(runs["new-bench"], tmp_path)
    edit_manifest(new, machine=manifest(runs["bench"])["machine"])
    rows = package.load(new).assign(target=package.load(runs["bench"])["target"][0])
    rows.to_csv(new / "timings.csv", index=False)
    printed = bloomlab("diff", runs["bench"], new, "--threshold", "100000%").stdout
    assert "Of 8 timed rows, 0 got worse" in printed
    assert printed.count("now aes: F not compared") == 4


def test_a_released_folder_is_not_resumed(bloomlab, released, runs, tmp_path):
    run = copy(runs["table"], tmp_path)
    edit_manifest(run, status="running", version=manifest(runs["new-table"])["version"])
    before = {path: path.read_bytes() for path in run.iterdir()}
    done = bloomlab("sweep", *TABLE, "--hash", "xxh3,aes", "--out", run, cwd=released, status=2)
    assert "format" in done.stderr
    assert {path: path.read_bytes() for path in run.iterdir()} == before


@pytest.mark.parametrize("name", ["table", "new-table", "bench", "new-bench"])
@pytest.mark.parametrize("in_a_row", [False, True])
def test_a_cut_table_is_refused(bloomlab, runs, tmp_path, name, in_a_row):
    run = copy(runs[name], tmp_path)
    (table,) = run.glob("*.csv")
    content = table.read_bytes()
    table.write_bytes(content[: -2 if in_a_row else content.rindex(b"\n", 0, -1) + 1])
    for command in [("diff", run, runs[name]), ("diff", runs[name], run)]:
        assert f"{table} is cut short" in bloomlab(*command, status=2).stderr
    with pytest.raises(ValueError, match="is cut short"):
        package.load(run)


@pytest.mark.parametrize("spoil", [os.remove, lambda table: os.truncate(table, 0)])
def test_report_misses_a_lost_table(bloomlab, runs, tmp_path, spoil):
    run = copy(runs["new-table"], tmp_path)
    spoil(run / "results.csv")
    assert "only 0 whole rows of 14" in bloomlab("report", run, status=2).stderr


def test_columns_may_be_added_and_reordered(bloomlab, released, runs, tmp_path):
    run = copy(runs["new-table"], tmp_path)
    rows = package.load(run).assign(note="mine").iloc[:, ::-1]
    rows["m_target"] = ""
    rows.to_csv(run / "results.csv", index=False, lineterminator="\r\n", encoding="utf-8-sig")
    bloomlab("reproduce", run)
    bloomlab("diff", runs["new-table"], run)
    rows[:3].to_csv(run / "results.csv", index=False)
    bloomlab("sweep", *TABLE, "--hash", "xxh3,aes", "--out", run, cwd=released)
    assert package.load(run)["note"].count() == 3


@pytest.mark.parametrize(
    "damage",
    [
        {"machine": 3},
        {"command": "sweep"},
        {"cells": "many"},
        {"run": []},
        {"tables": 1},
        {"kind": None},
    ],
)
def test_a_damaged_manifest_is_named(bloomlab, runs, tmp_path, damage):
    run = copy(runs["new-table"], tmp_path)
    edit_manifest(run, **damage)
    for command in [("reproduce", run), ("diff", run, run), ("merge", run, "--out", run / "all")]:
        assert "manifest.json is damaged" in bloomlab(*command, status=2).stderr
    with pytest.raises(ValueError, match=f"manifest.json is damaged: /{next(iter(damage))}"):
        package.load(run)


@pytest.mark.parametrize(
    "damage",
    [
        {"machine": 3},
        {"machine": {"caches": [{"level": 1}]}},
        {"left_out": [{"reason": "", "points": "x"}]},
    ],
)
def test_report_names_a_damaged_field(bloomlab, runs, tmp_path, damage):
    run = copy(runs["defaults"], tmp_path)
    edit_manifest(run, **damage)
    assert "manifest.json is damaged" in bloomlab("report", run, status=2).stderr


@pytest.mark.parametrize(
    ("name", "table", "column"),
    [("compare", "candidates", "n"), ("race", "ratios", "size_bytes"), ("table", "results", "fpr")],
)
def test_a_damaged_table_is_named(runs, tmp_path, name, table, column):
    run = copy(runs[name], tmp_path)
    rows = package.load(run, table)
    for damaged in (rows.drop(columns=column), *(rows.assign(**{column: v}) for v in ("", "x"))):
        damaged.to_csv(run / f"{table}.csv", index=False)
        with pytest.raises(ValueError, match=f"{table}.csv is damaged"):
            package.load(run, table)


def test_key_files_whose_names_are_not_utf8(bloomlab, tmp_path):
    names = [os.fsdecode(name) for name in (b"caf\xe9.txt", b"caf\xe8.txt")]
    folder = tmp_path / os.fsdecode(b"donn\xe9es")
    folder.mkdir()
    for name, size in zip(names, (3000, 4000), strict=True):
        (folder / name).write_text("".join(f"key{i}\n" for i in range(size)))
    run = folder / names[0].removesuffix(".txt")
    bloomlab("sweep", *SMALL, "--keys", ",".join(names), "--out", run, cwd=folder, text=False)
    assert b"2 of 2" in bloomlab("reproduce", run, cwd="/", text=False).stdout
    assert bytes(run) in bloomlab("report", run, text=False).stdout


def test_a_released_run_finds_a_key_file_whose_name_is_not_utf8(bloomlab, released, runs, tmp_path):
    run = copy(runs["table"], tmp_path)
    shutil.copy(released / "table.csv", tmp_path / os.fsdecode(b"caf\xe9.csv"))
    edit_manifest(run, key_paths={"table.csv": f"{tmp_path}/table.csv"})
    for file, name in [
        ("manifest.json", "caf\ufffd.csv".encode()),
        ("results.csv", b"caf\xe9.csv"),
    ]:
        (run / file).write_bytes((run / file).read_bytes().replace(b"table.csv", name))
    assert b"14 of 14" in bloomlab("reproduce", run, cwd="/", text=False).stdout
