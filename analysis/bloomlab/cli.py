"""The commands that the C++ program hands to Python (see experiments/python.h)."""

import argparse
import signal
import sys
from pathlib import Path

from bloomlab.errors import InputError

# Each command imports what it needs when it runs: matplotlib alone takes half a second.


def _column(options: argparse.Namespace) -> None:
    from bloomlab.columns import write_column

    with options.out.open("wb") as out:
        write_column(options.table, options.column, out)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bloomlab")
    commands = parser.add_subparsers(required=True)

    column = commands.add_parser("column")
    column.add_argument("table", type=Path)
    column.add_argument("--column", required=True)
    column.add_argument("--out", type=Path, required=True)
    column.set_defaults(run=_column)
    return parser


def main() -> None:
    options = _parser().parse_args()
    try:
        options.run(options)
    except (InputError, OSError, ModuleNotFoundError) as error:
        print(f"bloomlab: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
