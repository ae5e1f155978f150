import itertools
import shutil

import matplotlib.style
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import bloomlab as package
from bloomlab import style, tables, words
from bloomlab.plots.speed import unbeaten

QUICK = ["--trials", 4, "--queries", "20k"]


@pytest.fixture
def sweep(bloomlab, tmp_path):
    def run(axes, *more, name="run"):
        bloomlab("sweep", *axes.split(), *more, *QUICK, "--out", tmp_path / name)
        return tmp_path / name

    return run


def findings(bloomlab, *args):
    return " ".join(bloomlab("report", *args).stdout.split())


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_legible(chart, page):
    """No label is cut or overlaps another, and no legend lies over the data."""
    with matplotlib.style.context(["default", page.settings()]):
        figure = chart.figure(page)
        figure.draw_without_rendering()
        labels = list(figure.texts)
        for ax in figure.axes:
            labels += [ax.xaxis.label, ax.yaxis.label, *ax.texts]
            for axis in (ax.xaxis, ax.yaxis):
                low, high = sorted(axis.get_view_interval())
                ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
                labels += [tick.label1 for tick in ticks] + [tick.label2 for tick in ticks]
            if legend := ax.get_legend():
                assert len(legend.texts) <= style.MAX_SERIES + 4
                assert legend.get_window_extent().y0 >= ax.bbox.y1
                labels += legend.texts
        shown = [label for label in labels if label.get_visible() and label.get_text()]
        for label in shown:
            corners = label.get_window_extent().corners()
            assert all(figure.bbox.padded(1).contains(*c) for c in corners), (chart.name, label)
        upright = [label for label in shown if label.get_rotation() % 90 == 0]
        for a, b in itertools.combinations(upright, 2):
            boxes = [label.get_window_extent().padded(-0.5) for label in (a, b)]
            assert not boxes[0].overlaps(boxes[1]), (chart.name, a, b)


