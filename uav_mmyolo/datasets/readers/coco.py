"""COCO JSON: a file per split, in `annotations/` as COCO has it, or among the images as Roboflow has it."""

import itertools
import os
import re
from functools import partial
from pathlib import Path

from uav_mmyolo.datasets.listing import list_files, list_folders, subfolder
from uav_mmyolo.datasets.readers.coco_json import CocoFile, CocoImage
from uav_mmyolo.datasets.readers.layout import (
    NO_BOXES,
    SPLIT_NAMES,
    Boxes,
    Entry,
    Layout,
    Listing,
    split_in,
    split_of,
)
from uav_mmyolo.datasets.readers.problems import DataProblems

_OTHER_TASKS = ("captions_", "person_keypoints_", "panoptic_", "stuff_")
_COCO_KEY = re.compile(rb'"(images|annotations|categories)"\s*:\s*\[')
_SNIFFED_BYTES = 1 << 16
_SAMPLED_IMAGES = 50


def find(root: Path) -> Layout | None:
    sources = _find_sources(root)
    if not sources:
        return None
    files: dict[str, CocoFile] = {}
    problems: list[str] = []
    # Val goes first: if the files number their categories differently, results follow its ids.
    for name in sorted(sources, key=lambda name: (name != "val", name)):
        try:
            files[name] = CocoFile(_only(name, sources[name]))
        except DataProblems as error:
            problems += error.problems
    problems += _misspellings(list(files.values()))
    ids: dict[str, int] = {}
    for file in files.values():
        for number, class_name in file.names.items():
            taken = class_name not in ids and number in ids.values()
            ids.setdefault(class_name, max(ids.values()) + 1 if taken else number)
    classes = tuple(sorted(ids, key=ids.__getitem__))
    layout = Layout("coco", classes, tuple(ids[name] for name in classes), {})
    folders = {name: _image_folder(root, name, file) for name, file in files.items()}
    for name, file in files.items():
        if folder := folders[name]:
            layout.splits[name] = _listing(file, folder, classes)
        elif not _split_folders(root, name) and any(_split_folders(root, other) for other in files):
            # COCO's one archive of annotations covers splits whose images are downloaded separately.
            layout.notes.append(f"{file.path.name} is left out, as there is no folder of {name} images.")
        elif file.images or file.problems:
            layout.splits[name] = Listing(problems=file.problems or [_no_images(file)])
    if not problems:
        _add_folders_without_file(root, layout, [name for name in SPLIT_NAMES if name not in sources])
    # A file that cannot be read leaves the classes in doubt, whichever split is wanted.
    for name in sources if problems else ():
        layout.splits.setdefault(name, Listing()).problems += problems
    return layout


def _add_folders_without_file(root: Path, layout: Layout, splits: list[str]) -> None:
    """As unlabelled splits, so that a lost annotation file is an error and not a smaller data set."""
    listed = {entry.image for listing in layout.splits.values() for entry in listing.entries}
    for split in splits:
        folders = [subfolder(folder, "images") or folder for folder in _split_folders(root, split)]
        images = [image for folder in folders for image in list_files(folder)]
        if images and listed.isdisjoint(images):
            layout.splits[split] = Listing([Entry(image, None, lambda _: NO_BOXES) for image in images])


def _find_sources(root: Path) -> dict[str, list[Path]]:
    """The annotation files of each split."""
    tops = [root, *(child for child in list_folders(root) if split_in(child.name))]
    folders = [folder for top in tops for folder in (top, subfolder(top, "annotations")) if folder]
    paths = [path for folder in folders for path in list_files(folder, {".json"}) if _is_coco(path)]
    # Beside files that name their split, one that does not is what they were cut from.
    named = [path for path in paths if split_in(*path.relative_to(root).parts)]
    sources: dict[str, list[Path]] = {}
    for path in named if any(split_of(path, root) == "train" for path in named) else paths:
        sources.setdefault(split_of(path, root), []).append(path)
    return sources


