"""Runs the README's `sh` blocks, in order and in one folder, as a newcomer would.

A block is left out if the line above it is `<!-- not run: the reason -->`.
"""

import re
import subprocess

import pytest


@pytest.mark.slow
def test_commands_run(repository, tmp_path):
    readme = (repository / "README.md").read_text()
    found = re.findall(r"^(<!-- not run: .*\n)?```sh\n((?s:.*?))^```", readme, re.MULTILINE)
    # `./lab test` is what runs this.
    blocks = [block.replace("./lab test", ":") for left_out, block in found if not left_out]
    assert blocks
    (tmp_path / "lab").symlink_to(repository / "lab")
    for block in blocks:
        subprocess.run(["bash", "-euxo", "pipefail", "-c", block], cwd=tmp_path, check=True)


def test_links_lead_to_files(repository):
    for page in [repository / "README.md", *repository.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
