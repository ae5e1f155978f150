"""Fixtures for the command-line and Python tests."""

import os
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Command:
    """Runs the built `bloomlab`, or the one that $BLOOMLAB_BINARY names.

        bloomlab("plan", "--n", 1000, "--fpr", "1%").stdout
        bloomlab("plan", "--fpr", 2, status=2).stderr

    Fails the test unless the exit status is `status` (None accepts any). Other keywords, such
    as `input`, `cwd` and `text=False`, go to `subprocess.run`.
    """

    path = Path(os.environ.get("BLOOMLAB_BINARY", ROOT / "build" / "bloomlab")).resolve()

    def __call__(self, *args, status=0, **options):
        defaults = {"text": not isinstance(options.get("input"), bytes), "timeout": 600}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        done = subprocess.run(
            [self.path, *map(str, args)], capture_output=True, check=False, **defaults | options
        )
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done


@pytest.fixture(scope="session")
def bloomlab():
    return Command()


@pytest.fixture(scope="session")
def bloomlab_with_type():
    """The command, with the filter type `sorted-prefixes` of tests/filter_type."""
    command = Command()
    command.path = command.path.parent / "tests" / "bloomlab_with_type"
    return command


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """What release 0.1.0 stored: see tests/released/make.sh. Copy before changing it."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ROOT / "tests" / "released" / "0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def repository():
    """The root of the checkout."""
    return ROOT
