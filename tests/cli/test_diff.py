"""`bloomlab diff`, on copies of real runs whose times are replaced by known ones."""

import csv
import itertools
import json
import random

import pytest

GRID = ["--layout", "classic,block64,split256", "--n", 2000, "--bits-per-key", "10,14"]


@pytest.fixture(scope="module")
def timed(bloomlab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("timed")
    bloomlab("bench", *GRID, "--repetitions", 3, "--min-time", "20us", "--out", folder)
    return folder


@pytest.fixture
def copy(timed, tmp_path_factory):
    """A run whose row i takes `time(i)` ns, with other columns as given."""

    def make(time=lambda _: 1, keep=None, **columns):
        folder = tmp_path_factory.mktemp("copy")
        with (timed / "timings.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))[:keep]
        manifest = json.loads((timed / "manifest.json").read_text())
        manifest["tables"] = {"timings.csv": len(rows)}
        (folder / "manifest.json").write_text(json.dumps(manifest))
        for i, row in enumerate(rows):
            ns = time(i)
            row.update(ns_per_key=ns, ns_high=ns * 1.01, ns_min=ns * 0.98, yardstick=1, read_ns=1)
            row.update(columns)
        with (folder / "timings.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return folder

    return make


def test_a_run_equals_itself(bloomlab, timed):
    printed = bloomlab("diff", timed, timed).stdout
    assert printed.startswith("**Nothing got worse.**")
    assert len([line for line in printed.splitlines() if line.startswith("|")]) == 2 + 12


def test_noise_passes(bloomlab, copy):
    noise = random.Random(1)
    runs = [copy(lambda _: noise.gauss(1, 0.025)) for _ in range(11)]
    for base, new in itertools.pairwise(runs):
        bloomlab("diff", base, new)


def test_a_slowdown_fails_and_a_speedup_passes(bloomlab, copy):
    base, slow = copy(), copy(lambda _: 1.25)
    assert "+25.0%" in bloomlab("diff", base, slow, status=1).stdout
    assert "faster" in bloomlab("diff", slow, base).stdout
    bloomlab("diff", base, slow, "--threshold", "30%")


def test_one_slow_row_fails(bloomlab, copy):
    done = bloomlab("diff", copy(), copy(lambda i: 1.25 if i == 5 else 1), status=1)
    assert done.stdout.count("slower") == 1


def test_a_small_slowdown_of_every_row_fails(bloomlab, copy):
    done = bloomlab("diff", copy(), copy(lambda _: 1.1), status=1)
    assert "0 got worse" in done.stdout


@pytest.mark.parametrize("excuse", [{"yardstick": 1.25}, {"ns_min": 0.8}, {"read_ns": 1.3}])
def test_a_disturbed_machine_is_no_slowdown(bloomlab, copy, excuse):
    bloomlab("diff", copy(), copy(lambda _: 1.25, **excuse))


def test_a_worse_fpr_fails(bloomlab, copy):
    assert "worse F" in bloomlab("diff", copy(fpr=0.01), copy(fpr=0.013), status=1).stdout


def test_new_rows_pass_and_missing_ones_are_refused(bloomlab, copy):
    assert "2 more are new" in bloomlab("diff", copy(keep=10), copy()).stdout
    assert "missing 2 of" in bloomlab("diff", copy(), copy(keep=10), status=2).stderr


@pytest.mark.parametrize("key", ["cpu", "target"])
def test_another_machine_is_refused(bloomlab, copy, key):
    other = copy()
    manifest = json.loads((other / "manifest.json").read_text())
    manifest["machine"][key] = "other"
    (other / "manifest.json").write_text(json.dumps(manifest))
    assert key in bloomlab("diff", copy(), other, status=2).stderr


def test_bad_input_is_refused(bloomlab, copy, tmp_path):
    assert "ns_per_key" in bloomlab("diff", copy(), copy(ns_per_key="nan"), status=2).stderr
    assert "manifest.json" in bloomlab("diff", copy(), tmp_path, status=2).stderr
    assert "5%" in bloomlab("diff", copy(), copy(), "--threshold", 5, status=2).stderr


def test_sweeps_are_compared_by_their_fpr(bloomlab, timed, tmp_path):
    base, new = tmp_path / "base", tmp_path / "new"
    bloomlab("sweep", *GRID, "--seed", 1, "--out", base)
    bloomlab("sweep", *GRID, "--seed", 2, "--out", new)
    bloomlab("diff", base, new)
    assert "sweep" in bloomlab("diff", base, timed, status=2).stderr

    with (new / "results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for column in ("fpr", "fpr_low", "fpr_high"):
        rows[3][column] = float(rows[3][column]) * 1.2
    with (new / "results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    assert bloomlab("diff", base, new, status=1).stdout.count("worse F") == 1
