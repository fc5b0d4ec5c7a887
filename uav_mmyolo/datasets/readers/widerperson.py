"""WiderPerson: `Images/`, `Annotations/NAME.jpg.txt`, and a list for each split."""

from pathlib import Path

import numpy as np

from uav_mmyolo.datasets.listing import IMAGE_SUFFIXES, list_files, subfolder
from uav_mmyolo.datasets.readers.layout import Boxes, Layout, Listing
from uav_mmyolo.datasets.readers.pairing import divide_by_lists, note_unlisted, pair_files
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.text import LabelRows, outside, parse_numbers
from uav_mmyolo.datasets.records import BoxKind

CLASSES = ("pedestrian", "rider", "partially-visible person")
_LAST_CATEGORY = 5  # After the classes come 4, an ignore region, and 5, a crowd.


def find(root: Path) -> Layout | None:
    images, annotations = subfolder(root, "images"), subfolder(root, "annotations")
    if not images or not annotations:
        return None
    label_files = list_files(annotations, {".txt"})
    if not any(Path(file.stem).suffix.lower() in IMAGE_SUFFIXES for file in label_files):
        return None
    found = pair_files(images, label_files, read_boxes)
    # Without lists, images that have no labels are the test set's, not background.
    splits = divide_by_lists(root, found.entries) or {
        "train": Listing([entry for entry in found.entries if entry.label_file], found.problems)
    }
    return Layout("widerperson", CLASSES, (1, 2, 3), splits, note_unlisted(found.entries, splits))


def read_boxes(path: Path) -> Boxes:
    rows = LabelRows(path)
    if rows.lines:
        number, count = rows.lines.pop(0)
        if parse_numbers([count]) != [len(rows.lines)]:
            raise DataProblems(
                f"{path}:{number}: this line should count the {len(rows.lines)} rows after it, but is "
                f"{count[:60]!r}. Restore the missing rows, or correct it."
            )
    table = rows.table("class x1 y1 x2 y2")
    rows.reject(outside(table[:, 0], 1, _LAST_CATEGORY), f"The class must be 1 to {_LAST_CATEGORY}.")
    rows.reject(table[:, 3:] < table[:, 1:3], "The top left corner must come first.")
    rows.finish()
    # Ignore regions and crowds may hold people of any class, so each becomes a crowd of every class.
    people, areas = table[table[:, 0] <= len(CLASSES)], table[table[:, 0] > len(CLASSES)]
    xyxy = np.concatenate([people[:, 1:], np.repeat(areas[:, 1:], len(CLASSES), axis=0)])
    labels = np.concatenate([people[:, 0] - 1, np.tile(np.arange(len(CLASSES)), len(areas))])
    kinds = np.full(len(xyxy), BoxKind.CROWD, np.uint8)
    kinds[: len(people)] = BoxKind.OBJECT
    return Boxes(xyxy, labels.astype(np.int64), kinds)
