"""Draw a small aerial data set, train Paper 1's model on it, score it and draw its detections."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work-dir", type=Path, metavar="D", help="default: a new folder in work_dirs/")


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.cli.output_folder import create_output_folder
    from uav_mmyolo.engine.demo import run_demo
    from uav_mmyolo.evaluation.scoring import headline_protocol
    from uav_mmyolo.reports.tables import format_scores

    folder = create_output_folder(args.work_dir, "demo", [])
    result = run_demo(folder)
    text = (
        f"On {len(result.split.records)} unseen images:\n"
        f"{format_scores(result.scores, headline_protocol(result.dataset.format))}\n"
        f"Detections: {folder / 'detections.jpg'}\nCheckpoint: {folder / 'best.pth'}"
    )
    return Outcome(text, result.scores)
