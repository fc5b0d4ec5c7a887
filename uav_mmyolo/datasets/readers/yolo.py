"""YOLO: `images/` and `labels/` above or below the splits' folders, or labels beside their images."""

import contextlib
import os
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np

from uav_mmyolo.datasets.listing import list_folders, subfolder
from uav_mmyolo.datasets.readers.layout import Boxes, Entry, Layout, Listing, split_in, split_of
from uav_mmyolo.datasets.readers.pairing import (
    divide_by_lists,
    note_unlisted,
    pair_folders,
    select_listed,
    twin_folders,
)
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.text import LabelRows, outside, parse_numbers
from uav_mmyolo.datasets.readers.yolo_description import (
    MAX_CLASSES,
    Description,
    find_class_list,
    find_yaml,
    numbered_classes,
)
from uav_mmyolo.datasets.records import BoxKind

# A box may hang over the edge, but not by more than the image's own size.
_LARGEST_FRACTION = 2


def find_described(root: Path) -> Layout | None:
    """A data set with a YAML file."""
    description = find_yaml(root)
    if description is None:
        return None
    reader = _Reader(root, description)
    splits = reader.splits_by_folder()
    notes: list[str] = []
    if not description.sources:
        splits, notes = _apply_lists(root, splits)
    for name, sources in description.sources.items():
        paths = [reader.locate(source) for source in sources]
        if all(paths) and len(set(paths)) == len(set(sources)):
            splits[name] = Listing()
            for path in filter(None, paths):
                splits[name].extend(reader.list_source(path))
        elif any(paths):
            missing = next(
                source for index, source in enumerate(sources) if paths[index] in (None, *paths[:index])
            )
            splits[name] = Listing(
                problems=[f"{description.path}: cannot find {missing!r}. Correct `{name}`."]
            )
        elif name not in splits:
            notes.append(f"{description.path.name} names a {name} split, {sources[0]}, that is not there.")
    return reader.layout(splits, notes)


def find(root: Path) -> Layout | None:
    """A data set without one."""
    reader = _Reader(root, None)
    splits = reader.splits_by_folder()
    if not any(listing.has_label_files for listing in splits.values()):
        return None
    splits, notes = _apply_lists(root, splits)
    label_files = [
        entry.label_file for found in splits.values() for entry in found.entries if entry.label_file
    ]
    folders = {root, *(file.parent for file in label_files), subfolder(root, "labels") or root}
    reader.description = find_class_list(sorted(folders))
    if reader.description:
        return reader.layout(splits, notes)
    reader.count_classes(label_files)
    return reader.layout(
        splits, [*notes, "No data.yaml or classes.txt names the classes, so they are numbered."]
    )


def _apply_lists(root: Path, splits: dict[str, Listing]) -> tuple[dict[str, Listing], list[str]]:
    """Divide images that all lie in one split by Darknet's `train.txt` and `valid.txt`, if there are any."""
    listed = divide_by_lists(root, splits["train"].entries) if set(splits) == {"train"} else {}
    return (listed, note_unlisted(splits["train"].entries, listed)) if listed else (splits, [])


