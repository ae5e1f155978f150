"""Runs the README's `sh` blocks, in order and in one folder, as a newcomer would.

A block is left out if the line above it is `<!-- not run: the reason -->`.
"""

import re
import subprocess

import pytest

# The real script's building, and its running of these tests, are what started this one.
LAB = """#!/bin/bash
case $1 in
  test) ;;
  demo) "$BLOOMLAB" sweep demo --out build/demo && "$BLOOMLAB" report build/demo ;;
  *) "$BLOOMLAB" "$@" ;;
esac
"""


@pytest.mark.slow
def test_commands_run(bloomlab, repository, tmp_path, monkeypatch):
    readme = (repository / "README.md").read_text()
    found = re.findall(r"^(<!-- not run: .*\n)?```sh\n((?s:.*?))^```", readme, re.MULTILINE)
    blocks = [block for left_out, block in found if not left_out]
    assert blocks
    (tmp_path / "lab").write_text(LAB)
    (tmp_path / "lab").chmod(0o755)
    monkeypatch.setenv("BLOOMLAB", str(bloomlab.path))
    for block in blocks:
        subprocess.run(["bash", "-euxo", "pipefail", "-c", block], cwd=tmp_path, check=True)


def test_links_lead_to_files(repository):
    for page in [repository / "README.md", *repository.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
