"""What ./lab prints beside the command's own output."""

import os
import shutil
import subprocess

import pytest


def run_lab(root, *arguments, **options):
    command = [root / "lab", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_with_nothing_to_build_only_the_command_prints(repository, bloomlab):
    if not (repository / "build" / "lab-stamp").exists():
        pytest.skip("this build is not ./lab's")
    run_lab(repository, "--version")  # Builds what a new commit outdates.
    done = run_lab(repository, "--version")
    assert (done.stdout, done.stderr) == (bloomlab("--version").stdout, "")


def test_an_environment_that_cannot_be_solved_shows_the_solvers_message(repository, tmp_path):
    for name in ["lab", "environment.yml"]:
        shutil.copy(repository / name, tmp_path)
    solver = tmp_path / "micromamba"
    solver.write_text('#!/bin/sh\ncase "$*" in *--quiet*) ;; *) echo "no python 9" ;; esac; exit 1')
    solver.chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    done = run_lab(tmp_path, "list", env=os.environ | {"PATH": path, "LAB_TOOLS": ""})
    assert done.returncode == 1
    assert "no python 9" in done.stderr
