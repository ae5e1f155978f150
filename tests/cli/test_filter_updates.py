"""`filter add`, `filter dedup`, `query --no-verify`, and counting many keys."""

import json
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest


def lines(keys):
    return "".join(f"{key}\n" for key in keys)


def repeating_keys(count):
    draw = random.Random(1)
    return [f"user,{draw.randrange(count)}" for _ in range(count)]


@pytest.fixture
def stored(bloomlab, tmp_path):
    path = tmp_path / "ids.bloom"
    options = ["--key-type", "u64", "--n", 5000, "--fpr", "0.1%", "--out", path]
    bloomlab("filter", "build", "-", *options, input=lines(range(1000)))
    return path


def count_found(bloomlab, path, keys, *options):
    return int(bloomlab("filter", "query", path, "-", "--count", *options, input=keys).stdout)


def test_simultaneous_adds_keep_every_key(bloomlab, stored):
    parts = [lines(range(start, start + 500)) for start in range(1000, 5000, 500)]
    with ThreadPoolExecutor(len(parts)) as pool:
        list(pool.map(lambda part: bloomlab("filter", "add", stored, "-", input=part), parts))
    assert count_found(bloomlab, stored, lines(range(5000))) == 5000
    assert list(stored.parent.iterdir()) == [stored]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [("1\n2\nthree\n", "line 3"), (lines(range(50_000)), "far above")],
    ids=["bad", "many"],
)
def test_a_failed_add_changes_nothing(bloomlab, stored, keys, cause):
    before = stored.read_bytes()
    assert cause in bloomlab("filter", "add", stored, "-", input=keys, status=2).stderr
    assert stored.read_bytes() == before


def test_add_extends_a_released_filter(bloomlab, released, tmp_path):
    path = shutil.copy(released / "filters" / "seeded.text", tmp_path)
    bloomlab("filter", "add", path, "-", input="apple\n")
    keys = (released / "text.txt").read_text() + "apple\n"
    assert count_found(bloomlab, path, keys) == keys.count("\n")


def test_no_verify_skips_only_the_checksum_of_the_bits(bloomlab, stored):
    keys = lines(range(1000))
    data = stored.read_bytes()
    stored.write_bytes(data[:-8] + b"\xff" * 8)
    assert "checksum" in bloomlab("filter", "query", stored, "-", input=keys, status=2).stderr
    assert count_found(bloomlab, stored, keys, "--no-verify") == 1000
    stored.write_bytes(data[:-8])
    done = bloomlab("filter", "query", stored, "-", "--no-verify", input=keys, status=2)
    assert "cut short" in done.stderr


def test_dedup_drops_nothing_by_default(bloomlab):
    keys = repeating_keys(100_000)
    assert bloomlab("filter", "dedup", "-", input=lines(keys)).stdout == lines(dict.fromkeys(keys))


@pytest.mark.parametrize("size", [[], ["--n", 70_000]])
def test_dedup_says_how_many_lines_its_filter_dropped(bloomlab, size):
    keys = repeating_keys(100_000)
    done = bloomlab("filter", "dedup", "-", "--fpr", "2%", *size, input=lines(keys))
    printed = done.stdout.split()
    kept = set(printed)
    assert printed == [key for key in dict.fromkeys(keys) if key in kept]
    expected = float(re.search(r"about (\S+) new", done.stderr)[1])
    assert expected > 100
    assert abs(len(set(keys)) - len(printed) - expected) < 5 * expected**0.5


def test_dedup_stops_before_it_outgrows_its_f(bloomlab):
    options = ["--n", 1000, "--fpr", "1e-9"]
    done = bloomlab("filter", "dedup", "-", *options, input=lines(range(5000)), status=2)
    assert done.stdout == lines(range(1000))
    assert "Raise --n" in done.stderr
    bloomlab("filter", "dedup", "-", *options, input=2 * lines(range(1000)))


@pytest.mark.parametrize("copies", [1, 2])
def test_millions_of_keys_are_counted_from_above(bloomlab, tmp_path, copies):
    count, path = 2_500_000, tmp_path / "many.bloom"
    keys = copies * lines(range(count))
    bloomlab("filter", "build", "-", "--fpr", "1%", "--out", path, input=keys)
    n = json.loads(bloomlab("filter", "info", path, "--json").stdout)["n"]
    assert count <= n <= min(copies, 1.016) * count
