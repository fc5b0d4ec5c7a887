"""Matching images to their label files, and to the lists that divide them into splits."""

from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath

from uav_mmyolo.datasets.listing import list_files, walk_folders
from uav_mmyolo.datasets.readers.layout import Boxes, Entry, Listing, split_in
from uav_mmyolo.datasets.readers.text import MAX_INDEX_BYTES, read_lines

_LIST_STEMS = ("train", "trainval", "val", "valid", "test")
_NOT_LABELS = ("classes", "labels", "licence", "license", "notes", "readme", *_LIST_STEMS)


def pair_files(images: Path, label_files: Iterable[Path], read_boxes: Callable[[Path], Boxes]) -> Listing:
    """Give each image in a folder the label file `NAME.ext` or `NAME.jpg.ext`, if there is one."""
    labels = {file.stem: file for file in label_files}
    listing = Listing()
    owners: dict[str, str] = {}
    for image in list_files(images) if images.is_dir() else []:
        key = image.name if image.name in labels else image.stem
        if key in owners and key in labels:
            listing.problems.append(
                f"{labels[key]}: fits both {owners[key]} and {image.name}. Rename or remove one image."
            )
        owners[key] = image.name
        listing.entries.append(Entry(image, labels.get(key), read_boxes))
    listing.problems += [
        f"{file}: matches no image in {images}. Restore the image, or remove this file."
        for key, file in labels.items()
        if key not in owners and not is_documentation(file)
    ]
    return listing


def twin_folders(images: Path, labels: Path) -> list[tuple[Path, Path]]:
    """Each folder at or below `images`, with its twin below `labels`. One of the two may not exist."""
    tops = [top for top in {images, labels} if top.is_dir()]
    branches = {folder.relative_to(top) for top in tops for folder in walk_folders(top)}
    return [(images / branch, labels / branch) for branch in sorted(branches)]


def pair_folders(images: Path, labels: Path, suffix: str, read_boxes: Callable[[Path], Boxes]) -> Listing:
    return pair_files(images, list_files(labels, {suffix}) if labels.is_dir() else [], read_boxes)


def divide_by_lists(folder: Path, entries: Iterable[Entry]) -> dict[str, Listing]:
    """The splits given by `train.txt`, `val.txt` and so on in `folder`, which name an image on each line."""
    lists = {file.stem.lower(): file for file in list_files(folder, {".txt"})}
    if "train" in lists:
        lists.pop("trainval", None)
    known = {name: entry for entry in entries for name in (entry.image.stem, entry.image.name)}
    splits: dict[str, Listing] = {}
    for stem in _LIST_STEMS:
        if stem in lists:
            listed = select_listed(lists[stem], lambda path: known.get(path.name))
            splits.setdefault(str(split_in(stem)), Listing()).extend(listed)
    return splits


def select_listed(list_file: Path, look_up: Callable[[PureWindowsPath], Entry | None]) -> Listing:
    """The entry for each line of a list. Lines are read as Windows paths, which take either slash."""
    listing = Listing()
    for number, line in read_lines(list_file, MAX_INDEX_BYTES):
        if entry := look_up(PureWindowsPath(line)):
            listing.entries.append(entry)
        else:
            listing.problems.append(
                f"{list_file}:{number}: there is no image {line[:200]!r}. Restore it, or remove the line."
            )
    # Scripts that divide a data set often leave an empty list of test images, but never of train images.
    if split_in(list_file.stem) == "train" and not listing.entries and not listing.problems:
        listing.problems.append(f"{list_file}: lists no image. Fill it in, or remove it.")
    return listing


def note_unlisted(entries: Iterable[Entry], splits: dict[str, Listing]) -> list[str]:
    listed = {entry.image for listing in splits.values() for entry in listing.entries}
    unlisted = [entry.image for entry in entries if entry.image not in listed]
    return (
        [f"Images in no split, left out: {len(unlisted):,} (first: {unlisted[0].name})"] if unlisted else []
    )


def is_documentation(file: Path) -> bool:
    """Whether a file among the labels is by its name a class list, a split's list or a read-me."""
    return file.name.lower().partition(".")[0] in _NOT_LABELS
