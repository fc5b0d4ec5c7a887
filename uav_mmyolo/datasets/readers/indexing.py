"""From a listing to records: the checks and repairs that every format shares."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from uav_mmyolo.datasets.images import MAX_DECODERS, check_image
from uav_mmyolo.datasets.readers.layout import NO_BOXES, Boxes, Entry, Listing
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.records import BoxKind, ImageRecord, Split
from uav_mmyolo.errors import UserError

MAX_BOXES = 100_000  # In one image.
# Normalised coordinates are rounded when written, so they cross the edge by a hair.
_UNNOTICED_OVERHANG = 0.01


class Indexer:
    """Reads splits, and gathers their `problems` and `notes` on the way."""

    def __init__(self, root: Path, decode_images: bool) -> None:
        self.root = root
        self.decode_images = decode_images
        self.problems: list[str] = []
        self.notes: list[str] = []
        self._repairs: Counter[str] = Counter()
        self._first_repaired: dict[str, Path] = {}

    def read_split(self, name: str, listing: Listing) -> Split:
        problems_before = len(self.problems)
        self.problems += listing.problems
        entries = listing.entries
        labelled = any(entry.label_file for entry in entries)
        records = []
        for entry, image_id, size_wh in zip(entries, self._image_ids(entries), self._sizes(name, entries)):
            if labelled and not entry.label_file:
                self._count("Images without a label file, read as background", 1, entry.image)
            try:
                boxes = entry.read_boxes(entry.label_file) if entry.label_file else NO_BOXES
                if size_wh:
                    records.append(self._record(entry, image_id, size_wh, boxes))
            except DataProblems as error:
                self.problems += error.problems
        split = Split(name, records, labelled)
        if len(self.problems) == problems_before:
            self._check_whole(split)
        self.notes += [
            f"{name}: {repair}: {count:,} (first: {self._first_repaired[repair].name})"
            for repair, count in self._repairs.items()
        ]
        self._repairs.clear()
        self._first_repaired.clear()
        return split

    def _image_ids(self, entries: Sequence[Entry]) -> list[int | str]:
        """The format's own ids, else file stems, else (if those repeat) paths below the root."""
        ids = [entry.image.stem if entry.image_id is None else entry.image_id for entry in entries]
        if len(set(ids)) == len(ids):
            return ids
        return [entry.image.as_posix().removeprefix(f"{self.root.as_posix()}/") for entry in entries]

    def _sizes(self, name: str, entries: Sequence[Entry]) -> list[tuple[int, int] | None]:
        """Each image's upright size, or None where it has a problem."""

        def check(entry: Entry) -> tuple[int, int] | UserError:
            try:
                return check_image(entry.image, self.decode_images)
            except UserError as error:
                return error.with_traceback(None)

        # Decoding releases the interpreter's lock. Parsing headers does not, so threads would slow it.
        pool = ThreadPoolExecutor(min(cv2.getNumberOfCPUs(), MAX_DECODERS))
        try:
            checks = pool.map(check, entries) if self.decode_images else map(check, entries)
            results = list(
                tqdm(checks, f"Checking {name} images", len(entries), leave=False, delay=1, disable=None)
            )
        finally:
            pool.shutdown(cancel_futures=True)
        self.problems += [str(result) for result in results if isinstance(result, UserError)]
        return [None if isinstance(result, UserError) else result for result in results]

    def _record(
        self, entry: Entry, image_id: int | str, size_wh: tuple[int, int], boxes: Boxes
    ) -> ImageRecord:
        """Clip boxes to the image, and drop those left with no area."""
        if len(boxes.xyxy) > MAX_BOXES:
            raise DataProblems(
                f"{entry.label_file}: {entry.image.name} has {len(boxes.xyxy):,} boxes, over the limit of "
                f"{MAX_BOXES:,}. Cut the image into tiles."
            )
        if boxes.size_wh and boxes.size_wh != size_wh and len(boxes.xyxy):
            raise DataProblems(_size_mismatch(entry, boxes.size_wh, size_wh))
        corner = np.array(size_wh * 2, np.float64)
        given = boxes.xyxy * corner if boxes.normalised else boxes.xyxy
        xyxy = np.minimum(np.maximum(given, 0.0), corner)
        kept = (xyxy[:, 2] > xyxy[:, 0]) & (xyxy[:, 3] > xyxy[:, 1])
        if kept.all() and (xyxy == given).all():
            return ImageRecord(entry.image, image_id, size_wh, xyxy, boxes.labels, boxes.kinds, boxes.areas)
        # VisDrone's toolkit paints ignored regions by its own rules, so they stay as written.
        regions = boxes.kinds == BoxKind.IGNORED_REGION.value
        xyxy[regions], kept[regions] = given[regions], True
        flat = (given[:, 2:] <= given[:, :2]).any(axis=1)
        clipped = (np.abs(xyxy - given) > _UNNOTICED_OVERHANG).any(axis=1)
        self._count("Zero-size boxes dropped", (~kept & flat).sum(), entry.image)
        self._count("Boxes outside their image dropped", (~kept & ~flat).sum(), entry.image)
        self._count("Boxes clipped to their image", (kept & clipped).sum(), entry.image)
        areas = None if boxes.areas is None else boxes.areas[kept]
        return ImageRecord(
            entry.image, image_id, size_wh, xyxy[kept], boxes.labels[kept], boxes.kinds[kept], areas
        )

    def _count(self, repair: str, count: int, image: Path) -> None:
        if count:
            self._repairs[repair] += int(count)
            self._first_repaired.setdefault(repair, image)

    def _check_whole(self, split: Split) -> None:
        """Refuse a split that would silently train or score on nothing."""
        where = f"{self.root}: the {split.name} split"
        with_boxes = [record for record in split.records if len(record.xyxy)]
        if not split.labelled and split.name in ("train", "val"):
            self.problems.append(
                f"{where} has no labels for its images in {split.records[0].path.parent}. Add them; "
                "only test and challenge splits may be unlabelled."
            )
        elif split.name == "train" and not any(record.objects.any() for record in with_boxes):
            self.problems.append(
                f"{where} has no object inside any image. Check that its labels are complete."
            )
        elif with_boxes and all(record.xyxy.max() <= 2 for record in with_boxes):
            self.problems.append(
                f"{where} has all its boxes in the images' first two pixels. This format takes pixels, "
                "not fractions of the image."
            )


def _size_mismatch(entry: Entry, stated_wh: tuple[float, float], size_wh: tuple[int, int]) -> str:
    remedy = (
        "If the boxes were drawn before EXIF rotation, remove the image's orientation tag; if not, swap "
        "the stated width and height."
        if stated_wh[::-1] == size_wh
        else "Use the image that was labelled, or scale the labels to this one."
    )
    return (
        f"{entry.label_file}: states {stated_wh[0]:g}x{stated_wh[1]:g} for {entry.image.name}, which is "
        f"{size_wh[0]}x{size_wh[1]}. {remedy}"
    )
