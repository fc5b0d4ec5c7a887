"""Score a folder of VisDrone result files, or a COCO results file."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="a folder of .txt files, or a .json")
    parser.add_argument("--data", type=Path, required=True, metavar="P", help="the data set's folder")
    parser.add_argument("--split", default="val", metavar="S", help="the split to score (default: val)")


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.datasets.validation import read_split
    from uav_mmyolo.evaluation.results import score_results
    from uav_mmyolo.evaluation.scoring import headline_protocol
    from uav_mmyolo.reports.class_table import format_class_table
    from uav_mmyolo.reports.tables import format_scores

    dataset, split = read_split(args.data, args.split)
    for note in dataset.notes:
        print(note)
    evaluation = score_results(args.results, dataset, split)
    summary = format_scores(evaluation.scores, headline_protocol(dataset.format))
    return Outcome(f"{format_class_table(dataset, evaluation)}\n\n{summary}", evaluation.scores)
