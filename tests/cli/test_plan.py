"""`bloomlab plan` and `bloomlab list`."""

import json

import pytest

import bloomlab as package


def plan(bloomlab, options):
    rows = json.loads(bloomlab("plan", *options.split(), "--json").stdout)
    return {row["layout"]: row for row in rows}


def test_n_and_f_give_the_least_m(bloomlab):
    plans = plan(bloomlab, "--n 100 --fpr 3%")
    assert (plans["classic"]["m"], plans["classic"]["k"]) == (732, 5)
    assert len(plans) >= 7
    assert all(row["fpr_textbook"] < row["fpr"] <= 0.03 for row in plans.values())
    assert [name for name, row in plans.items() if row["default"]] == ["split512"]


@pytest.mark.parametrize("size", ["--m 1e7", "--memory 1.25MB", "--bits-per-key 10"])
def test_n_and_a_size_give_f(bloomlab, size):
    plans = plan(bloomlab, f"--n 1M {size}")
    assert plans["classic"]["k"] == 7
    assert plans["classic"]["fpr"] == pytest.approx(8.1937293e-3, rel=1e-7)
    assert plans["block512"]["m"] == 10**7 // 512 * 512


def test_a_size_and_f_give_the_capacity(bloomlab):
    assert plan(bloomlab, "--m 732 --fpr 3% --layout classic")["classic"]["n"] == 100


def test_the_table_says_why_a_layout_is_left_out(bloomlab):
    done = bloomlab("plan", "--n", "100M", "--fpr", "0.1%", "--memory", "200MB")
    assert all(size in done.stdout for size in ["179.7 MB", "194.3 MB", "196.6 MB"])
    assert "split256" not in done.stdout
    assert "split256 needs" in done.stderr


def test_a_named_hash_adds_its_floor(bloomlab):
    options = "--n 10M --bits-per-key 32 --layout classic"
    assert plan(bloomlab, options)["classic"]["fpr"] < 1e-6
    narrow = plan(bloomlab, f"{options} --hash crc32")["classic"]
    assert narrow["fpr"] == pytest.approx(1e7 / 2**32, rel=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--n 100", "two of"),
        ("--n 100 --fpr 2", "below 1"),
        ("--n 100M --fpr 0.1% --hash crc32", "use a wider hash"),
        ("--n 100 --fpr nan", "--fpr"),
        ("--n 0 --fpr 1%", "at least 1"),
        ("--n 1e13 --fpr 1%", "limit"),
        ("--n 1 --memory 1e19", "limit"),
        ("--n 1 --m 0", "from 1"),
        ("--n 1 --m 8 --memory 1", "only one"),
        ("--fpr 1% --bits-per-key 10", "without --n"),
        ("--n 100 --fpr 1% --layout clasic", "did you mean 'classic'"),
        ("--n 100 --fpr 1% --layout split256 --k 3", "K = 8"),
        ("--n 100M --fpr 0.1% --hash crc32", "floor"),
    ],
)
def test_bad_input_names_its_cause(bloomlab, options, cause):
    done = bloomlab("plan", *options.split(), status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_list_shows_every_kind_of_name(bloomlab):
    listed = bloomlab("list").stdout
    names = {line.split()[0] for line in listed.splitlines() if line}
    assert {"xxh3", "division-small", "enhanced", "sector512", "urls", "demo", "SIMD"} <= names


def test_the_promise_counts_the_bits_that_a_hash_cannot_reach(bloomlab, tmp_path):
    options = "--n 5000 --layout classic --hash division-small"
    assert "floor" in bloomlab("plan", *options.split(), "--fpr", "1%", status=2).stderr
    options += " --m 48000 --k 2"
    promised = plan(bloomlab, options)["classic"]["fpr"]
    bloomlab("sweep", *options.split(), "--trials", 50, "--queries", "5k", "--out", tmp_path)
    measured = package.load(tmp_path).iloc[0]
    assert 5 * measured["fpr_theory"] < measured["fpr_low"] <= promised
