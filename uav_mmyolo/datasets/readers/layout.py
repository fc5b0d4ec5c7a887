"""What a format's reader finds in a folder, before any image is opened."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

SPLIT_NAMES = ("train", "val", "test", "challenge")
_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training", "trainval"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
    **dict.fromkeys(["test", "testing", "testdev"], "test"),
    "challenge": "challenge",
}


class Boxes(NamedTuple):
    """One image's labels as its file gives them. The arrays are ImageRecord's.

    Attributes:
        size_wh: The image size that the labels state, if they do.
        normalised: Whether `xyxy` is in fractions of the image, not pixels.
    """

    xyxy: np.ndarray
    labels: np.ndarray
    kinds: np.ndarray
    size_wh: tuple[float, float] | None = None
    normalised: bool = False
    areas: np.ndarray | None = None


NO_BOXES = Boxes(np.zeros((0, 4)), np.zeros(0, np.int64), np.zeros(0, np.uint8))


class Entry(NamedTuple):
    """An image, and where its labels are. `read_boxes(label_file)` may raise DataProblems."""

    image: Path
    label_file: Path | None
    read_boxes: Callable[[Path], Boxes]
    image_id: int | str | None = None


@dataclass
class Listing:
    """The images of one split. Its problems count only if the split is read."""

    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def has_label_files(self) -> bool:
        """Counting those that match no image, which are problems."""
        return bool(self.problems) or any(entry.label_file for entry in self.entries)

    def extend(self, other: "Listing") -> None:
        self.entries += other.entries
        self.problems += other.problems


@dataclass
class Layout:
    format: str
    classes: tuple[str, ...]
    category_ids: tuple[int, ...]
    splits: dict[str, Listing]
    notes: list[str] = field(default_factory=list)


def split_in(*names: str) -> str | None:
    """The split that the last telling name speaks of, as in `valid` or `instances_train2017`."""
    words = re.findall("[a-z]+", " ".join(names).lower())
    return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), None)


def split_of(folder: Path, root: Path) -> str:
    """The split of a folder at or below `root`: train, unless a name on the way says otherwise."""
    # The root's name is the user's own. `VisDrone2019-DET-val` names a split; `test_flights` does not.
    ending = re.findall("[a-z]+", root.name.lower().removesuffix("-dev"))[-1:]
    return split_in(*ending, *folder.relative_to(root).parts) or "train"
