"""Time a model on this machine, in each runtime that is installed."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.model_options import add_model_argument
from uav_mmyolo.cli.options import positive
from uav_mmyolo.cli.outcome import Outcome

HEADER = ["runtime", "precision", "decode ms", "network ms", "post ms", "total ms", "frames/s"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("--image", type=Path, metavar="F", help="one of yours (default: 1920x1080 noise)")
    parser.add_argument(
        "--seconds", type=positive(float), default=4.0, metavar="S", help="for each runtime (default: 4)"
    )


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.inference.timing import available_runtimes, measure_latency
    from uav_mmyolo.inference.workers import count_workers
    from uav_mmyolo.reports.tables import text_table

    skipped: list[str] = []
    timings = [
        vars(measure_latency(runtime, args.image, args.seconds, args.imgsz))
        for runtime in available_runtimes(args.model, skipped)
    ]
    lines = [
        text_table(HEADER, [list(timing.values()) for timing in timings]),
        f"\nTimes are for one image at a time, frames/s for a folder of them. Cores: {count_workers()}.",
        *(f"Skipped {reason}" for reason in skipped),
    ]
    return Outcome("\n".join(lines), {"cores": count_workers(), "runtimes": timings, "skipped": skipped})
