"""The `uav-mmyolo` entry point."""

import argparse
import contextlib
import importlib
import json
import pkgutil
import sys
from collections.abc import Callable, Sequence

from uav_mmyolo import __version__
from uav_mmyolo.cli import commands
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.errors import UserError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="uav-mmyolo", description="Object detection in drone imagery.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{found.name}")
        subparser = subparsers.add_parser(found.name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
        subparser.set_defaults(run=command.run)
    return parser


def execute(run: Callable[[argparse.Namespace], Outcome], args: argparse.Namespace) -> int:
    """Run a command, print its outcome, and return the exit code."""
    try:
        # Libraries log to standard output, which is kept for the result.
        with contextlib.redirect_stdout(sys.stderr):
            outcome = run(args)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    if outcome.text:  # Empty on all ranks but the first.
        print(json.dumps(outcome.data) if args.json else outcome.text)
    return 0 if outcome.ok else 1


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    return execute(args.run, args)
