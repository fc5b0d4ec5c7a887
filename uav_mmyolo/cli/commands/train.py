"""Train a detector."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.options import add_budget_options, add_launcher_options, seed
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.errors import UserError
from uav_mmyolo.launch import is_first_rank


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="a path, or a shipped config's name")
    add_budget_options(parser)
    parser.add_argument("--work-dir", type=Path, metavar="D", help="default: a new folder in work_dirs/")
    parser.add_argument(
        "--weights", metavar="F", help="start from a checkpoint, aerial_yolo_n, or timm/fasternet_t0.in1k"
    )
    parser.add_argument(
        "--resume", nargs="?", const="auto", metavar="last.pth", help="go on with the run in the work folder"
    )
    parser.add_argument("--seed", type=seed, metavar="N", help="default: 0")
    parser.add_argument(
        "--amp", action="store_true", help="changes nothing: our models use mixed precision by default"
    )
    add_launcher_options(parser)


def _folder_to_resume(args: argparse.Namespace) -> Path | None:
    if args.resume in (None, "auto"):
        return args.work_dir
    checkpoint = Path(args.resume)
    if checkpoint.name != "last.pth" or (
        args.work_dir and args.work_dir.resolve() != checkpoint.parent.resolve()
    ):
        raise UserError(
            f"--resume {checkpoint}: a run resumes from last.pth, in its own folder. "
            "To start a new run from a checkpoint, use --weights."
        )
    return checkpoint.parent


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.engine.training import run_options, train
    from uav_mmyolo.reports.tables import format_scores

    options = args.cfg_options | run_options(
        args.data, args.epochs, args.minutes, args.batch_size, args.imgsz, args.seed, args.weights
    )
    done = train(args.config, options, _folder_to_resume(args), args.resume is not None, args.launcher)
    best, last = done.work_dir / "best.pth", done.work_dir / "last.pth"
    text = f"{best} is from epoch {done.best_epoch} of {done.epochs}.\n"
    text += format_scores(done.scores, done.headline)
    data = {"best": str(best), "last": str(last), "epochs": done.epochs, "scores": done.scores}
    return Outcome(text if is_first_rank() else "", data)
