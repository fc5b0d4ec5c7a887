"""The `uav-mmyolo` entry point."""

import argparse
import contextlib
import importlib
import json
import pkgutil
import signal
import sys
from collections.abc import Callable, Sequence

from uav_mmyolo import __version__
from uav_mmyolo.cli import commands
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.errors import UserError


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
    parser.add_argument(
        "--import",
        dest="imports",
        action="append",
        default=[],
        metavar="MODULE",
        help="first import a module that registers your own blocks",
    )


def _import_user_modules(names: Sequence[str]) -> None:
    for name in names:
        sys.path.append("")  # The current folder.
        try:
            importlib.import_module(name.removesuffix(".py"))
        except ModuleNotFoundError as error:
            raise UserError(f"--import {name}: {error}. Run from the folder that holds it.") from error


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="uav-mmyolo", description="Object detection in drone imagery.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{found.name}")
        subparser = subparsers.add_parser(found.name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        add_common_arguments(subparser)
        subparser.set_defaults(run=command.run, refuse=subparser.error)
    return parser


def execute(run: Callable[[argparse.Namespace], Outcome], args: argparse.Namespace) -> int:
    """Run a command, print its outcome, and return the exit code."""
    try:
        # Libraries log to standard output, which is kept for the result.
        with contextlib.redirect_stdout(sys.stderr):
            _import_user_modules(args.imports)
            outcome = run(args)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:  # The smallest install leaves most libraries out.
        print(f"error: {error}. This command needs the full install: pip install .", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\n{str(interrupt) or 'Interrupted.'}", file=sys.stderr)
        return 128 + getattr(interrupt, "signal_number", signal.SIGINT)
    if outcome.text:  # Empty on all ranks but the first.
        print(json.dumps(outcome.data) if args.json else outcome.text)
    return 0 if outcome.ok else 1


def main(argv: Sequence[str] | None = None) -> int:
    args, unknown = build_parser().parse_known_args(argv)
    if unknown:  # With this command's usage, not the list of commands.
        args.refuse(f"unrecognized arguments: {' '.join(unknown)}")
    return execute(args.run, args)
