"""Predict a data set's split, score it, and write result files and reports."""

import argparse
import contextlib
from pathlib import Path

from uav_mmyolo.cli.model_options import add_model_options
from uav_mmyolo.cli.options import add_launcher_options
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.launch import is_first_rank, is_launched


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser, precision="float32")
    parser.add_argument("--data", type=Path, metavar="P", help="the data set's folder (default: the model's)")
    parser.add_argument("--split", default="val", metavar="S", help="the split to score (default: val)")
    parser.add_argument(
        "--out", "--work-dir", type=Path, metavar="D", help="where to write (default: work_dirs/test)"
    )
    parser.add_argument("--tile", type=int, default=0, metavar="N", help="also predict on tiles of N pixels")
    add_launcher_options(parser)
    parser.set_defaults(config=None)  # tools/test.py takes one.


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.cli.output_folder import create_output_folder
    from uav_mmyolo.engine.testing import SEEN_LIST, score_model, write_outputs
    from uav_mmyolo.evaluation.scoring import headline_protocol
    from uav_mmyolo.inference.runtimes import open_runtime
    from uav_mmyolo.reports.tables import format_scores

    with contextlib.ExitStack() as stack:
        if args.launcher or is_launched():
            from uav_mmyolo.engine.ranks import joined_ranks

            stack.enter_context(joined_ranks(args.launcher))
        float32 = args.precision == "float32"
        if args.config is None:
            runtime = open_runtime(args.model, float32, args.device)
        else:
            from uav_mmyolo.engine.testing_config import open_with_config

            runtime = open_with_config(args.config, args.cfg_options, args.model, float32, args.device)
        result = score_model(runtime, args.data, args.split, args.tile, args.imgsz)
    if not is_first_rank():
        return Outcome("", None)

    for note in result.dataset.notes:
        print(note)
    out = create_output_folder(args.out, "test", [result.dataset.root])
    class_table = write_outputs(out, result)
    print(f"Results are in {out}")
    if result.evaluation is None:
        return Outcome(f"The {args.split} split has no labelled objects, so it was not scored.", {})
    headline = headline_protocol(result.dataset.format)
    summary = format_scores(result.evaluation.scores, headline)
    if result.seen:
        summary += (
            f"\n\nThese scores may be too high: the model was trained on {len(result.seen):,} of the "
            f"{len(result.split.records):,} images, or on pictures that look the same. "
            f"They are listed in {SEEN_LIST}."
        )
    if result.unseen_evaluation:
        summary += f"\nThe other images alone:\n{format_scores(result.unseen_evaluation.scores, headline)}"
    return Outcome(f"{class_table}\n\n{summary}", result.scores)
