"""`bloomlab compare`, plugins and key files, as a user meets them."""

import csv
import gzip
import json
import math
import os
import re
import shlex
import struct
import subprocess

import pytest

URLS = [f"https://example.com/item/{i}" for i in range(240_000)]
ONE_FILTER = ["--layout", "split512", "--hash", "xxh3", "--scheme", "remix"]


def write_lines(path, keys):
    path.write_text("".join(f"{key}\n" for key in keys))
    return path


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def candidates(folder, **wanted):
    rows = [row for row in table(folder / "candidates.csv") if wanted.items() <= row.items()]
    assert rows, wanted
    return rows


def assert_printed_filter_meets(bloomlab, advice, folder, members, absent, fpr, *flags):
    command = shlex.split(re.search(r"bloomlab (filter build .*)", advice)[1])
    bloomlab(*command, cwd=folder)

    def found(keys):
        text = "".join(f"{key}\n" for key in keys)
        done = bloomlab("filter", "query", "filter.bloom", "-", *flags, input=text, cwd=folder)
        return len(done.stdout.splitlines())

    assert found(members) == len(members)
    # The filter is planned 10% under F, which is 4 standard deviations from here on.
    assert fpr * len(absent) >= 1500
    assert found(absent) <= fpr * len(absent)


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("keys") / "it's urls.txt", URLS[:40_000])


