"""Options that several commands share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any


def positive(number_type: Callable[[str], float]) -> Callable[[str], float]:
    """An argparse type for finite numbers above 0."""

    def number(text: str) -> float:
        value = number_type(text)
        if not 0 < value < math.inf:
            raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
        return value

    return number


class _ConfigOptions(argparse.Action):
    """MMEngine's `DictAction`, imported only once it is used, as MMEngine loads torch."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        from mmengine.config import DictAction

        for value in values:
            if "=" not in value:
                parser.error(f"{option_string} takes KEY=VALUE, not {value!r}")
        earlier = getattr(namespace, self.dest)
        DictAction(self.option_strings, self.dest)(parser, namespace, values)
        setattr(namespace, self.dest, earlier | getattr(namespace, self.dest))


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action=_ConfigOptions,
        default={},
        metavar="KEY=VALUE",
        help="change config settings, as in widen_factor=0.5",
    )


def add_launcher_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        help="what started the ranks (torchrun is recognised without it)",
    )
    parser.add_argument("--local-rank", "--local_rank", type=int, help=argparse.SUPPRESS)


def add_budget_options(parser: argparse.ArgumentParser) -> None:
    """What to train on, and for how long."""
    parser.add_argument(
        "--data", type=Path, metavar="P", help="the data set's folder (default: the config's)"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--epochs", type=positive(int), metavar="N")
    length.add_argument(
        "--minutes", type=positive(float), metavar="M", help="fit the whole schedule into this"
    )
    parser.add_argument("--batch-size", type=positive(int), metavar="N", help="images per rank")
    parser.add_argument("--imgsz", type=positive(int), metavar="N", help="the long side, a multiple of 32")
    add_config_options(parser)


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**32:
        raise argparse.ArgumentTypeError(f"must be from 0 to {2**32 - 1}, not {text}")
    return int(text)
