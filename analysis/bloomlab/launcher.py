"""The `bloomlab` command of an installed wheel."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    """Becomes the bundled program, and tells it which Python has this package."""
    os.environ["BLOOMLAB_PYTHON"] = sys.executable
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execv(Path(__file__).parent / "bin" / "bloomlab", ["bloomlab", *sys.argv[1:]])