class _Reader:
    def __init__(self, root: Path, description: Description | None) -> None:
        self.root = root
        self.description = description
        self._parsed: dict[Path, Boxes] = {}
        self._pair = cache(lambda images, labels: pair_folders(images, labels, ".txt", self.read_boxes))

    def layout(self, splits: dict[str, Listing], notes: list[str]) -> Layout | None:
        if not any(listing.has_label_files for listing in splits.values()):
            return None
        highest = max((boxes.labels.max(initial=0) for boxes in self._parsed.values()), default=0)
        classes = self.description.names if self.description else numbered_classes(highest + 1)
        return Layout("yolo", classes, tuple(range(len(classes))), splits, notes)

    def count_classes(self, label_files: list[Path]) -> None:
        """Without names, only all the splits' labels together tell how many classes there are."""
        for path in label_files:
            with contextlib.suppress(DataProblems):  # Raised again if its split is read.
                self._parsed[path] = self.read_boxes(path)

    def splits_by_folder(self) -> dict[str, Listing]:
        tops = [child for child in list_folders(self.root) if split_in(child.name)]
        folders = [subfolder(top, "images") or top for top in tops]
        if images := subfolder(self.root, "images"):
            folders.append(images)
        elif not tops and any(entry.label_file for entry in self._pair(self.root, self.root).entries):
            folders.append(self.root)
        splits: dict[str, Listing] = {}
        for folder in folders:
            for where, listing in self._pair_tree(folder):
                if listing.entries or listing.problems:
                    splits.setdefault(split_of(where, self.root), Listing()).extend(listing)
        return splits

    def locate(self, written: str) -> Path | None:
        """Find a path from the YAML file or a list, which may have been written on another computer.

        The folder that the user gave wins over the written place, which may hold an older copy.
        """
        path = PureWindowsPath(written)
        parts = [part for part in path.parts[bool(path.anchor) :] if part != ".."]
        # Cut down to `images`, the path `x/test/images` would name every split.
        tails = [
            parts[start:] for start in range(len(parts)) if split_in(*parts[start:]) == split_in(*parts[-2:])
        ]
        base = self.description.base if self.description else ""
        candidates = [*(self.root.joinpath(*tail) for tail in tails), self.root / base / path.as_posix()]
        return next((Path(os.path.normpath(found)) for found in candidates if os.path.exists(found)), None)  # noqa: PTH110 (never raises)

    def list_source(self, source: Path) -> Listing:
        """The images of a folder, or of a file that lists them."""
        if not source.is_dir():
            entries_in = cache(self._entries_by_name)
            return select_listed(source, lambda path: entries_in(str(path.parent)).get(path.name))
        whole = Listing()
        for _, listing in self._pair_tree(subfolder(source, "images") or source):
            whole.extend(listing)
        return whole

    def _entries_by_name(self, written_folder: str) -> dict[str, Entry]:
        images = self.locate(written_folder)
        entries = self._pair(images, _label_folder(images)).entries if images else []
        return {entry.image.name: entry for entry in entries}

    def _pair_tree(self, top: Path) -> list[tuple[Path, Listing]]:
        return [
            (images, self._pair(images, labels)) for images, labels in twin_folders(top, _label_folder(top))
        ]

    def read_boxes(self, path: Path) -> Boxes:
        return self._parsed.get(path) or _read_boxes(path, self.description)


def _label_folder(images: Path) -> Path:
    """The twin of a folder of images: the last `images` in its path becomes `labels`, if that exists."""
    for folder in (images, *images.parents):
        if folder.name.lower() in ("images", "jpegimages"):
            labels = subfolder(folder.parent, "labels")
            return labels / images.relative_to(folder) if labels else images
    return images


def _read_boxes(path: Path, description: Description | None) -> Boxes:
    rows = LabelRows(path)
    table = rows.uniform_table(5)
    if table is None:
        has_keypoints = description is not None and description.has_keypoints
        boxes = [_box(parse_numbers(text.split()), has_keypoints) for _, text in rows.lines]
        rows.reject(
            np.array([box is None for box in boxes]),
            "Write a class, then centre x, centre y, width and height or a polygon's x y pairs, with "
            "spaces between.",
        )
        table = np.array([box or [0.0] * 5 for box in boxes])
    count = len(description.names) if description else MAX_CLASSES
    origin = f", as {description.path.name} names {count}" if description else ""
    rows.reject(outside(table[:, 0], 0, count - 1), f"The class must be 0 to {count - 1}{origin}.")
    centres, halves = table[:, 1:3], table[:, 3:] / 2
    rows.reject(
        np.abs(table[:, 1:]) > _LARGEST_FRACTION,
        "These look like pixels. YOLO takes fractions: divide by the image's width and height.",
    )
    rows.reject(halves < 0, "Width and height cannot be negative.")
    rows.finish()
    xyxy = np.concatenate([centres - halves, centres + halves], axis=1)
    kinds = np.full(len(table), BoxKind.OBJECT.value, np.uint8)
    return Boxes(xyxy, table[:, 0].astype(np.int64), kinds, normalised=True)


def _box(numbers: list[float], has_keypoints: bool) -> list[float] | None:
    """[class, centre x, centre y, width, height] of a box, pose or polygon row."""
    if len(numbers) == 5 or (has_keypoints and len(numbers) > 5):
        return numbers[:5]
    if len(numbers) < 7 or len(numbers) % 2 == 0:
        return None
    xs, ys = numbers[1::2], numbers[2::2]
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    return [numbers[0], (left + right) / 2, (top + bottom) / 2, right - left, bottom - top]