def _is_coco(path: Path) -> bool:
    """By its name, so that a damaged file is reported, or else by how it starts."""
    name = path.name.lower()
    if name.startswith(_OTHER_TASKS):
        return False
    if name.startswith(("instances_", "_annotations.coco")):
        return True
    with path.open("rb") as file:
        return _COCO_KEY.search(file.read(_SNIFFED_BYTES)) is not None


def _only(split: str, paths: list[Path]) -> Path:
    paths = [
        path for path in paths if "test-dev" in path.name
    ] or paths  # The part that COCO's server scores.
    if len(paths) > 1:
        raise DataProblems(
            f"{' and '.join(map(str, paths))} all read as the {split} split. Keep one, or put train, val "
            "or test in their names."
        )
    return paths[0]


def _misspellings(files: list[CocoFile]) -> list[str]:
    """A file may list fewer classes than another, but if each lacks one of the other's, a name is wrong."""
    problems = []
    for first, second in itertools.combinations(files, 2):
        ours, theirs = set(first.names.values()), set(second.names.values())
        if ours - theirs and theirs - ours:
            problems.append(
                f"{first.path} has the categories {sorted(ours - theirs)}, where {second.path} has "
                f"{sorted(theirs - ours)}. Give both the same categories."
            )
    return problems


def _split_folders(root: Path, split: str) -> list[Path]:
    parents = [parent for parent in (root, subfolder(root, "images")) if parent]
    return [child for parent in parents for child in list_folders(parent) if split_in(child.name) == split]


def _image_folder(root: Path, split: str, file: CocoFile) -> Path | None:
    """The likely folder that holds most of the file's first images, or None if none holds any."""
    tops = [*_split_folders(root, split), file.path.parent, root]
    folders = [
        folder for top in tops for folder in (top, subfolder(top, "images", "data", "jpegimages")) if folder
    ]
    # CVAT's subsets have any name: annotations/instances_NAME.json goes with images/NAME.
    if (images := subfolder(root, "images")) and (
        named := subfolder(images, file.path.stem.lower().removeprefix("instances_"))
    ):
        folders.insert(0, named)
    sample = list(file.images.values())[:_SAMPLED_IMAGES]
    hits = {folder: sum(_locate(folder, image) is not None for image in sample) for folder in folders}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] else None


def _locate(folder: Path, image: CocoImage) -> Path | None:
    """The image below `folder`. Leading folders of another computer's path are dropped until it is found."""
    parts = [part for part in re.split(r"[\\/]", image.file_name) if part not in ("", "..")]
    candidates = (folder.joinpath(*parts[start:]) for start in range(len(parts)))
    return next((path for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113 (never raises)


def _listing(file: CocoFile, folder: Path, classes: tuple[str, ...]) -> Listing:
    class_labels = {name: label for label, name in enumerate(classes)}
    labels = {number: class_labels[name] for number, name in file.names.items()}
    listing = Listing(problems=list(file.problems))
    owners: dict[Path, CocoImage] = {}
    for image in file.images.values():
        path = _locate(folder, image)
        if path is None:
            fault = f"is not in {folder}. Restore it, or remove it from this file"
        elif owners.setdefault(path, image) is not image:
            fault = f"is the same file as image id {owners[path].id!r}. Merge the two"
        else:
            read_boxes = partial(_read_boxes, image, labels)
            listing.entries.append(Entry(path, file.path if file.labelled else None, read_boxes, image.id))
            continue
        listing.problems.append(f"{file.path}: {image.file_name!r} (image id {image.id!r}) {fault}.")
    return listing


def _read_boxes(image: CocoImage, labels: dict[int, int], _: Path) -> Boxes:
    return image.boxes(labels)


def _no_images(file: CocoFile) -> str:
    first = next(iter(file.images.values())).file_name
    return (
        f"{file.path}: matches no image; its first is {first!r}. Put the images beside this file, or in a "
        "folder named images or after the split."
    )
