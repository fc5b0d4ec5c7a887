"""PASCAL VOC: the development kit's years, or any folder of images with an XML file each."""

import contextlib
import filecmp
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from uav_mmyolo.datasets.listing import list_files, list_folders, subfolder
from uav_mmyolo.datasets.readers.layout import Boxes, Entry, Layout, Listing, split_in, split_of
from uav_mmyolo.datasets.readers.pairing import divide_by_lists, note_unlisted, pair_folders, twin_folders
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.voc_xml import Annotation, read_annotation
from uav_mmyolo.datasets.records import BoxKind

CLASSES = (
    *("aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *("diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train"),
    "tvmonitor",
)
_KIT_FOLDER = re.compile(r"voc(devkit|\d{4}|trainval|test)", re.IGNORECASE)
_KIT_DEPTH = 3  # As in VOCtest_06-Nov-2007/VOCdevkit/VOC2007.


def find(root: Path) -> Layout | None:
    annotations = _Annotations()
    found: list[Entry] = []
    parts: list[tuple[str, Listing]] = []
    withheld, has_xml = Listing(), False
    for folder, images, labels in _find_parts(root, _KIT_DEPTH):
        listings = [
            (where, pair_folders(where, twin, ".xml", annotations.read_boxes))
            for where, twin in twin_folders(images, labels)
        ]
        entries = [entry for _, listing in listings for entry in listing.entries]
        lists = _list_folder(folder)
        listed = divide_by_lists(lists, entries) if lists else {}
        if "test" in listed and _is_withheld(listed["test"], folder):
            withheld.extend(listed["test"])
            listed["test"] = Listing()
        parts += listed.items() or [(split_of(where, root), listing) for where, listing in listings]
        found += entries
        has_xml |= any(listing.has_label_files for _, listing in listings)
    if not has_xml:
        return None
    splits = _merge(parts, withheld)
    notes = note_unlisted(found, splits)
    _unite_copies(splits)
    classes = annotations.load([entry for listing in splits.values() for entry in listing.entries])
    return Layout("voc", classes, tuple(range(1, len(classes) + 1)), splits, notes)


class _Annotations:
    """Every split's files are parsed at once, as only together do they tell the classes."""

    def __init__(self) -> None:
        self._parsed: dict[Path, Annotation] = {}
        self._labels: dict[str, int] = {}

    def load(self, entries: list[Entry]) -> tuple[str, ...]:
        for entry in entries:
            if entry.label_file:
                with contextlib.suppress(DataProblems):  # Raised again if its split is read.
                    self._parsed[entry.label_file] = read_annotation(entry.label_file)
        names = {name for annotation in self._parsed.values() for name in annotation.names}
        official = any(annotation.database.startswith("The VOC20") for annotation in self._parsed.values())
        classes = CLASSES if official and names <= set(CLASSES) else tuple(sorted(names))
        self._labels = {name: label for label, name in enumerate(classes)}
        return classes

    def read_boxes(self, path: Path) -> Boxes:
        annotation = self._parsed.get(path) or read_annotation(path)
        labels = np.array([self._labels[name] for name in annotation.names], np.int64)
        kinds = np.array(
            [BoxKind.CROWD if hard else BoxKind.OBJECT for hard in annotation.difficult], np.uint8
        )
        return Boxes(annotation.xyxy, labels, kinds, annotation.size_wh)


def _find_parts(folder: Path, depth: int) -> Iterator[tuple[Path, Path, Path]]:
    """Each year's or split's folder, with the folders of its images and of its XML files."""
    images = subfolder(folder, "jpegimages", "images")
    labels = subfolder(folder, "annotations", "labels") or images
    if images and labels:
        yield folder, images, labels
        return
    children = [
        child for child in list_folders(folder) if _KIT_FOLDER.match(child.name) or split_in(child.name)
    ]
    if children and depth:
        for child in children:
            yield from _find_parts(child, depth - 1)
    elif list_files(folder):
        yield folder, folder, folder


def _list_folder(folder: Path) -> Path | None:
    """Only `Main`: the segmentation lists of 2012 hold test images of 2007."""
    image_sets = subfolder(folder, "imagesets")
    return image_sets and (subfolder(image_sets, "main") or image_sets)


def _is_withheld(test: Listing, folder: Path) -> bool:
    """Test labels were released for 2007 alone. Later years' archives label a part, for other tasks."""
    labelled = [entry.label_file is not None for entry in test.entries]
    return not any(labelled) or (
        not all(labelled) and re.fullmatch("VOC20(0[89]|1.)", folder.name) is not None
    )


def _merge(parts: list[tuple[str, Listing]], withheld: Listing) -> dict[str, Listing]:
    """Join the years. Unlabelled test images would be scored as background beside labelled ones."""
    splits: dict[str, Listing] = {}
    for name, listing in parts:
        if listing.entries or listing.problems:
            splits.setdefault(name, Listing()).extend(listing)
    unlabelled = [entry._replace(label_file=None) for entry in withheld.entries]
    return {"test": Listing(unlabelled, withheld.problems), **splits}


def _unite_copies(splits: dict[str, Listing]) -> None:
    """Make an image that two years both hold one image, so that it is not counted twice or leaked."""
    firsts: dict[str, Entry] = {}
    for listing in splits.values():
        for index, entry in enumerate(listing.entries):
            first = firsts.setdefault(entry.image.name, entry)
            with contextlib.suppress(OSError):  # Reported when the image is opened.
                if first is not entry and filecmp.cmp(first.image, entry.image, shallow=False):
                    listing.entries[index] = entry._replace(image=first.image)
