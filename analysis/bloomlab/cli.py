"""The commands that the C++ program hands to Python (see experiments/run/python.h)."""

import argparse
import signal
import sys
from pathlib import Path

from bloomlab.errors import InputError

# Each command imports what it needs when it runs: matplotlib alone takes half a second.


def _column(options: argparse.Namespace) -> None:
    from bloomlab.columns import write_column

    with options.out.open("wb") as out:
        write_column(options.table, options.column, options.type, out)


def _report(options: argparse.Namespace) -> None:
    from bloomlab.report import print_findings, write_report
    from bloomlab.style import PAGES

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    print_findings(write_report(options.folders, options.out, PAGES[options.style]), options.out)


def _cluster(options: argparse.Namespace) -> None:
    from bloomlab.cluster import run_sweep

    sys.exit(
        run_sweep(options.scheduler, options.program, options.arguments, options.cells, options.out)
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bloomlab")
    commands = parser.add_subparsers(required=True)

    column = commands.add_parser("column")
    column.add_argument("table", type=Path)
    column.add_argument("--column", required=True)
    column.add_argument("--type", required=True)
    column.add_argument("--out", type=Path, required=True)
    column.set_defaults(run=_column)

    report = commands.add_parser("report")
    report.add_argument("folders", type=Path, nargs="+")
    report.add_argument("--style", required=True)
    report.add_argument("--out", type=Path, required=True)
    report.set_defaults(run=_report)

    cluster = commands.add_parser("cluster")
    cluster.add_argument("arguments", nargs="+")
    cluster.add_argument("--scheduler", required=True)
    cluster.add_argument("--program", type=Path, required=True)
    cluster.add_argument("--cells", type=int, required=True)
    cluster.add_argument("--out", type=Path, required=True)
    cluster.set_defaults(run=_cluster)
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
