"""Read and check a data set, and draw its statistics and samples."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uav_mmyolo.cli.options import positive
from uav_mmyolo.cli.outcome import Outcome
from uav_mmyolo.cli.output_folder import create_output_folder

if TYPE_CHECKING:
    from uav_mmyolo.datasets.records import DataSet
    from uav_mmyolo.datasets.statistics import SplitStatistics


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a VisDrone, WiderPerson, PASCAL VOC, COCO or YOLO folder")
    parser.add_argument(
        "--imgsz", type=positive(int), default=640, help="long side at which to measure boxes (640)"
    )
    parser.add_argument("--out", type=Path, help="folder for the pictures (work_dirs/data-NAME)")
    parser.add_argument("--no-pictures", action="store_true", help="only check and count")


def run(args: argparse.Namespace) -> Outcome:
    from uav_mmyolo.datasets.readers import DataProblems, read_dataset
    from uav_mmyolo.datasets.statistics import SplitStatistics

    try:
        dataset = read_dataset(args.path, decode_images=True)
    except DataProblems as error:
        if not args.json:
            raise
        print(f"error: {error}", file=sys.stderr)
        return Outcome(str(error), {"problems": list(error.problems)}, ok=False)
    statistics = {
        name: SplitStatistics.of(split, len(dataset.classes)) for name, split in dataset.splits.items()
    }
    summary = _summarise(dataset, statistics, args.imgsz)
    if not args.no_pictures:
        from uav_mmyolo.reports.data_plots import draw_dataset

        folder = create_output_folder(args.out, f"data-{dataset.root.name}", [dataset.root])
        draw_dataset(dataset, statistics, args.imgsz, folder)
        summary["pictures"] = str(folder)
    return Outcome(_describe(summary), summary)


def _summarise(dataset: DataSet, statistics: dict[str, SplitStatistics], imgsz: int) -> dict[str, Any]:
    import numpy as np

    splits = {
        name: {
            "images": len(found.per_image),
            "boxes": len(found.sizes),
            "labelled": dataset.splits[name].labelled,
            "most_per_image": int(found.per_image.max()),
            "median_size": float(np.median(found.sizes) * imgsz) if len(found.sizes) else None,
            "per_class": dict(zip(dataset.classes, found.per_class.tolist())),
        }
        for name, found in statistics.items()
    }
    notes = list(dataset.notes)
    if "train" in splits and "val" not in splits:
        notes.append("The data has no val split, so training and scoring take a seeded one from train.")
    return {
        "root": str(dataset.root),
        "format": dataset.format,
        "classes": list(dataset.classes),
        "imgsz": imgsz,
        "splits": splits,
        "notes": notes,
        "problems": [],
    }


def _describe(summary: dict[str, Any]) -> str:
    from uav_mmyolo.reports.tables import text_table

    splits = summary["splits"]
    labelled = {name: split for name, split in splits.items() if split["labelled"]}
    counts = ("boxes", "most_per_image", "median_size")
    split_table = text_table(
        ["split", "images", "objects", "most in an image", f"median size at {summary['imgsz']} px"],
        [
            [name, split["images"], *(split[key] for key in counts)]
            if name in labelled
            else [f"{name} (unlabelled)", split["images"], *[None] * len(counts)]
            for name, split in splits.items()
        ],
    )
    class_table = text_table(
        ["class", *labelled],
        [[name, *(split["per_class"][name] for split in labelled.values())] for name in summary["classes"]],
    )
    ending = [*(f"Note: {note}" for note in summary["notes"]), "No problems found."]
    if "pictures" in summary:
        ending.append(f"Pictures: {summary['pictures']}")
    return "\n\n".join(
        [f"{summary['root']}: {summary['format']} format", split_table, class_table, "\n".join(ending)]
    )