@pytest.fixture(scope="module")
def compile_plugin(repository, tmp_path_factory):
    """Builds the documented example, after replacing pieces of its text."""

    def build(replacements=()):
        source = (repository / "docs/examples/my_hash.c").read_text()
        for old, new in replacements:
            assert old in source
            source = source.replace(old, new)
        library = tmp_path_factory.mktemp("plugin") / "my_hash.so"
        flags = ["-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-I", repository / "hashing"]
        command = [os.environ.get("CC", "gcc"), *flags, "-xc", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return library

    return build


def test_the_printed_command_builds_a_filter_that_meets_f(bloomlab, urls, tmp_path):
    out = tmp_path / "run"
    axes = ["--layout", "classic,split512", "--hash", "xxh3,division-small,absl,fnv1a"]
    advice = bloomlab("compare", "--keys", urls, "--fpr", "1%", *axes, "--out", out).stdout
    assert_printed_filter_meets(bloomlab, advice, tmp_path, URLS[:40_000], URLS[40_000:], 0.01)

    (winner,) = candidates(out, status="recommended")
    assert (winner["hash"], winner["verdict"], winner["rank"]) == ("xxh3", "matches", "1")
    assert f".num_bits = {winner['m']}, .k = {winner['k']}," in advice
    assert f".seed = {winner['seed']}}}" in advice
    assert (out / "recommendation.txt").read_text() == advice
    assert "unreached" in candidates(out, hash="division-small", layout="classic")[0]["cause"]
    assert all("unstable" in row["cause"] for row in candidates(out, hash="absl"))
    assert {row["status"] for row in candidates(out, hash="fnv1a")} == {"rejected"}

    stages = [row["grid"] for row in table(out / "results.csv")]
    assert stages[:4] == ["screen", "final", "confirm", "seed"]
    tests = {(row["hash"], row["test"]): row["verdict"] for row in table(out / "quality.csv")}
    assert (tests["xxh3", "avalanche"], tests["fnv1a", "avalanche"]) == ("pass", "fail")
    assert sum(row["hash"] == "xxh3" for row in table(out / "avalanche.csv")) == 64 * 64
    assert json.loads((out / "manifest.json").read_text())["status"] == "complete"


@pytest.mark.parametrize(
    ("count", "fpr", "seeds"), [(6000, "1%", range(3)), (4000, "1%", [0]), (400, "10%", [0])]
)
def test_a_sample_near_the_least_size_confirms_a_sound_hash(bloomlab, tmp_path, count, fpr, seeds):
    ids = write_lines(tmp_path / "ids.txt", (f"id{i + 1}" for i in range(count)))
    for seed in seeds:
        flags = ["--fpr", fpr, "--seed", seed, "--out", tmp_path / str(seed)]
        advice = bloomlab("compare", "--keys", ids, *ONE_FILTER, *flags).stdout
        assert "Recommended: split512 with xxh3" in advice


@pytest.mark.parametrize("seed", [["--seed", 0], []], ids=["seed 0", "default seed"])
def test_keys_sharded_by_the_same_hash_get_the_printed_f(bloomlab, tmp_path, seed):
    # One key sets one of eight bits, and only keys with its top three hash bits pass.
    one_key = ["-", "--m", 8, "--k", 1, "--layout", "classic", "--hash", "xxh3", *seed]
    bloomlab("filter", "build", *one_key, "--out", tmp_path / "shard.bloom", input="user0\n")
    users = "".join(f"user{i}\n" for i in range(2_000_000))
    shard = bloomlab("filter", "query", tmp_path / "shard.bloom", "-", input=users).stdout.split()
    members, absent = shard[:50_000], shard[50_000:]
    goal = ["--keys", write_lines(tmp_path / "shard.txt", members), "--fpr", "1%", *ONE_FILTER]
    advice = bloomlab("compare", *goal, "--out", tmp_path / "run").stdout
    assert_printed_filter_meets(bloomlab, advice, tmp_path, members, absent, 0.01)
    assert ("the default seed misses F" in advice) == (not seed)
    confirmed = table(tmp_path / "run/results.csv")[-1]["seed"]
    assert f"--seed {confirmed} " in advice
    assert f".seed = {confirmed}}}" in advice


def test_the_printed_command_reads_the_keys_as_compare_did(bloomlab, tmp_path):
    lines = ["# ranks", *(f"{i};{url}" for i, url in enumerate(URLS[:5000]))]
    flags = ["--no-header", "--column", 2, "--separator", ";", "--comment", "#"]
    goal = ["--keys", write_lines(tmp_path / "ranks.txt", lines), "--fpr", "2%", *ONE_FILTER]
    advice = bloomlab("compare", *goal, *flags, "--out", tmp_path / "run").stdout
    bloomlab(*shlex.split(re.search(r"bloomlab (filter build .*)", advice)[1]), cwd=tmp_path)
    members = write_lines(tmp_path / "members.txt", URLS[:5000])
    found = bloomlab("filter", "query", tmp_path / "filter.bloom", members).stdout
    assert found.splitlines() == URLS[:5000]


def test_the_printed_command_does_not_overfill_its_filter(bloomlab, urls, tmp_path):
    goal = ["--keys", urls, "--n", 1000, "--fpr", "1%", *ONE_FILTER]
    assert "filter build KEYS --n 1000 " in bloomlab("compare", *goal, "--out", tmp_path).stdout


def test_a_retired_hash_is_never_recommended(bloomlab, urls, tmp_path):
    goal = ["--keys", urls, "--fpr", "1%", "--layout", "split512", "--scheme", "remix"]
    bloomlab("compare", *goal, "--hash", "wyhash-v1", "--out", tmp_path, status=1)
    assert "retired" in candidates(tmp_path)[0]["cause"]


def test_long_keys_take_bounded_memory(bloomlab, tmp_path):
    keys = write_lines(tmp_path / "long.txt", (f"{i:01000}" for i in range(5000)))
    goal = ["--keys", keys, "--n", "2M", "--fpr", "1%", *ONE_FILTER, "--out", tmp_path / "run"]
    with subprocess.Popen([bloomlab.path, "compare", *goal], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    assert usage.ru_maxrss < 700_000  # In KiB, with room for a sanitizer.


def test_a_type_that_is_no_bloom_filter_can_be_recommended(bloomlab_with_type, urls, tmp_path):
    goal = ["--keys", urls, "--n", "1.5M", "--fpr", "1%", "--layout", "sorted-prefixes"]
    advice = bloomlab_with_type("compare", *goal, "--hash", "xxh3,crc32", "--out", tmp_path).stdout
    assert "Recommended: sorted-prefixes with xxh3 under remix, B = 28" in advice
    assert "type->Build(" in advice
    assert "Filter::Create" not in advice
    assert "filter build" not in advice
    assert {row["scheme"] for row in candidates(tmp_path)} == {"remix"}
    # Its F depends on N, so a filter for fewer keys needs a smaller B to be measured.
    assert all(float(row["fpr_theory"]) > 0.002 for row in table(tmp_path / "results.csv"))
    timed = [row for row in table(tmp_path / "timings.csv") if row["case"] == "final"]
    assert {(row["op"], row["n"], row["fpr_check"]) for row in timed} == {
        (op, "1500000", "ok") for op in ["insert", "lookup"]
    }


def test_a_run_in_which_nothing_could_be_timed_has_a_report(bloomlab, tmp_path):
    goal = ["--keys", "random", "--n", "1M", "--fpr", "1%", *ONE_FILTER, "--hash-bits", 16]
    bloomlab("compare", *goal, "--out", tmp_path, status=1)
    bloomlab("report", tmp_path)
    assert "No recommendation" in (tmp_path / "report.html").read_text()


def test_division_is_rejected_on_small_sequential_integers(bloomlab, tmp_path):
    ids = write_lines(tmp_path / "ids.txt", range(30_000))
    flags = ["--key-type", "u64", "--fpr", "1%", "--hash", "division", "--out", tmp_path / "run"]
    advice = bloomlab("compare", "--keys", ids, *flags, status=1).stdout
    assert "No recommendation" in advice
    assert "filter build" not in advice
    assert "fewer than K distinct bits" in advice


def test_what_a_sample_cannot_show_is_carried_to_the_full_n(bloomlab, urls, tmp_path):
    goal = ["--n", "100M", "--fpr", "0.1%", "--memory", "256MB"]
    axes = ["--layout", "block64,split512", "--hash", "xxh3", "--scheme", "remix"]
    done = bloomlab(
        "compare", "--keys", urls, *goal, *axes, "--hash-bits", "32,64", "--out", tmp_path
    )
    assert "Extrapolated: F at N = 100,000,000" in done.stdout
    assert "needs 300.0 MB" in candidates(tmp_path, layout="block64")[0]["cause"]
    (narrow,) = candidates(tmp_path, layout="split512", hash_bits="32")
    floor = float(re.search(r"floor.* 32 bits leave F at ([\d.]+)%", narrow["cause"])[1])
    assert floor == pytest.approx(-100 * math.expm1(-1e8 / 2**32), abs=0.05)

    (winner,) = candidates(tmp_path, status="recommended")
    timed = [row for row in table(tmp_path / "timings.csv") if row["case"] == "final"]
    assert {(row["n"], row["m"]) for row in timed} == {("100000000", winner["m"])}
    assert float(timed[0]["fpr"]) == pytest.approx(9e-4, rel=0.25)  # Of 400 false positives.


def test_a_run_with_unplanned_candidates_has_a_report(bloomlab, tmp_path):
    goal = ["--keys", "random", "--n", "100", "--fpr", "3%", "--memory", "100"]
    bloomlab("compare", *goal, "--hash", "xxh3", "--scheme", "remix", "--out", tmp_path)
    assert len(candidates(tmp_path, m="")) > 1
    bloomlab("report", tmp_path)
    assert "Recommended: " in (tmp_path / "report.html").read_text()


def test_a_tiny_filter_is_measured_at_its_capacity(bloomlab, tmp_path):
    goal = ["--keys", "random", "--n", "1", "--fpr", "0.1%"]
    advice = bloomlab("compare", *goal, *ONE_FILTER, "--out", tmp_path).stdout
    assert "room to spare" in advice
    assert candidates(tmp_path, status="recommended")[0]["m"] == "512"


def test_a_higher_miss_cost_buys_a_lower_f(bloomlab, tmp_path):
    chosen = {}
    for cost in ["20ns", "2us"]:
        goal = ["--n", "10k", "--miss-cost", cost]
        bloomlab("compare", "--keys", "random", *goal, *ONE_FILTER, "--out", tmp_path / cost)
        (winner,) = candidates(tmp_path / cost, status="recommended")
        chosen[cost] = float(winner["fpr_promised"])
    # Whatever the times, F x cost lies between 0.1 and 2.5 ns.
    assert chosen["2us"] <= 2.5 / 2000 < 0.09 / 20 <= chosen["20ns"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "give --fpr"),
        (["--fpr", "1e-5"], "too few keys to measure"),
        (["--fpr", "1e-9"], "too rare"),
        (["--fpr", "1%", "--n", "1M", "--memory", "1MB"], "the leanest, classic, needs 1.2 MB"),
        (["--fpr", "1%", "--memory", "0"], "no layout fits"),
        (["--fpr", "1%", "--n", "0"], "--n"),
        (["--miss-cost", "200"], "--miss-cost"),
        (["--fpr", "1%", "--hash", "division", "--scheme", "remix"], "only scheme"),
        (["--fpr", "1%", "--plugin", "missing.so"], "missing.so"),
    ],
)
def test_a_question_without_an_answer_leaves_no_folder(bloomlab, urls, tmp_path, flags, cause):
    done = bloomlab("compare", "--keys", urls, *flags, "--out", tmp_path / "run", status=2)
    assert cause in done.stderr
    assert not (tmp_path / "run").exists()


