"""Detect objects in images, folders and videos."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.model_options import add_model_options
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser, precision="auto")
    parser.add_argument(
        "sources", type=Path, nargs="+", metavar="SOURCE", help="an image, a folder or a video"
    )
    parser.add_argument("--out", type=Path, metavar="D", help="where to write (default: work_dirs/predict)")
    parser.add_argument(
        "--conf", type=float, default=0.25, metavar="X", help="lowest confidence (default: 0.25)"
    )
    parser.add_argument("--iou", type=float, metavar="X", help="NMS threshold (default: the model's)")
    parser.add_argument(
        "--tile",
        type=int,
        metavar="N",
        help="also look at tiles of N pixels; 0 never does (default: only in very large photos)",
    )
    parser.add_argument("--no-pictures", action="store_true", help="draw no pictures or videos")
    parser.add_argument(
        "--format",
        dest="formats",
        action="append",
        default=[],
        choices=["coco", "yolo", "csv"],
        help="also write this format; may be repeated",
    )


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.cli.output_folder import create_output_folder
    from uav_mmyolo.inference.detector import Detector
    from uav_mmyolo.inference.footage import OUTPUT_NAMES, predict_footage
    from uav_mmyolo.inference.sources import find_sources
    from uav_mmyolo.reports.tables import text_table

    sources, unlisted = find_sources(args.sources)
    if not sources:
        raise UserError("\n".join(map(str, unlisted)))
    settings = {"iou": args.iou, "tile": args.tile, "imgsz": args.imgsz, "device": args.device}
    detector = Detector(args.model, args.conf, float32=args.precision == "float32", **settings)
    out = create_output_folder(args.out, "predict", outputs=OUTPUT_NAMES)
    summary = predict_footage(detector, sources, out, args.formats, pictures=not args.no_pictures)

    problems = [*map(str, unlisted), *summary.problems]
    for problem in problems:
        print(f"error: {problem}")
    counts = dict(summary.counts.most_common())
    lines = [text_table(["class", "boxes"], list(counts.items())), ""] if counts else []
    lines.append(
        f"Images and frames: {summary.frames:,}. Boxes: {sum(counts.values()):,}. Results are in {out}"
    )
    if problems:
        lines.append(f"Sources that could not be read: {len(problems):,}.")
    data = {"out": str(out), "frames": summary.frames, "counts": counts, "problems": problems}
    return Outcome("\n".join(lines), data, ok=not problems)
