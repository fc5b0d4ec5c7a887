"""Train and score several configs and seeds on one budget, and write one table. Run it again to go on."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.options import add_budget_options, seed
from uav_mmyolo.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="paths, or shipped configs' names")
    parser.add_argument("--seeds", nargs="+", type=seed, default=[0], metavar="N", help="default: 0")
    add_budget_options(parser)
    parser.add_argument(
        "--work-dir", type=Path, default=Path("work_dirs/ablate"), metavar="D", help="default: %(default)s"
    )
    parser.add_argument(
        "--protocol",
        choices=["visdrone", "coco", "yolo"],
        help="of AP50 and AP (default: the data's headline)",
    )


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.engine.ablation import plan_trials, run_trial, summarise
    from uav_mmyolo.engine.training import run_options
    from uav_mmyolo.reports.ablation_table import write_ablation_table

    options = args.cfg_options | run_options(
        args.data, args.epochs, args.minutes, args.batch_size, args.imgsz
    )
    trials = plan_trials(args.configs, args.seeds, options, args.work_dir)
    failures = []
    for number, trial in enumerate(trials, start=1):
        title = f"{trial.config.stem}, seed {trial.seed}"
        print(f"Run {number} of {len(trials)}: {title}{', finished earlier' if trial.result else ''}")
        if trial.result is None:
            run_trial(trial)
        if trial.result is None:
            failures.append(f"Failed: {title}: {trial.error}")
            print(failures[-1])
        rows = summarise(trials, args.protocol)
        table = write_ablation_table(args.work_dir / "table", rows)
    closing = f"Scores in percent, on val. The table is in {args.work_dir / 'table.md'} and table.csv."
    return Outcome("\n".join([table, closing, *failures]), rows, ok=not failures)
