"""sweep, reproduce and merge, as a user calls them."""

import csv
import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

SMALL = ["--n", 500, "--fpr", "2%", "--trials", 3, "--queries", "4k"]
MIXED = [*SMALL, "--layout", "all", "--hash", "xxh3,division", "--keys", "random,urls"]
LONG = ["--n", "1000..1199", "--fpr", "1%", "--trials", 2, "--queries", "300k", "--threads", 1]
WORD_LIST = Path("/usr/share/dict/american-english-insane")


def rows(folder):
    with (folder / "results.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def limited(which, value):
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


def covers(row):
    return float(row["fpr_low"]) <= float(row["fpr_theory"]) <= float(row["fpr_high"])


def write_keys(path, count):
    path.write_text("".join(f"key {i}\n" for i in range(count)))
    return path


@pytest.fixture
def sweep(bloomlab, tmp_path):
    """Runs a sweep into a folder of the given name, and returns its rows."""

    def run(*args, out="run", **options):
        run.done = bloomlab("sweep", *args, "--out", tmp_path / out, **options)
        return rows(tmp_path / out)

    return run


@pytest.fixture(scope="module")
def long_run(bloomlab, tmp_path_factory):
    out = tmp_path_factory.mktemp("long")
    bloomlab("sweep", *LONG, "--out", out)
    return rows(out)


@pytest.mark.parametrize(("bits", "best_k", "fpr"), [(6, 4, 0.0561), (10, 7, 0.00819)])
def test_f_bottoms_out_at_the_best_k(sweep, bits, best_k, fpr):
    # The neighbours of K = 7 are 3% higher: eight standard errors of the difference.
    cells = sweep("--n", "100k", "--bits-per-key", bits, "--k", "2..9", "--precision", "0.5%")
    best = min(cells, key=lambda row: float(row["fpr"]))
    assert int(best["k"]) == best_k
    assert float(best["fpr"]) == pytest.approx(fpr, rel=0.01)
    assert {row["verdict"] for row in cells} == {"matches"}


def test_rows_keep_the_raw_counts_and_left_out_points_their_reason(sweep, tmp_path):
    cells = sweep(*SMALL, "--layout", "classic,split256", "--k", "3,8")
    assert [(row["layout"], row["k"]) for row in cells] == [
        ("classic", "3"),
        ("classic", "8"),
        ("split256", "8"),
    ]
    for row in cells:
        tally = [[*map(int, item.split("*")), 1] for item in row["trial_false_positives"].split()]
        assert sum(item[1] for item in tally) == int(row["trials"]) == 3
        assert sum(item[0] * item[1] for item in tally) == int(row["false_positives"])
        assert float(row["fpr"]) == int(row["false_positives"]) / 12_000
    assert "Left out 1 point: split256 needs K = 8" in sweep.done.stdout
    assert manifest(tmp_path / "run")["status"] == "complete"


def test_the_smallest_filter_and_one_above_2_to_the_32(sweep):
    (tiny,) = sweep("--n", 1, "--m", 8, "--k", 1)
    assert (tiny["fpr_theory"], tiny["verdict"]) == ("0.125", "matches")
    (huge,) = sweep("--n", "1M", "--m", "5e9", "--k", 1, "--trials", 1, out="huge")
    assert (huge["m"], huge["verdict"]) == ("5000000000", "matches")


def test_calibration(sweep):
    cells = sweep(Path(__file__).with_name("calibration.toml"))
    assert len(cells) >= 1000
    for grid in {row["grid"] for row in cells}:
        covered = [covers(row) for row in cells if row["grid"] == grid]
        assert sum(covered) >= 0.93 * len(covered), grid
    assert {row["verdict"] for row in cells} == {"matches", "inconclusive"}
    assert not any(row["diagnosis"] for row in cells)


@pytest.mark.slow
def test_pitfalls_are_reproduced_and_diagnosed(sweep):
    cells = sweep("pitfalls")
    faults = {
        (row["grid"], row["scheme"]): (float(row["fpr"]), row["diagnosis"])
        for row in cells
        if row["verdict"] in ("worse", "better")
    }
    expected = {
        ("too-few-hash-bits", "remix"): (2.4e-3, "a hash of 32 bits"),
        ("narrow-reduction", "seeded"): (4.05e-3, "uneven bit loads"),
        ("double-hashing-in-a-small-filter", "double"): (1.1e-3, "fewer than K"),
        ("double-hashing-in-a-small-filter", "enhanced"): (3.5e-5, "a hash of 20 bits"),
        ("double-hashing-in-a-block", "double"): (1.7e-3, "fewer than K"),
        ("index-space-never-reached", "seeded"): (0.92, "unreached bits"),
    }
    for key, (fpr, cause) in expected.items():
        assert faults[key][0] == pytest.approx(fpr, rel=0.1)
        assert cause in faults[key][1]
    sound = [row for row in cells if (row["scheme"], row["hash_bits"]) == ("remix", "64")]
    assert len(sound) == 8
    assert not any(row["diagnosis"] for row in sound)


@pytest.mark.slow
@pytest.mark.skipif(not WORD_LIST.exists(), reason="needs Debian's wamerican-insane")
def test_a_real_word_list(sweep):
    grid = ["--layout", "classic,block512,split256", "--hash", "xxh3,division-small"]
    cells = sweep("--keys", WORD_LIST, "--n", 50000, "--fpr", "1%", *grid)
    assert [row["verdict"] for row in cells if row["hash"] == "xxh3"] == ["matches"] * 3
    assert cells[1]["verdict"] == "worse"
    assert cells[1]["diagnosis"].startswith("unreached bits")


@pytest.mark.parametrize("suite", ["demo", "textbook", "strategies", "blocking", "pitfalls"])
def test_dry_run_of_a_built_in_suite(bloomlab, tmp_path, suite):
    lines = bloomlab("sweep", suite, "--dry-run", "--out", tmp_path / "run").stdout.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["cells", "time", "memory"]
    assert not (tmp_path / "run").exists()


def test_a_short_key_file_is_named_as_the_limit(sweep, tmp_path):
    keys = write_keys(tmp_path / "keys.txt", 600)
    (row,) = sweep("--keys", keys, "--n", "500,600", "--fpr", "0.1%", "--precision", "1%")
    assert (row["limit"], row["verdict"]) == ("keys", "inconclusive")
    assert "for lack of absent keys" in sweep.done.stdout
    assert "600 distinct keys: too few for N = 600" in sweep.done.stdout


def test_a_file_name_stays_text_and_changes_no_count(sweep, tmp_path):
    write_keys(tmp_path / "=1,2.txt", 5000)
    (named,) = sweep(*SMALL, "--keys", "=1,2.txt", cwd=tmp_path)
    (piped,) = sweep(*SMALL, "--keys", "-", input=(tmp_path / "=1,2.txt").read_text(), out="pipe")
    assert named["keys"] == "'=1,2.txt"
    assert named["trial_false_positives"] == piped["trial_false_positives"]


def test_a_suite_has_defaults_grids_and_its_own_folder(sweep, tmp_path):
    write_keys(tmp_path / "keys.txt", 5000)
    suite = tmp_path / "suite.toml"
    suite.write_bytes(
        b'\xef\xbb\xbfn = 1e3\r\nfpr = "1%"\r\ntrials = 9\r\nqueries = 100\r\n'
        b'[[grid]]\r\nname = "a"\r\nkeys = "keys.txt"\r\n'
        b'[[grid]]\r\nname = "b"\r\nbits_per_key = [4, "5..6"]'
    )
    cells = sweep(suite, "--trials", 2, cwd="/")
    assert [(row["grid"], row["m"], row["trials"]) for row in cells[1:]] == [
        ("b", m, "2") for m in ("4000", "5000", "6000")
    ]
    assert (cells[0]["keys"], cells[0]["fpr_target"]) == (str(tmp_path / "keys.txt"), "0.01")


def test_counts_depend_on_the_seed_and_not_on_the_other_cells(sweep):
    size = ["--n", 2000, "--fpr", "5%"]
    (alone,) = sweep(*size, "--k", 4, out="alone")
    among = sweep(*size, "--k", "1..5", out="among")[3]
    (other,) = sweep(*size, "--k", 4, "--seed", 1, out="other")
    counts = "trial_false_positives"
    assert alone[counts] == among[counts] != other[counts]


def test_reproduce_on_other_threads_and_targets(bloomlab, sweep, tmp_path):
    sweep(*MIXED, "--threads", 1)
    refusal = bloomlab("reproduce", tmp_path / "run", "--target", "?", status=2).stderr
    for target in refusal.split("from: ")[1].strip().split(", "):
        done = bloomlab("reproduce", tmp_path / "run", "--threads", 3, "--target", target.lower())
        assert f"Reproduced on {target}: the same counts in 28 of 28" in done.stdout


def test_reproduce_notices_a_changed_count_row_or_key_file(bloomlab, sweep, tmp_path):
    keys = write_keys(tmp_path / "keys.txt", 5000)
    first, _ = sweep(*SMALL, "--keys", "keys.txt", "--hash", "xxh3,absl", cwd=tmp_path)
    run = tmp_path / "run"
    assert "unstable hash: 1" in bloomlab("reproduce", run, cwd="/").stdout

    table = (run / "results.csv").read_text()
    (run / "results.csv").write_text(
        table.replace(f",12000,{first['false_positives']},", ",12000,1,")
    )
    assert "differ in 1 of 1" in bloomlab("reproduce", run, status=1).stdout
    (run / "results.csv").write_text("".join(table.splitlines(keepends=True)[:2]))
    assert "only 1 of its 2" in bloomlab("reproduce", run, status=1).stdout
    write_keys(keys, 5001)
    assert "keys.txt is missing or has changed" in bloomlab("reproduce", run, status=2).stderr


def test_shards_merge_into_the_whole_run(bloomlab, sweep, tmp_path):
    whole = sweep(*MIXED, out="whole")
    run = tmp_path / "run"
    for i in (1, 2, 3):
        sweep(*MIXED, "--shard", f"{i}/3", out=f"run/{i}")
    sweep(*MIXED, "--shard", "3/3", "--seed", 1, out="alien")
    for last, message in [
        ([], "shard 3/3 is missing"),
        ([run / "1"], "both shard 1/3"),
        ([tmp_path / "alien"], "not shards of one run"),
    ]:
        done = bloomlab("merge", run / "1", run / "2", *last, "--out", run, status=2)
        assert message in done.stderr
    bloomlab("merge", run / "3", run / "1", run / "2", "--out", run)
    assert rows(run) == whole
    assert "--shard" not in manifest(run)["command"]
    bloomlab("reproduce", run)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes(bloomlab, sweep, tmp_path, long_run, how):
    table = tmp_path / "run" / "results.csv"
    command = [bloomlab.path, "sweep", *map(str, LONG), "--out", table.parent]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (table.exists() and table.stat().st_size > 1500):
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        second = bloomlab(*command[1:], status=None)
        process.send_signal(how)
        process.send_signal(signal.SIGCONT)
    assert process.returncode == -how
    assert "another run is writing" in second.stderr
    assert manifest(table.parent)["status"] == "running"
    with table.open("a") as file:
        file.write("199,,classic,xx")
    assert sweep(*LONG) == long_run
    assert "Resuming" in sweep.done.stderr


def test_a_full_disk_keeps_the_finished_cells(sweep, long_run):
    kept = sweep(*LONG, status=2, **limited(resource.RLIMIT_FSIZE, 20_000))
    assert "the same command resumes" in sweep.done.stderr
    assert len(kept) > 50
    assert all(row in long_run for row in kept)
    assert sweep(*LONG) == long_run


def test_nothing_else_is_overwritten(bloomlab, sweep, tmp_path):
    first = sweep(*SMALL)
    assert sweep(*SMALL, "--seed", 1, status=2) == first
    assert "holds a different run" in sweep.done.stderr
    (tmp_path / "results.csv").write_text("mine")
    assert "not a run" in bloomlab("sweep", *SMALL, "--out", tmp_path, status=2).stderr
    assert (tmp_path / "results.csv").read_text() == "mine"


@pytest.mark.skipif("asan" in os.environ.get("BLOOMLAB_BINARY", ""), reason="maps terabytes")
def test_a_memory_cap_limits_threads_or_refuses_at_the_start(bloomlab, sweep, tmp_path):
    cap = limited(resource.RLIMIT_AS, 500 << 20)
    effort = ["--n", 1000, "--trials", 2, "--queries", 1000, "--threads", 64]
    done = bloomlab("sweep", *effort, "--m", "8,1GB", "--out", tmp_path / "run", status=2, **cap)
    assert "needs 1.1 GB of memory" in done.stderr
    assert not (tmp_path / "run").exists()
    assert len(sweep(*effort, "--m", "20MB,250MB", "--k", "1..8", **cap)) == 16
    assert "Memory limits the threads" in sweep.done.stderr
    done = bloomlab("sweep", "--n", "1..1M", "--m", "1..1M", "--dry-run", status=2, **cap)
    assert "the limit is 1,000,000" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--n 0 --fpr 1%", "--n: 0 is outside the limits"),
        ("--n -5 --fpr 1%", "is negative"),
        ("--n 1e30 --fpr 1%", "too large"),
        ("--n 1,000 --fpr 1%", "a comma separates"),
        ("--n 10 --fpr nan", "--fpr: 'nan' is not"),
        ("--n 10 --fpr 1", "below 1"),
        ("--n 10", "give the size"),
        ("--n 10 --m 80 --fpr 1%", "give the size"),
        ("--n 10 --m 80 --k 129", "1 to 128"),
        ("--n 10 --m 80 --k 3 4", "unknown suite '4'"),
        ("--n 10 --m 80 --k 3 --layout split256", "split256 needs K = 8"),
        ("--n 10 --m 80 --hash xx3", "did you mean 'xxh3'"),
        ("--n 10 --m 80 --keys word", "did you mean 'words'"),
        ("--n 10 --m 80 --trails 3", "did you mean '--trials'"),
        ("--n 10 --m 80 --threads 0", "--threads"),
        ("--n 10 --m 80 --shard 0/2", "I from 1 to N"),
        ("--n 10 --m 80 --queries 5 --precision 1%", "not both"),
        ("pitfall", "did you mean 'pitfalls'"),
    ],
)
def test_bad_arguments(bloomlab, tmp_path, arguments, message):
    done = bloomlab("sweep", *arguments.split(), "--out", tmp_path / "run", status=2)
    assert message in done.stderr
    assert not done.stdout
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'n = 5\nlayuot = "classic"', "line 2: unknown key 'layuot'; did you mean 'layout'?"),
        (b"k = 1..12", "straight quotes"),
        (b"[grid]\nn = 5", "[[grid]]"),
        (b"trials = [1, 2]", "expected one value"),
        (b"k = []", "empty"),
        ("n = 5".encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_suites(bloomlab, tmp_path, text, message):
    (tmp_path / "suite.toml").write_bytes(text)
    assert message in bloomlab("sweep", tmp_path / "suite.toml", "--dry-run", status=2).stderr


def test_an_unwritable_folder_and_an_unknown_command(bloomlab, tmp_path):
    (tmp_path / "file").touch()
    done = bloomlab("sweep", *SMALL, "--out", tmp_path / "file" / "run", status=2)
    assert "cannot make the folder" in done.stderr
    assert "did you mean 'sweep'" in bloomlab("swep", "--n", 5, status=2).stderr


def test_a_closed_pipe_ends_silently(bloomlab):
    reader, writer = os.pipe()
    os.close(reader)
    command = [bloomlab.path, "sweep", "--help"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_a_terminal_shows_progress_with_an_estimate(bloomlab, tmp_path):
    terminal, program = pty.openpty()
    endless = ["--n=1000", "--fpr=1%", "--trials=1M", "--queries=1M", f"--out={tmp_path}"]
    with subprocess.Popen([bloomlab.path, "sweep", *endless], stderr=program) as process:
        os.close(program)
        shown = os.read(terminal, 1000)
        process.kill()
    os.close(terminal)
    assert b"sweep [" in shown
    assert b" left" in shown


def test_the_m_that_was_asked_for_is_recorded(sweep):
    cells = sweep("--n", 100, "--m", 1000, "--layout", "classic,block512", "--trials", 1)
    assert [(row["m"], row["m_target"]) for row in cells] == [("1000", "1000"), ("1024", "1000")]


@pytest.mark.parametrize("command", ["sweep", "bench"])
@pytest.mark.parametrize("flag", [("--key-type", "u64"), ("--column", "id")])
def test_a_key_flag_without_a_key_file_is_refused(bloomlab, tmp_path, command, flag):
    done = bloomlab(command, "--n", 500, "--fpr", "2%", *flag, "--out", tmp_path / "run", status=2)
    assert f"{flag[0]} is for key files" in done.stderr


def test_a_key_flag_applies_to_the_files_among_the_keys(sweep, tmp_path):
    (tmp_path / "ids.txt").write_text("".join(f"{i}\n" for i in range(5000)))
    assert len(sweep(*SMALL, "--keys", "urls,ids.txt", "--key-type", "u64", cwd=tmp_path)) == 2


def test_one_file_under_two_columns(bloomlab, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "".join(f"x{i:04},y{i:039}\n" for i in range(9000)))
    suite = tmp_path / "suite.toml"
    suite.write_text(
        'keys = "t.csv"\nn = 500\nfpr = "2%"\nop = "lookup"\nrepetitions = 3\nmin-time = "20us"\n'
        '[[grid]]\nname = "a"\ncolumn = "a"\n[[grid]]\nname = "b"\ncolumn = "b"'
    )
    bloomlab("bench", suite, "--out", tmp_path / "run")
    with (tmp_path / "run" / "timings.csv").open(newline="") as file:
        assert [row["key_bytes"] for row in csv.DictReader(file)] == ["5", "40"]


def test_affinity_and_slurm_limit_cores_and_memory(bloomlab):
    def dry_run(**options):
        return bloomlab("sweep", "--n", "1M", "--m", "1GB", "--dry-run", **options)

    one_core = {min(os.sched_getaffinity(0))}
    assert "threads  1\n" in dry_run(preexec_fn=lambda: os.sched_setaffinity(0, one_core)).stdout
    assert "threads  1\n" in dry_run(env=os.environ | {"SLURM_CPUS_PER_TASK": "1"}).stdout
    for job in [
        {"SLURM_MEM_PER_NODE": "900"},
        {"SLURM_MEM_PER_CPU": "400", "SLURM_CPUS_ON_NODE": "2"},
    ]:
        assert "needs 1.1 GB of memory" in dry_run(env=os.environ | job, status=2).stderr


def test_closed_descriptors_neither_take_files_nor_hide_a_failure(bloomlab, sweep, tmp_path):
    def closing(descriptor):
        return {"preexec_fn": lambda: os.close(descriptor)}

    keys = write_keys(tmp_path / "keys.txt", 5000).read_text()
    build = ["filter", "build", "-", "--fpr", "1%", "--out"]
    bloomlab(*build, tmp_path / "open", input=keys)
    bloomlab(*build, tmp_path / "closed", input=keys, **closing(2))
    assert (tmp_path / "closed").read_bytes() == (tmp_path / "open").read_bytes()
    assert len(sweep(*SMALL, status=2, **closing(1))) == 1
    assert "cannot write to standard output" in sweep.done.stderr
    bloomlab("sweep", *SMALL, "--keys", "-", "--dry-run", status=2, **closing(0))


def test_a_type_that_is_no_bloom_filter(bloomlab_with_type, tmp_path):
    bloomlab, run = bloomlab_with_type, tmp_path / "run"
    assert "sorted-prefixes" in bloomlab("list").stdout
    plan = json.loads(bloomlab("plan", "--n", 1000, "--fpr", "1%", "--json").stdout)[-1]
    assert (plan["layout"], plan["m"], plan["k"]) == ("sorted-prefixes", 32_000, 17)
    assert plan["fpr_textbook"] is None
    assert "sorted-prefixes" in bloomlab("plan", "--n", 1000, "--fpr", "1%").stdout

    grid = "--layout classic,sorted-prefixes --n 1000 --bits-per-key 8,32 --k 13..15".split()
    grid += ["--scheme", "remix,double", "--budget", "1M"]
    bloomlab("sweep", *grid, "--dry-run")
    printed = bloomlab("sweep", *grid, "--out", run).stdout
    assert "Left out 6 points: sorted-prefixes cannot hold N = 1000" in printed
    assert "Left out 3 points: sorted-prefixes takes one hash per key" in printed
    cells = [row for row in rows(run) if row["layout"] == "sorted-prefixes"]
    assert [(row["k"], row["verdict"], row["fill"], row["fpr_textbook"]) for row in cells] == [
        (bits, "matches", "", "") for bits in ("13", "14", "15")
    ]
    bloomlab("reproduce", run)
    bloomlab("diff", run, run)
    bloomlab("report", run)
    assert "sorted-prefixes" in (run / "tables/results.md").read_text()

    weak = "--layout sorted-prefixes --n 1000 --fpr 1% --hash-bits 16 --budget 1M"
    assert "off its model" in bloomlab("sweep", *weak.split(), "--out", tmp_path / "weak").stdout
