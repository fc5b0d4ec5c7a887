"""VisDrone-DET: a folder per split, each with `images/` and, unless it is the challenge's, `annotations/`."""

import re
from pathlib import Path

import numpy as np

from uav_mmyolo.datasets.listing import list_files, list_folders, subfolder
from uav_mmyolo.datasets.readers.layout import Boxes, Layout, Listing, split_in, split_of
from uav_mmyolo.datasets.readers.pairing import is_documentation, pair_files
from uav_mmyolo.datasets.readers.text import LabelRows, outside
from uav_mmyolo.datasets.records import NO_CLASS, BoxKind
from uav_mmyolo.geometry.boxes import xywh_to_xyxy

CLASSES = (
    "pedestrian",
    "people",
    "bicycle",
    "car",
    "van",
    "truck",
    "tricycle",
    "awning-tricycle",
    "bus",
    "motor",
)
# Both by category: 0 is an ignored region, 11 is "others".
_LABELS = np.array([NO_CLASS, *range(len(CLASSES)), NO_CLASS], np.int64)
_KINDS = np.array([BoxKind.IGNORED_REGION, *[BoxKind.OBJECT] * len(CLASSES), BoxKind.OTHER], np.uint8)


def find(root: Path) -> Layout | None:
    parts = _find_parts(root)
    if not parts:
        return None
    splits: dict[str, Listing] = {}
    sources: dict[str, Path] = {}
    for images, labels in parts:
        name = split_of(images.parent, root)
        listing = splits.setdefault(name, Listing())
        if sources.setdefault(name, images.parent) == images.parent:
            listing.extend(pair_files(images, labels, read_boxes))
        else:
            listing.problems.append(
                f"{sources[name]} and {images.parent} both read as the {name} split. Keep each split's "
                "images and annotations in one folder whose name ends in train, val, test-dev or challenge."
            )
    return Layout("visdrone", CLASSES, tuple(range(1, len(CLASSES) + 1)), splits)


def read_boxes(path: Path) -> Boxes:
    rows = LabelRows(path)
    table = rows.table("left,top,width,height,flag,category,truncation,occlusion", ",")
    rows.reject(table[:, 2:4] < 0, "Width and height cannot be negative.")
    rows.reject(outside(table[:, 4], 0, 1), "The fifth value is a flag, 0 or 1. Is this a result file?")
    rows.reject(outside(table[:, 5], 0, len(_LABELS) - 1), "The sixth value is a category, 0 to 11.")
    rows.finish()
    categories = table[:, 5].astype(np.int64)
    labels, kinds = _LABELS[categories], _KINDS[categories]
    kinds[(table[:, 4] == 0) & (labels != NO_CLASS)] = BoxKind.UNSCORED.value
    return Boxes(xywh_to_xyxy(table[:, :4]), labels, kinds)


def _find_parts(root: Path) -> list[tuple[Path, list[Path]]]:
    """Each split's image folder and label files, or nothing if `root` is not VisDrone's."""
    folders = [root] if subfolder(root, "images") else []
    for child in list_folders(root):
        if split_in(child.name):  # An archive may be unzipped into a folder of its own name.
            folders += [child] if subfolder(child, "images") else list_folders(child)
    parts, converted = [], False
    for folder in folders:
        if images := subfolder(folder, "images"):
            annotations = subfolder(folder, "annotations")
            labels = list_files(annotations, {".txt"}) if annotations else []
            if labels or split_of(folder, root) != "train" or folder.name.lower().startswith("visdrone"):
                parts.append((images, labels))
            converted |= subfolder(folder, "labels") is not None
    named = any(re.match("visdrone.*-det-", images.parent.name.lower()) for images, _ in parts)
    labelled = any(not is_documentation(file) for _, labels in parts for file in labels)
    return parts if labelled or (named and not converted) else []
