"""Show a model's parameters and GFLOPs."""

import argparse
import dataclasses
import math

from uav_mmyolo.cli.options import add_config_options
from uav_mmyolo.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="a config file, or a shipped config's name")
    parser.add_argument("--imgsz", type=int, metavar="N", help="the input's side (default: the config's)")
    add_config_options(parser)


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.engine.configs import load_config
    from uav_mmyolo.models.checkpoints import build_detector
    from uav_mmyolo.models.cost import measure_cost

    config = load_config(
        args.config, args.cfg_options | ({} if args.imgsz is None else {"imgsz": args.imgsz})
    )
    model, frame_height = build_detector(config), 32 * math.ceil(config.imgsz * 9 / 16 / 32)
    cost = measure_cost(model, config.imgsz)
    gflops_frame = measure_cost(model, config.imgsz, frame_height).gflops_full
    lines = [
        f"{args.config}: {len(config.classes)} classes, {config.imgsz}x{config.imgsz} pixels",
        f"  {cost.params:>11,} parameters",
        f"  {cost.gflops:>11.2f} GFLOPs as the papers count: convolutions and fully connected layers",
        f"  {cost.gflops_full:>11.2f} GFLOPs with deformable convolutions and attention products",
        f"  {gflops_frame:>11.2f} GFLOPs of all these for a 16:9 frame, {config.imgsz}x{frame_height}",
    ]
    facts = {"gflops_frame": gflops_frame, "imgsz": config.imgsz, "classes": len(config.classes)}
    return Outcome("\n".join(lines), dataclasses.asdict(cost) | facts)
