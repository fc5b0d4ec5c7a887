"""Draw Grad-CAM heat maps of one or more checkpoints side by side on an image."""

import argparse
from pathlib import Path

from uav_mmyolo.cli.options import positive
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", type=Path, nargs="+", metavar="CHECKPOINT", help="one or more .pth files")
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--out", type=Path, metavar="D", help="where to write (default: work_dirs/heatmap)")
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="explain one class alone")
    parser.add_argument(
        "--conf",
        type=positive(float),
        default=0.25,
        metavar="X",
        help="explain predictions of this confidence or more (default: 0.25)",
    )


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.cli.output_folder import create_output_folder
    from uav_mmyolo.datasets.images import read_image
    from uav_mmyolo.models.checkpoints import load_detector
    from uav_mmyolo.models.detector import UAVDetector
    from uav_mmyolo.reports.heatmap import PANEL_PIXELS, grad_cam, overlay, save_side_by_side

    if args.image.suffix == ".pth":
        raise UserError(f"{args.image} is a checkpoint. Give the image last, after the checkpoints.")
    if args.conf > 1:
        raise UserError(f"--conf {args.conf:g} is above 1. Give a fraction, such as 0.25.")
    picture, _ = read_image(args.image, PANEL_PIXELS)
    panels, empty = [(args.image.name, picture)], []
    for path in args.models:
        if path.suffix in (".onnx", ".xml"):
            raise UserError(f"{path} is an exported model, which has no gradients. Give its checkpoint.")
        model, config = load_detector(path)
        if not isinstance(model, UAVDetector):
            raise UserError(
                f"{path} is a comparison detector. Heat maps need one of this package's own models."
            )
        if args.class_name is not None and args.class_name not in config.classes:
            raise UserError(f"--class {args.class_name}: {path} knows only {', '.join(config.classes)}.")
        label = None if args.class_name is None else config.classes.index(args.class_name)
        heat = grad_cam(model, read_image(args.image, config.imgsz)[0], args.conf, label)
        title = f"{path}: {args.class_name}" if args.class_name else str(path)
        if not heat.any():
            print(f"{path} has no evidence to show at a confidence of {args.conf:g}. Try a lower --conf.")
            empty.append(str(path))
            title += " (nothing found)"
        panels.append((title, overlay(picture, heat)))
    target = create_output_folder(args.out, "heatmap") / f"{args.image.stem}.jpg"
    save_side_by_side(target, panels)
    return Outcome(f"The heat maps are in {target}", {"picture": str(target), "empty": empty})
