"""Opens a report, alone and without a network, in Chromium."""

import html
import json
import re
import subprocess

import pytest

pytestmark = pytest.mark.slow

# Holds the report at one width, uses it, and writes down what it saw.
PROBE = """
<iframe src="report.html" width="WIDTH" height="800" onload="probe(this.contentWindow)"></iframe>
<script>
function probe({document: page}) {
  const heading = [...page.querySelectorAll("#results th")].find(th => th.textContent === "F");
  const sorted = () => {
    heading.querySelector("button").click();
    const rows = page.querySelectorAll("#results tbody tr");
    return [...rows].map(row => parseFloat(row.cells[heading.cellIndex].textContent));
  };
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: [...page.images].map(image => image.naturalWidth && image.clientWidth),
    links: [...page.querySelectorAll("[src], [href]")].map(e => (e.src ?? e.href).slice(0, 5)),
    markup: page.querySelectorAll("i").length,
    text: page.querySelector("#results").textContent,
    ascending: sorted(),
    descending: sorted(),
  });
}
</script>
"""
KEYS = "<i>" + "long" * 20 + ".txt"


@pytest.fixture(scope="module")
def report(bloomlab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / KEYS).write_text("".join(f"key{i}\n" for i in range(50_000)))
    axes = ["--keys", folder / KEYS, "--n", "2k", "--bits-per-key", "4,8", "--k", "1..6"]
    bloomlab("sweep", *axes, "--out", folder / "run")
    bloomlab("report", folder / "run")
    return folder / "run" / "report.html"


@pytest.mark.parametrize("width", [360, 1280])
def test_report_reads_and_sorts(report, tmp_path, width):
    (tmp_path / "report.html").write_bytes(report.read_bytes())
    (tmp_path / "probe.html").write_text(PROBE.replace("WIDTH", str(width)))
    browser = [
        "chromium",
        "--headless",
        "--no-sandbox",  # It cannot start as root with one.
        "--allow-file-access-from-files",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "probe.html").as_uri(),
    ]
    page = subprocess.run(browser, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL)[1]))

    assert seen["overflow"] == 0
    assert 300 <= min(seen["images"]) <= max(seen["images"]) <= width
    assert set(seen["links"]) == {"data:"}
    assert seen["markup"] == 0
    assert KEYS in seen["text"]
    assert len(seen["ascending"]) == 12
    assert seen["ascending"] == sorted(seen["ascending"]) == seen["descending"][::-1]
