"""The options of commands that run a trained model."""

import argparse
from pathlib import Path


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="a checkpoint, an exported model, or aerial_yolo_n"
    )
    parser.add_argument("--imgsz", type=int, metavar="N", help="long side to scale to (default: the model's)")


def add_model_options(parser: argparse.ArgumentParser, precision: str) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "--precision",
        choices=["auto", "float32"],
        default=precision,
        help=f"auto is the fastest on this hardware (default: {precision})",
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N, for a checkpoint (default: cuda if present)")
