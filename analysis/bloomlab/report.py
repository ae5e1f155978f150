"""Writes report.html, with its figures and tables beside it."""

import base64
import shlex
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2

from bloomlab import findings, style, words
from bloomlab.choose import choose
from bloomlab.runs import Run
from bloomlab.study import Study
from bloomlab.summaries import summaries

MAX_HTML_ROWS = 2000

# The files of the last report, so that the next removes those alone and leaves none stale.
_INVENTORY = ".report-files"


def write_report(folders: Sequence[Path], out: Path, page: style.Page) -> list[str]:
    """Returns the findings."""
    study = Study(folders)
    charts, abridged = choose(study)
    tables = list(summaries(study))
    found = [*findings.headlines(study), *filter(None, (chart.finding for chart in charts))]
    found += findings.caveats(study)

    files: dict[str, bytes] = {}
    for chart in charts:
        files |= {f"figures/{chart.name}.{kind}": data for kind, data in chart.render(page).items()}
    for table in tables:
        files[f"tables/{table.name}.md"] = table.markdown().encode()
        files[f"tables/{table.name}.tex"] = table.latex().encode()
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bloomlab"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = templates.get_template("report.html").render(
        title=words.listed(study.runs),
        findings=found,
        figures=[(c, base64.b64encode(files[f"figures/{c.name}.svg"]).decode()) for c in charts],
        abridged=abridged,
        tables=tables,
        max_rows=MAX_HTML_ROWS,
        runs=[_describe(name, run) for name, run in study.runs.items()],
    )
    _replace_files(out, files | {"report.html": html.encode(errors="replace")})
    return found


def print_findings(found: Sequence[str], out: Path) -> None:
    width = min(shutil.get_terminal_size((100, 0)).columns, 100)
    for finding in found:
        print(
            textwrap.fill(
                finding, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
            )
        )
    print(f"\nReport: {out / 'report.html'}")


def _replace_files(out: Path, files: dict[str, bytes]) -> None:
    inventory = out / _INVENTORY
    stale = set(inventory.read_text().split() if inventory.exists() else []) - files.keys()
    for path in [*out.glob("figures/*"), *out.glob("tables/*")]:
        if path.relative_to(out).as_posix() in stale:
            path.unlink()
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    inventory.write_text("".join(f"{name}\n" for name in files))


def _describe(name: str, run: Run) -> dict[str, Any]:
    advice = run.folder / "recommendation.txt"
    return {
        "name": name,
        "description": run.manifest.get("run", {}).get("description", ""),
        "recommendation": advice.read_text("utf-8", "replace") if advice.exists() else "",
        "command": shlex.join(run.manifest.get("command", [])),
        "facts": [(label, value) for label, value in _facts(run.manifest) if value],
    }


def _facts(manifest: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    machine = manifest.get("machine", {})
    caches = (
        f"L{cache['level']} {words.size(cache['bytes'])}"
        for cache in machine.get("caches", [])
        if cache["type"] != "Instruction"
    )
    yield "Started", manifest.get("created")
    yield "Tolerance of verdicts", "tolerance" in manifest and words.rate(manifest["tolerance"])
    for part in manifest.get("left_out", []):
        yield "Left out", f"{words.counted(part['points'], 'point')}: {part['reason']}"
    yield "Processor", machine.get("cpu")
    yield "CPUs", machine.get("num_cpus")
    yield "Caches", ", ".join(caches)
    yield "Memory", "memory_bytes" in machine and words.size(machine["memory_bytes"])
    yield "SIMD target", machine.get("target")
    for key in ("huge_pages", "system", "compiler", "flags", "version", "commit"):
        yield words.axis(key).title, machine.get(key)
    yield "Libraries", ", ".join(map(" ".join, machine.get("libraries", {}).items()))
