"""What every reader produces, whatever the format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np

from uav_mmyolo.errors import UserError

NO_CLASS = -1


class BoxKind(IntEnum):
    OBJECT = 0  # Trained on and scored.
    CROWD = 1  # Of one class, neither hit nor missed: COCO's crowds, VOC's difficult boxes.
    IGNORED_REGION = 2  # An area whose objects were not labelled: VisDrone's category 0.
    OTHER = 3  # VisDrone's category 11, which shields no detection.
    UNSCORED = 4  # A VisDrone object of category 1-10 whose flag is 0.


@dataclass(frozen=True, eq=False)
class ImageRecord:
    """One image and its labels.

    Attributes:
        image_id: What COCO results call this image. Unique within a split.
        size_wh: Size of the upright image, after EXIF rotation.
        xyxy: (N, 4) float64 corners, in upright pixels.
        labels: (N,) int64 indices into the data set's classes, or NO_CLASS.
        kinds: (N,) uint8 BoxKind values.
        areas: (N,) float64 areas by which COCO tells small from large, where the labels state them.
    """

    path: Path
    image_id: int | str
    size_wh: tuple[int, int]
    xyxy: np.ndarray
    labels: np.ndarray
    kinds: np.ndarray
    areas: np.ndarray | None = None

    @property
    def objects(self) -> np.ndarray:
        """(N,) bool: the boxes that are trained on and scored."""
        return self.kinds == BoxKind.OBJECT.value


@dataclass(frozen=True)
class Split:
    """Images in a fixed order. One that is not `labelled` can be predicted, but not scored."""

    name: str
    records: Sequence[ImageRecord]
    labelled: bool = True


@dataclass(frozen=True)
class DataSet:
    """A data set as read from its folder.

    Attributes:
        category_ids: What result files call each class.
        notes: What the reader did that the user should know, such as dropping boxes.
        unread_splits: Splits that the folder holds, but that were not asked for.
    """

    root: Path
    format: str
    classes: tuple[str, ...]
    category_ids: tuple[int, ...]
    splits: dict[str, Split]
    notes: list[str] = field(default_factory=list)
    unread_splits: tuple[str, ...] = ()

    def split(self, name: str) -> Split:
        if name not in self.splits:
            present = ", ".join([*self.splits, *self.unread_splits])
            raise UserError(f"{self.root} has no {name} split. Its splits are: {present}.")
        return self.splits[name]