def test_a_plugin_works_in_every_command(bloomlab, compile_plugin, urls, tmp_path):
    plugin = ["--plugin", compile_plugin()]
    axes = ["--hash", "my-hash", "--layout", "split512", "--fpr", "1%", *plugin]
    advice = bloomlab("compare", "--keys", urls, *axes, "--out", tmp_path / "compare").stdout
    assert "my-hash passes the quality tests on your keys and on every" in advice
    members, absent = URLS[:40_000], URLS[40_000:]
    assert_printed_filter_meets(bloomlab, advice, tmp_path, members, absent, 0.01, *plugin)
    assert (
        "my-hash"
        in bloomlab("filter", "query", "filter.bloom", urls, cwd=tmp_path, status=2).stderr
    )

    bloomlab("bench", *axes, "--n", "1000", "--out", tmp_path / "bench")
    assert {row["hash"] for row in table(tmp_path / "bench/timings.csv")} == {"my-hash"}
    sweep = ["sweep", "--hash", "my-hash", "--n", "10k", "--fpr", "1%", "--out", tmp_path / "sweep"]
    bloomlab(*sweep, *plugin)
    assert table(tmp_path / "sweep/results.csv")[0]["verdict"] == "matches"
    changed = compile_plugin([("mix(seed)", "mix(seed + 1)")])
    assert "different run" in bloomlab(*sweep, "--plugin", changed, status=2).stderr