def test_report_is_complete_and_repeatable(bloomlab, sweep):
    run = sweep("--n 5k --bits-per-key 6,10 --k 1..9")
    found = findings(bloomlab, run, "--style", "paper")
    assert "best K is 4 for 6 bits per key (F = 5." in found
    assert "and 7 for 10 bits per key (F = 0." in found
    assert found.endswith(f"Report: {run}/report.html")
    first = files(run)
    assert {path.name for path in (run / "figures").iterdir()} == {
        f"fpr-by-k.{kind}" for kind in ("pdf", "svg", "png", "csv")
    }
    pdf = (run / "figures/fpr-by-k.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/MediaBox [ 0 0 239.76 " in pdf  # 3.33 inches.
    points = pd.read_csv(run / "figures/fpr-by-k.csv")
    assert points["false_positives"].tolist() == package.load(run)["false_positives"].tolist()
    bloomlab("report", run, "--style", "paper")
    assert files(run) == first


@pytest.mark.parametrize(
    ("axes", "names"),
    [
        ("--n 1k --fpr 1%", ["fpr-by-strategy"]),
        ("--n 1k,3k,10k --bits-per-key 10 --layout classic,block512", ["fpr-by-n"]),
        ("--n 1k..5k:1k --m 30000 --layout classic,block512", ["fpr-by-n"]),
        ("--n 1k --bits-per-key 8,12,16 --layout all", ["fpr-by-bits-per-key"]),
        ("--n 1k --fpr 10%,1%,0.1%", ["fpr-by-fpr-target"]),
        ("--n 1k --fpr 1% --hash-bits 12,16,24,32,64", ["fpr-by-hash-bits"]),
        (
            "--n 1k --fpr 1% --hash xxh3,division-small --keys random,urls",
            ["map-of-strategy-by-keys", "ratio-by-strategy"],
        ),
    ],
)
def test_figures_follow_the_axes_that_vary(sweep, axes, names):
    charts = package.charts(sweep(axes))
    assert list(charts) == names
    for chart in charts.values():
        assert_legible(chart, style.PAGES["paper"])


def test_no_false_positive_is_drawn_and_told_as_a_bound(bloomlab, sweep):
    run = sweep("--n 1k --bits-per-key 60,70,80")
    assert "No false positive was seen in 3 cells" in findings(bloomlab, run)
    rows, ax = package.load(run), Figure().subplots()
    package.plots.fpr_curves(rows, ax, x="bits_per_key")
    assert rows["fpr_high"].tolist() in [list(line.get_ydata()) for line in ax.lines]
    assert "upper bound" in [text.get_text() for text in ax.get_legend().texts]


@pytest.mark.parametrize("finished", [0, 1])
def test_interrupted_run(bloomlab, sweep, finished):
    run = sweep("--n 1k --bits-per-key 10 --k 1..4")
    manifest, results = run / "manifest.json", run / "results.csv"
    manifest.write_text(manifest.read_text().replace('"complete"', '"running"'))
    lines = results.read_text().splitlines(keepends=True)
    results.write_text("".join(lines[: 1 + finished]) + lines[1 + finished][:40])
    assert f"unfinished, with {finished} of its 4 cells" in findings(bloomlab, run)


def test_runs_are_drawn_together_and_only_stale_figures_go(bloomlab, sweep):
    good = sweep("--n 20k --fpr 1% --hash xxh3", name="good")
    bad = sweep("--n 20k --fpr 1% --hash division-small", name="bad")
    bloomlab("report", good)
    (good / "figures/mine.png").touch()
    assert "division-small/seeded is worse than theory in 1 of 1" in findings(bloomlab, good, bad)
    assert {path.stem for path in (good / "figures").iterdir()} == {"mine", "ratio-by-strategy"}
    assert len(pd.read_csv(good / "figures/ratio-by-strategy.csv")) == 2


@pytest.mark.parametrize("name", ["tables/results.tex", "report.html"])
def test_a_users_file_is_kept(bloomlab, sweep, tmp_path, name):
    run, paper = sweep("--n 1k --fpr 1%"), tmp_path / "paper"
    (paper / "tables").mkdir(parents=True)
    for _ in ("written by the user", "written by a report, and then edited"):
        (paper / name).write_text("mine")
        before = files(paper)
        assert str(paper / name) in bloomlab("report", run, "--out", paper, status=2).stderr
        assert files(paper) == before
        (paper / name).unlink()
        bloomlab("report", run, "--out", paper)


def test_a_report_of_the_first_release_is_replaced(bloomlab, sweep):
    run = sweep("--n 1k --fpr 1%")
    (run / "report.html").write_text("old")
    (run / ".report-files").write_text("report.html\n")
    bloomlab("report", run)
    assert "Findings" in (run / "report.html").read_text()


def test_oversubscribed_rows_show_no_scaling(bloomlab, tmp_path):
    axes = "--n 1k --fpr 1% --op lookup --threads 1,2,4 --repetitions 3 --min-time 0.1ms"
    bloomlab("bench", *axes.split(), "--out", tmp_path)
    rows = package.load(tmp_path)
    rows.assign(oversubscribed=rows["threads"] > 2).to_csv(tmp_path / "timings.csv", index=False)
    assert package.charts(tmp_path)["speed-up-by-threads"].points["threads"].tolist() == [2]
    assert "Oversubscribed: 1 timed row" in findings(bloomlab, tmp_path)


def test_names_stay_text(bloomlab, sweep, tmp_path):
    name = "=<b>$x^$_&|.txt"
    (tmp_path / name).write_text("".join(f"key{i}\n" for i in range(20_000)))
    run = sweep("--n 1k --fpr 10%", "--keys", tmp_path / name, "--keys", "random")
    bloomlab("report", run)
    html = (run / "report.html").read_text()
    assert "=&lt;b&gt;$x^$_&amp;|.txt" in html
    assert "<b>" not in html
    assert "'" + name in (run / "figures/ratio-by-keys.csv").read_text()
    assert r"=\<b\>\$x^\$\_\&\|.txt" in (run / "tables/results.md").read_text()
    assert r"\$x\textasciicircum{}\$\_\&\textbar{}.txt" in (run / "tables/results.tex").read_text()
    figure = Figure()
    package.charts(run)["ratio-by-keys"].draw(figure.subplots())
    figure.draw_without_rendering()
    assert any(text.get_text().replace("\\", "").startswith(name) for text in figure.findobj(Text))


def test_benchmark_figures(bloomlab, tmp_path):
    axes = "--layout split256,block64 --m 8KiB,64KiB,512KiB --bits-per-key 8,16 --op lookup"
    brief = "--threads 1,2 --repetitions 3 --min-time 0.1ms"
    bloomlab("bench", *axes.split(), *brief.split(), "--out", tmp_path)
    rows = package.load(tmp_path).assign(oversubscribed=False)  # On any number of cores.
    rows.to_csv(tmp_path / "timings.csv", index=False)
    charts = list(package.charts(tmp_path).values())
    curves, speed_ups, frontiers = (
        [chart for chart in charts if chart.name.startswith(kind)]
        for kind in ("time-by-memory", "speed-up-by-threads", "frontier")
    )
    assert [len(chart.points) for chart in curves] == [6] * 4
    assert [len(chart.points) for chart in frontiers] == [4] * 6
    times = package.load(tmp_path).set_index(["layout", "n", "m", "threads"])["ns_per_key"]
    times = times.sort_index()
    for point in speed_ups[0].points.itertuples():
        one, two = times[point.layout, point.n, point.m][[1, 2]]
        assert point.speed_up == pytest.approx(one / two)
    for chart in (curves[0], speed_ups[0], frontiers[0]):
        assert_legible(chart, style.PAGES["paper"])


def test_frontier_keeps_what_nothing_beats_on_all_counts():
    rows = pd.DataFrame(
        {"ns_per_key": [1, 2, 2, 3], "fpr": [0.1, 0.01, 0.1, 0.1], "m": [10, 10, 8, 10], "n": 1}
    )
    assert unbeaten(rows) == [True, True, True, False]


@pytest.mark.slow
def test_comparison_opens_with_its_recommendation(bloomlab, tmp_path):
    keys, run = tmp_path / "keys.txt", tmp_path / "run"
    keys.write_text("".join(f"user-{i}\n" for i in range(100_000)))
    choices = ["--hash", "xxh3,division-small", "--layout", "split256"]
    bloomlab("compare", "--keys", keys, "--fpr", "1%", *choices, "--out", run)
    assert findings(bloomlab, run).startswith("- Use split256 with xxh3/")
    charts = package.charts(run)
    assert {"frontier", "avalanche-xxh3", "avalanche-division-small"} <= charts.keys()
    for chart in charts.values():
        assert_legible(chart, style.PAGES["paper"])


def test_bad_input_is_named(bloomlab, sweep, tmp_path):
    assert "not a run folder" in bloomlab("report", tmp_path, status=2).stderr
    run = sweep("--n 1k --fpr 1%")
    assert "paper" in bloomlab("report", run, "--style", "papr", status=2).stderr
    damaged = shutil.copytree(run, tmp_path / "damaged")
    (damaged / "results.csv").write_text("layout\nclassic\n")
    assert "lacks the columns grid, hash" in bloomlab("report", damaged, status=2).stderr


def test_numbers_as_written():
    rates = [words.rate(value) for value in (1, 0.056057, 1e-5, 8.381e-7, 1e-12, 0)]
    assert rates == ["100%", "5.61%", "0.001%", "8.38×10⁻⁷", "10⁻¹²", "0%"]
    assert [words.count(n) for n in (999, 20_000, 262_144, 1.5e6)] == [
        "999",
        "20k",
        "262,144",
        "1.5M",
    ]
    rows = pd.DataFrame({"f": [8.381e-7]})
    assert (
        r"8.38$\times$10$^{-7}$" in tables.Table.of("", "", rows, {"f": ("F", words.rate)}).latex()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "sweep demo",
        "sweep textbook --trials 2 --queries 100k",
        "sweep blocking",
        "sweep strategies --n 2k --trials 4 --queries 10k",
        "bench quick --repetitions 3 --min-time 0.1ms",
    ],
)
def test_figures_of_built_in_suites_are_legible(bloomlab, tmp_path, command):
    bloomlab(*command.split(), "--out", tmp_path)
    charts = package.charts(tmp_path)
    assert charts
    for chart, page in itertools.product(charts.values(), style.PAGES.values()):
        assert_legible(chart, page)
