"""What a YOLO data set says of itself, in `data.yaml` or a list of class names."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from uav_mmyolo.datasets.listing import list_files
from uav_mmyolo.datasets.readers.layout import split_in
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.text import parse_numbers, read_lines, read_text

MAX_CLASSES = 10_000
_MAX_YAML_BYTES = 1 << 20
_SPLIT_KEYS = ("train", "val", "valid", "validation", "test")


@dataclass(frozen=True)
class Description:
    """`sources` holds each split's folders or lists as written, which are relative to `base`."""

    path: Path
    names: tuple[str, ...]
    sources: dict[str, list[str]] = field(default_factory=dict)
    base: str = ""
    has_keypoints: bool = False


def find_yaml(root: Path) -> Description | None:
    files = list_files(root, {".yaml", ".yml"})
    files = [file for file in files if file.stem.lower() == "data"] or [
        file for file in files if re.search(r"^\W*(names|nc)\W*:", read_text(file), re.MULTILINE)
    ]
    if len(files) > 1:
        names = " and ".join(file.name for file in files)
        raise DataProblems(f"{root}: both {names} describe a data set. Name the right one data.yaml.")
    return _read_yaml(files[0]) if files else None


def find_class_list(folders: list[Path]) -> Description | None:
    """LabelImg's `classes.txt`, or Darknet's `obj.names`. Copies in several folders must agree."""
    lists = [
        Description(file, _checked(file, [name for _, name in read_lines(file)]))
        for folder in folders
        for file in list_files(folder, {".txt", ".names", ".labels"})
        if file.name.lower() == "classes.txt" or file.suffix.lower() != ".txt"
    ]
    for other in lists:
        if other.names != lists[0].names:
            raise DataProblems(f"{lists[0].path} and {other.path} list different classes. Make them agree.")
    return lists[0] if lists else None


def _read_yaml(path: Path) -> Description:
    try:
        # This loader builds only text, lists and dictionaries, so a class `no` or `007` keeps its name.
        document = yaml.load(read_text(path, _MAX_YAML_BYTES), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", "unreadable")
        raise DataProblems(
            f"{path}:{mark.line + 1 if mark else 1}: broken YAML ({cause}). Correct it."
        ) from None
    if not isinstance(document, dict):
        raise DataProblems(f"{path}: needs `names:` with a list of the classes.")
    sources = {
        str(split_in(key)): _strings(path, key, document[key])
        for key in _SPLIT_KEYS
        if document.get(key) not in (None, "", "null", "~")
    }
    base = _strings(path, "path", document.get("path") or "")[0]
    return Description(path, _class_names(path, document), sources, base, "kpt_shape" in document)


def _class_names(path: Path, document: dict[str, Any]) -> tuple[str, ...]:
    names, count = document.get("names"), _strings(path, "nc", document.get("nc") or "")[0]
    if names is None and re.fullmatch("[0-9]{1,4}", count):
        return numbered_classes(int(count))
    if isinstance(names, dict):
        if set(names) != set(map(str, range(len(names)))):
            raise DataProblems(f"{path}: `names` must number its classes from 0, without gaps.")
        names = [names[str(label)] for label in range(len(names))]
    if not isinstance(names, list):
        raise DataProblems(f"{path}: needs `names:` with a list of the classes.")
    if count and parse_numbers([count]) != [len(names)]:
        raise DataProblems(f"{path}: `nc` is {count}, but `names` has {len(names)} classes. Correct one.")
    return _checked(path, _strings(path, "names", names))


def numbered_classes(count: int) -> tuple[str, ...]:
    return tuple(f"class{label}" for label in range(count))


def _strings(path: Path, key: str, value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise DataProblems(f"{path}: `{key}` must be text, or a plain list of it.")
    return [item.strip() for item in values]


def _checked(path: Path, names: list[str]) -> tuple[str, ...]:
    if not 1 <= len(names) <= MAX_CLASSES or not all(names):
        raise DataProblems(f"{path}: must name 1 to {MAX_CLASSES:,} classes, none of them blank.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataProblems(
            f"{path}: names {', '.join(map(repr, repeated))} twice. Give each class its own name."
        )
    return tuple(names)