def test_a_plugin_that_is_narrower_than_it_says_is_rejected(bloomlab, compile_plugin, tmp_path):
    plugin = compile_plugin([("mix(state ^ tail)", "mix((uint32_t)mix(state ^ tail))")])
    flags = ["--hash", "my-hash", "--scheme", "remix", "--layout", "split512", "--plugin", plugin]
    goal = ["--keys", "digits", "--n", "100M", "--fpr", "0.1%"]
    assert (
        "fails collisions" in bloomlab("compare", *goal, *flags, "--out", tmp_path, status=1).stdout
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("= BLOOMLAB_PLUGIN_VERSION", "= 2", "version"),
        (".bits = 64", ".bits = 65", "bits"),
        ('"my-hash"', '"xxh3"', "xxh3"),
        ("* bloomlab_plugin(", "* other_name(", "does not define"),
        ("uint64_t tail = 0;", "static uint64_t tail; ++tail;", "different values"),
    ],
)
def test_a_bad_plugin_is_refused(bloomlab, compile_plugin, old, new, cause):
    assert cause in bloomlab("list", "--plugin", compile_plugin([(old, new)]), status=2).stderr


def built(bloomlab, folder, name, contents, *flags):
    """The bytes of the filter built from a file of these contents."""
    out = folder / f"{len(list(folder.iterdir()))}.bloom"
    if name != "-":
        (folder / name).write_bytes(contents)
    bloomlab(
        "filter", "build", name, "--fpr", "1%", *flags, "--out", out, input=contents, cwd=folder
    )
    return out.read_bytes()


def test_every_form_of_a_key_file_gives_the_same_filter(bloomlab, tmp_path):
    clean = "NA\n007\n café \na,b\n".encode()
    expected = built(bloomlab, tmp_path, "clean.txt", clean)
    sheet = '\ufeffid,key\r\n1,NA\r\n2,007\r\n3, café \r\n4,"a,b"\r\n5,\r\n6,NA'.encode()
    for form in [
        ("messy.txt", b"\xef\xbb\xbf" + (clean * 2).replace(b"\n", b"\r\n\r\n")[:-4]),
        ("clean.txt.gz", gzip.compress(clean)),
        ("-", gzip.compress(clean)),
        ("sheet.csv", sheet, "--column", "key"),
        ("-", sheet, "--column", "key"),
    ]:
        assert built(bloomlab, tmp_path, *form) == expected, form
    assert built(bloomlab, tmp_path, "upper.txt", clean.upper()) != expected


def test_every_form_of_integers_gives_the_same_filter(bloomlab, tmp_path):
    raw = struct.pack("<3Q", 0, 10, 2**64 - 1)
    expected = built(bloomlab, tmp_path, "ids.bin", raw, "--key-type", "binary")
    lines = f"0\n10\n{2**64 - 1}\n".encode()
    assert built(bloomlab, tmp_path, "ids.txt", lines, "--key-type", "u64") == expected
    flags = ["--key-type", "u64", "--column", "id"]
    assert built(bloomlab, tmp_path, "ids.tsv", b"id\n" + lines, *flags) == expected


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["urls", "ids"])
def test_a_million_keys_with_every_candidate(bloomlab, tmp_path, shape):
    keys = [f"https://example.com/item/{i}" if shape == "urls" else i for i in range(3_000_000)]
    members, absent = keys[:1_000_000], keys[1_000_000:]
    flags = ["--key-type", "u64"] if shape == "ids" else []
    path = write_lines(tmp_path / "keys.txt", members)
    out = tmp_path / "run"
    advice = bloomlab("compare", "--keys", path, "--fpr", "0.1%", *flags, "--out", out).stdout
    assert_printed_filter_meets(bloomlab, advice, tmp_path, members, absent, 0.001, *flags)
    for weak in ["division", "division-small", "fnv1a", "crc32", "multiply-shift"]:
        assert {row["status"] for row in candidates(out, hash=weak)} == {"rejected"}
