"""Writes report.html, with its figures and tables beside it."""

import base64
import hashlib
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2

from bloomlab import findings, style, words
from bloomlab.choose import choose
from bloomlab.errors import InputError
from bloomlab.runs import Run
from bloomlab.study import Study
from bloomlab.summaries import summaries

MAX_HTML_ROWS = 2000

# The names and checksums of the last report's files.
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
    print(flush=True)
    sys.stdout.buffer.write(b"Report: %s\n" % bytes(out / "report.html"))  # It need not be UTF-8.
    sys.stdout.flush()


def _replace_files(out: Path, files: dict[str, bytes]) -> None:
    """Replaces or removes only what an earlier report wrote and nobody has changed since."""
    inventory = out / _INVENTORY
    listed = inventory.read_text(errors="replace") if inventory.exists() else ""
    lines = set(listed.splitlines())
    patterns = ["report.html", "figures/*", "tables/*"]
    ours = []
    for path in (path for pattern in patterns for path in out.glob(pattern)):
        name = path.relative_to(out).as_posix()
        if name not in files and name not in listed:
            continue
        content = path.read_bytes() if path.is_file() and not path.is_symlink() else None
        # The first release listed names without checksums.
        if content is not None and (
            lines & {name, _line(name, content)} or content == files.get(name)
        ):
            ours.append(path)
        elif name in files:
            raise InputError(
                f"{path} is not from an earlier report, or was edited since; "
                "move it away, or choose another --out"
            )
    for name in files:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
    for path in ours:
        path.unlink()
    inventory.write_text("".join(f"{_line(*file)}\n" for file in files.items()))
    for name, content in files.items():
        try:
            (out / name).write_bytes(content)
        except BaseException:  # Half a file would later be taken for the user's.
            (out / name).unlink(missing_ok=True)
            raise


def _line(name: str, content: bytes) -> str:
    return f"{name} {hashlib.sha256(content).hexdigest()}"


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
