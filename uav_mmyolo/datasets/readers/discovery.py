"""Recognising the data set in a folder, and keeping its splits apart."""

from pathlib import Path

from uav_mmyolo.datasets.listing import list_folders
from uav_mmyolo.datasets.readers import coco, visdrone, voc, widerperson, yolo
from uav_mmyolo.datasets.readers.layout import Layout
from uav_mmyolo.errors import UserError

# Folders often hold a converted copy of their labels too. The most telling sign goes first.
_FINDERS = (widerperson.find, visdrone.find, yolo.find_described, coco.find, voc.find, yolo.find)
_EXTRA_LEVELS = 2
_GET_VISDRONE = (
    "Download the VisDrone2019-DET archives from https://github.com/VisDrone/VisDrone-Dataset and unzip "
    "them there, or pass --data with the folder of your data set."
)
_EXPECTED = """\
  VisDrone     VisDrone2019-DET-train/images and annotations
  WiderPerson  Images, Annotations/*.jpg.txt and train.txt
  PASCAL VOC   JPEGImages and Annotations/*.xml
  COCO         annotations/instances_train.json, or train/_annotations.coco.json
  YOLO         images/train and labels/train, or train/images and train/labels"""


def find_layout(root: Path) -> Layout:
    """The one data set at `root` or a little below it. No split is empty, and none overlaps `train`."""
    if root.is_file():
        is_description = root.suffix.lower() in (".yaml", ".yml", ".json")
        remedy = (
            f"Give its folder, {root.parent}" if is_description else "Give the data set's folder, unzipped"
        )
        raise UserError(f"{root} is a file. {remedy}.")
    if not root.is_dir():
        remedy = _GET_VISDRONE if root.parts[-2:] == ("data", "visdrone") else "Check the path."
        raise UserError(f"the data folder {root} does not exist. {remedy}")
    layout = _search(root)
    _separate_splits(layout)
    layout.splits = {name: found for name, found in layout.splits.items() if found.entries or found.problems}
    if not layout.splits:
        raise UserError(f"{root} is laid out as {layout.format} data, but holds no images. Add them.")
    return layout


def _search(root: Path) -> Layout:
    level = [root]
    for _ in range(1 + _EXTRA_LEVELS):
        found = {folder: layout for folder in level if (layout := _recognise(folder))}
        if len(found) > 1:
            names = ", ".join(str(folder.relative_to(root)) for folder in found)
            raise UserError(f"{root} holds several data sets: {names}. Give the folder of one.")
        if found:
            return found.popitem()[1]
        level = [child for folder in level for child in list_folders(folder)]
    raise UserError(f"found no data set in {root}. Give a folder that holds one of:\n{_EXPECTED}")


def _recognise(folder: Path) -> Layout | None:
    return next((layout for find in _FINDERS if (layout := find(folder))), None)


def _separate_splits(layout: Layout) -> None:
    """Count an image once in a split, and never train on one that is scored."""
    for name, listing in layout.splits.items():
        distinct = list({entry.image: entry for entry in listing.entries}.values())
        if repeats := len(listing.entries) - len(distinct):
            layout.notes.append(f"{name}: Images listed twice, read once: {repeats:,}")
        listing.entries = distinct
    train = layout.splits.get("train")
    for name, listing in list(layout.splits.items()):
        if train is None or listing is train:
            continue
        scored = {entry.image for entry in listing.entries}
        unseen = [entry for entry in train.entries if entry.image not in scored]
        if len(unseen) == len(train.entries):
            continue
        if unseen:
            layout.notes.append(
                f"train: Images also in {name}, left out: {len(train.entries) - len(unseen):,}"
            )
            train.entries = unseen
        else:
            layout.notes.append(f"The {name} split holds all the train images, so it is left out.")
            del layout.splits[name]
