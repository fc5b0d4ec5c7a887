"""One COCO JSON file."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from uav_mmyolo.datasets.readers.layout import Boxes
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.text import MAX_INDEX_BYTES, parse_numbers, read_text
from uav_mmyolo.datasets.records import BoxKind
from uav_mmyolo.geometry.boxes import xywh_to_xyxy

_CROWD_FLAGS = {"0": False, "False": False, "None": False, "1": True, "True": True}


@dataclass(frozen=True)
class CocoImage:
    """`rows` holds [x, y, width, height, area, category id, is crowd] for each annotation."""

    id: int | str
    file_name: str
    size_wh: tuple[float, float] | None
    rows: list[list[float]]

    def boxes(self, labels: dict[int, int]) -> Boxes:
        """`labels` gives the label of each category id."""
        table = np.array(self.rows, np.float64).reshape(-1, 7)
        kinds = np.where(table[:, 6], BoxKind.CROWD.value, BoxKind.OBJECT.value).astype(np.uint8)
        classes = np.array([labels[int(row[5])] for row in self.rows], np.int64)
        return Boxes(xywh_to_xyxy(table[:, :4]), classes, kinds, self.size_wh, areas=table[:, 4].copy())


class CocoFile:
    """Raises DataProblems if the file is unusable as a whole. Faults of single items go in `problems`.

    Attributes:
        names: Each category's name, by rising id.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems: list[str] = []
        self._document = _load(path)
        categories = self._items("categories")
        self.names = dict(sorted(self._read_categories(categories).items()))
        self.images = self._read_images()
        self.labelled = bool(self._items("annotations"))
        used = self._read_annotations()
        self._drop_placeholder(categories, used)
        self.problems += [
            f"{path}: {count} categories are named {name!r}. Merge or rename them."
            for name, count in Counter(self.names.values()).items()
            if count > 1
        ]
        del self._document

    def _items(self, key: str) -> list[dict[str, Any]]:
        items = self._document.get(key) or []
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise DataProblems(f'{self.path}: "{key}" must be a list of objects. Export it as COCO JSON.')
        return items

    def _report(self, key: str, index: int, item: dict[str, Any], fault: str) -> None:
        identity = f" (id {item['id']!r})" if "id" in item else ""
        self.problems.append(f"{self.path}: {key}[{index}]{identity} {fault}.")

    def _read_categories(self, categories: list[dict[str, Any]]) -> dict[int, str]:
        names: dict[int, str] = {}
        for index, category in enumerate(categories):
            number, written = _identifier(category.get("id")), category.get("name")
            name = str(written).strip() if isinstance(written, str | int) else ""
            if not isinstance(number, int) or number in names or not name:
                self._report("categories", index, category, "needs a name, and a whole-number id of its own")
            else:
                names[number] = name
        return names

    def _read_images(self) -> dict[int | str | None, CocoImage]:
        images: dict[int | str | None, CocoImage] = {}
        for index, image in enumerate(self._items("images")):
            key, file_name = _identifier(image.get("id")), image.get("file_name")
            if key is None or key in images or not isinstance(file_name, str) or "\0" in file_name:
                self._report("images", index, image, "needs a file_name, and an id of its own")
                continue
            size = _numbers([image.get("width"), image.get("height")])
            size_wh = (size[0], size[1]) if size and min(size) > 0 else None
            images[key] = CocoImage(
                image["id"] if isinstance(image["id"], str) else key, file_name, size_wh, []
            )
        return images

    def _read_annotations(self) -> set[int]:
        """Hand each annotation to its image, and return the category ids in use."""
        used = set()
        for index, item in enumerate(self._items("annotations")):
            image = self.images.get(_identifier(item.get("image_id")))
            category, box = _identifier(item.get("category_id")), _numbers(item.get("bbox"))
            crowd = _CROWD_FLAGS.get(str(item.get("iscrowd")))
            if image is None:
                fault = f"has image_id {item.get('image_id')!r}, which no image has. Add it, or remove this"
            elif not isinstance(category, int) or category not in self.names:
                fault = f"has category_id {item.get('category_id')!r}, which no category has. Correct it"
            elif len(box) != 4 or min(box[2:]) < 0:
                fault = "needs a bbox of [x, y, width, height], with no negative size"
            elif crowd is None:
                fault = "needs 0 or 1 for iscrowd"
            else:
                stated_area = _numbers([item.get("area")])
                area = stated_area[0] if stated_area and stated_area[0] > 0 else box[2] * box[3]
                image.rows.append([*box, area, category, crowd])
                used.add(category)
                continue
            self._report("annotations", index, item, fault)
        return used

    def _drop_placeholder(self, categories: list[dict[str, Any]], used: set[int]) -> None:
        """Roboflow lists the project itself as category 0, the parent of the real ones."""
        parents = [item.get("supercategory") for item in categories if _identifier(item.get("id")) != 0]
        if 0 in self.names and 0 not in used and parents and all(name == self.names[0] for name in parents):
            own = next(item for item in categories if _identifier(item.get("id")) == 0)
            if own.get("supercategory") == "none":
                del self.names[0]


def _load(path: Path) -> dict[str, Any]:
    def without_masks(item: dict[str, Any]) -> dict[str, Any]:
        item.pop("segmentation", None)  # Most of a large file's memory.
        return item

    try:
        document = json.loads(read_text(path, MAX_INDEX_BYTES), object_hook=without_masks)
    except json.JSONDecodeError as error:
        raise DataProblems(
            f"{path}:{error.lineno}: broken JSON at column {error.colno} ({error.msg}). Correct it."
        ) from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict) or "images" not in document:
        raise DataProblems(
            f'{path}: has no "images" list. Export it as COCO JSON, or move it out of the folder.'
        )
    return document


def _identifier(value: Any) -> int | str | None:
    """One form for 7, 7.0 and "7", which tools mix within a file."""
    if isinstance(value, str):
        return int(value) if re.fullmatch("0|[1-9][0-9]{0,17}", value) else value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int) else None


def _numbers(values: Any) -> list[float]:
    return parse_numbers(values) if isinstance(values, list) else []
