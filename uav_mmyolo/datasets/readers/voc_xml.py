"""One PASCAL VOC annotation file."""

from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.text import parse_numbers, read_text

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_DIFFICULT = {"": False, "0": False, "false": False, "unspecified": False, "1": True, "true": True}


class Annotation(NamedTuple):
    """`xyxy` is (N, 4) float64, in the records' coordinates. `size_wh` is None where it is not stated."""

    names: list[str]
    xyxy: np.ndarray
    difficult: list[bool]
    size_wh: tuple[float, float] | None
    database: str


def read_annotation(path: Path) -> Annotation:
    document, lines = _parse(path)
    if document.tag != "annotation":
        raise DataProblems(
            f"{path}: starts with <{document.tag}>, not <annotation>. Export it as PASCAL VOC."
        )
    names, corners, difficult, problems = [], [], [], []
    for element in document.findall("object"):  # Not `iter`: a person's head and hands have boxes too.
        name, box = _text(element, "name"), _numbers(element.find("bndbox"), _CORNERS)
        flag = _DIFFICULT.get(_text(element, "difficult").lower())
        if not name or not box:
            fault = "needs a <name>, and a <bndbox> with a number for each of xmin, ymin, xmax and ymax"
        elif box[2] < box[0] - 1 or box[3] < box[1] - 1:
            fault = "has a minimum above its maximum. Swap them"
        elif flag is None:
            fault = "needs 0 or 1 in <difficult>"
        else:
            names.append(name)
            corners.append(box)
            difficult.append(flag)
            continue
        problems.append(f"{path}:{lines[element]}: this <object> {fault}.")
    if problems:
        raise DataProblems(*problems)
    # VOC counts pixels from 1, and includes both ends.
    xyxy = np.array(corners, np.float64).reshape(-1, 4) - (1, 1, 0, 0)
    size = _numbers(document.find("size"), ("width", "height"))
    size_wh = (size[0], size[1]) if size and min(size) > 0 else None
    return Annotation(names, xyxy, difficult, size_wh, _text(document, "source/database"))


def _parse(path: Path) -> tuple[Element, dict[Element, int]]:
    """The document, and the line of each element. Entities are refused, so nothing expands or is fetched."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    lines: dict[Element, int] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber + skipped_lines

    def refuse_entity(*_: object) -> None:
        line = parser.CurrentLineNumber + skipped_lines
        raise DataProblems(f"{path}:{line}: XML entities are not allowed. Remove the DOCTYPE.")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    text = read_text(path)
    skipped_lines = text.count("\n", 0, len(text) - len(text.lstrip()))
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise DataProblems(
            f"{path}:{error.lineno + skipped_lines}: broken XML ({cause}). Correct it."
        ) from None
    return builder.close(), lines


def _text(parent: Element, tag: str) -> str:
    return parent.findtext(tag, "").strip()


def _numbers(parent: Element | None, tags: tuple[str, ...]) -> list[float]:
    """A number for each tag, or none at all."""
    return [] if parent is None else parse_numbers(parent.findtext(tag) for tag in tags)
