"""Export a checkpoint to ONNX or OpenVINO, and check that the two agree."""

import argparse
from pathlib import Path
from typing import Any

from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CHECKPOINT", help="a .pth, or aerial_yolo_n")
    parser.add_argument("--format", required=True, choices=["onnx", "openvino"])
    parser.add_argument("--int8", action="store_true", help="quantise, and report the change in score")
    parser.add_argument(
        "--data", type=Path, metavar="P", help="the data set that --int8 calibrates and scores on"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="F",
        help="an .onnx or .xml (default: beside your checkpoint, or else here)",
    )


def run(args: argparse.Namespace) -> Outcome:
    if args.int8 != (args.data is not None):
        raise UserError("--int8 and --data go together: quantising is calibrated on a data set's images.")
    from uav_mmyolo.inference.runtimes import needing_full_install

    with needing_full_install():
        from uav_mmyolo.engine.int8 import export_int8
        from uav_mmyolo.inference.export import export_model

    change = None
    if args.int8:
        export, change = export_int8(args.checkpoint, args.format, args.data, args.out)
    else:
        export = export_model(args.checkpoint, args.format, args.out)
    data: dict[str, Any] = {**vars(export), "path": str(export.path)}
    lines = [
        f"Wrote {export.path}",
        f"In float32 it matches the checkpoint within {export.box_error:.1g} px, "
        f"and {export.logit_error:.1g} in class logits.",
    ]
    if change:
        data["int8"] = vars(change)
        lines.append(
            f"Quantising takes {change.protocol} AP50 on {change.split} from {100 * change.before:.1f} "
            f"to {100 * change.after:.1f} ({100 * (change.after - change.before):+.1f})."
        )
    return Outcome("\n".join(lines), data)
