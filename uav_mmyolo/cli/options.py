"""Options that several commands share."""

import argparse
import math
from collections.abc import Callable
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
        DictAction(self.option_strings, self.dest)(parser, namespace, values)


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
