"""COCO results JSON: one list of {image_id, category_id, bbox, score}."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uav_mmyolo.datasets.readers.text import MAX_INDEX_BYTES, read_text
from uav_mmyolo.datasets.records import DataSet, Split
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.columns import spans
from uav_mmyolo.evaluation.result_rows import (
    BOX_REMEDY,
    SCORE_REMEDY,
    bad_boxes,
    bad_results,
    bad_scores,
    category_remedy,
    result_rows,
)
from uav_mmyolo.files import atomic_write
from uav_mmyolo.geometry.boxes import xywh_to_xyxy
from uav_mmyolo.geometry.detections import Detections

ENTRY = '{"image_id": ..., "category_id": ..., "bbox": [left, top, width, height], "score": ...}'
MALFORMED, UNKNOWN = -2, -1


def write_coco_results(path: Path, dataset: DataSet, split: Split, detections: Sequence[Detections]) -> None:
    with atomic_write(path) as file:
        file.write(b"[")
        separator = "\n"
        for record, found in zip(split.records, detections, strict=True):
            image_id = json.dumps(record.image_id)
            for xywh, score, category in result_rows(found, dataset):
                entry = f'"image_id": {image_id}, "category_id": {category}, "bbox": {xywh}, "score": {score}'
                file.write(f"{separator}{{{entry}}}".encode())
                separator = ",\n"
        file.write(b"\n]\n")


def read_coco_results(path: Path, dataset: DataSet, split: Split) -> list[Detections]:
    """Each image's detections. An image that no entry names has none."""
    entries = _read_entries(path)
    image_of = _image_lookup(split)
    label_of = {str(category): label for label, category in enumerate(dataset.category_ids)}
    table = np.empty((len(entries), 7))
    for row, entry in enumerate(entries):
        try:
            left, top, width, height = entry["bbox"] if isinstance(entry["bbox"], list) else []
            image = image_of.get(_id_text(entry["image_id"]), UNKNOWN)
            label = label_of.get(_id_text(entry["category_id"]), UNKNOWN)
            table[row] = left, top, width, height, entry["score"], label, image
        except (KeyError, TypeError, ValueError, OverflowError):
            table[row] = 0, 0, 0, 0, 0, 0, MALFORMED
    xywh, scores, (labels, images) = table[:, :4], table[:, 4], table[:, 5:].T.astype(np.int64)

    image_remedy = (
        f"The {split.name} split has no such image. Its ids are like {split.records[0].image_id!r}. "
        "Check --data and --split."
    )
    faults = {
        f"Write {ENTRY}.": images == MALFORMED,
        image_remedy: images == UNKNOWN,
        category_remedy(dataset): labels == UNKNOWN,
        BOX_REMEDY: bad_boxes(xywh),
        SCORE_REMEDY: bad_scores(scores),
    }
    if problems := [_describe(path, entries, rows, remedy) for remedy, rows in faults.items() if rows.any()]:
        raise bad_results(problems)
    by_image = np.argsort(images, kind="stable")
    found = Detections(xywh_to_xyxy(xywh), scores, labels)[by_image]
    return [found[span] for span in spans(images[by_image], len(split.records))]


def _read_entries(path: Path) -> list[Any]:
    wanted = f"Give a folder of VisDrone result files, or a JSON list of {ENTRY}."
    try:
        entries = json.loads(read_text(path, MAX_INDEX_BYTES))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: this is not JSON ({error}). {wanted}") from None
    if not isinstance(entries, list):
        raise UserError(f"{path}: this is not a list of results. {wanted}")
    return entries


def _image_lookup(split: Split) -> dict[str, int]:
    """Images by id. Where the data has no numeric ids, also by the names that other tools give them."""
    aliases = []
    for index, record in enumerate(split.records):
        if isinstance(record.image_id, str):
            stem = record.path.stem
            number = stem.lstrip("0") or "0" if stem.isdecimal() else stem
            aliases += [(alias, index) for alias in {record.path.name, stem, number}]
    uses = Counter(alias for alias, _ in aliases)
    lookup = {alias: index for alias, index in aliases if uses[alias] == 1}
    return lookup | {str(record.image_id): index for index, record in enumerate(split.records)}


def _id_text(value: Any) -> str:
    """3, 3.0 and "3" are one id."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _describe(path: Path, entries: list[Any], faulty: np.ndarray, remedy: str) -> str:
    first, others = int(faulty.argmax()), int(faulty.sum()) - 1
    likewise = f" Likewise {others:,} more." if others else ""
    return f"{path}: entry {first + 1}: cannot use {json.dumps(entries[first])[:200]}. {remedy}{likewise}"
