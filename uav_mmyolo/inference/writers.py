"""Writing detections as they are found. Each writer creates its files, and never replaces one."""

import csv
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from uav_mmyolo.files import spreadsheet_text
from uav_mmyolo.geometry.boxes import xyxy_to_xywh
from uav_mmyolo.inference.prediction import Prediction
from uav_mmyolo.inference.sources import DETECTIONS_FILE, Source
from uav_mmyolo.reports.tables import one_line

Write = Callable[[Source, Prediction], None]


@contextmanager
def jsonl_writer(path: Path, classes: Sequence[str]) -> Iterator[Write]:
    with path.open("x", encoding="utf-8") as file:
        yield lambda _, found: print(json.dumps(found.to_dict()), file=file, flush=True)


@contextmanager
def csv_writer(path: Path, classes: Sequence[str]) -> Iterator[Write]:
    """A row for each box."""
    # Excel reads UTF-8 only after the mark.
    with path.open("x", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(["source", "frame", "x1", "y1", "x2", "y2", "score", "label", "name"])

        def write(source: Source, found: Prediction) -> None:
            place = spreadsheet_text(str(source.path)), found.frame
            for box in found.to_dict()["detections"]:
                table.writerow(
                    [*place, *box["xyxy"], box["score"], box["label"], spreadsheet_text(box["name"])]
                )

        yield write


@contextmanager
def yolo_writer(folder: Path, classes: Sequence[str]) -> Iterator[Write]:
    """A label file for each image, and a folder of them for each video."""
    folder.mkdir()
    folder.with_name("classes.txt").write_text("".join(f"{one_line(name)}\n" for name in classes), "utf-8")

    def write(source: Source, found: Prediction) -> None:
        name = source.name if found.frame is None else f"{source.name}{source.path.suffix}/{found.frame:06}"
        xywh = xyxy_to_xywh(found.xyxy) / np.tile(found.size_wh, 2)
        xywh[:, :2] += xywh[:, 2:] / 2
        path = folder / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            for label, (x, y, width, height) in zip(found.labels.tolist(), xywh.tolist()):
                file.write(f"{label} {x:.6f} {y:.6f} {width:.6f} {height:.6f}\n")

    yield write


@contextmanager
def coco_writer(path: Path, classes: Sequence[str]) -> Iterator[Write]:
    """A whole COCO file, whose annotations have scores. It is closed properly even after an interruption."""
    image_id = box_id = 0
    with path.open("x", encoding="utf-8") as file, tempfile.TemporaryFile("w+", dir=path.parent) as images:

        def write(source: Source, found: Prediction) -> None:
            nonlocal image_id, box_id
            image_id += 1
            image = {"id": image_id, "file_name": found.source, "frame": found.frame}
            image |= {"width": found.size_wh[0], "height": found.size_wh[1]}
            images.write(_entry(image, image_id))
            for xywh, box in zip(xyxy_to_xywh(found.xyxy).round(2).tolist(), found.to_dict()["detections"]):
                box_id += 1
                ids = {"id": box_id, "image_id": image_id, "category_id": box["label"] + 1}
                facts = {
                    "bbox": xywh,
                    "area": round(xywh[2] * xywh[3], 2),
                    "iscrowd": 0,
                    "score": box["score"],
                }
                file.write(_entry(ids | facts, box_id))

        categories = [{"id": label + 1, "name": name} for label, name in enumerate(classes)]
        file.write(f'{{"info": {{}}, "categories": {json.dumps(categories)},\n"annotations": [')
        try:
            yield write
        finally:
            file.write('],\n"images": [')
            images.seek(0)
            shutil.copyfileobj(images, file)
            file.write("]}\n")


def _entry(value: object, number: int) -> str:
    return f"{',' if number > 1 else ''}\n{json.dumps(value)}"


# Format -> what it creates in the output folder, and its writer.
WRITERS = {
    "jsonl": (DETECTIONS_FILE, jsonl_writer),
    "csv": ("detections.csv", csv_writer),
    "coco": ("detections.coco.json", coco_writer),
    "yolo": ("labels", yolo_writer),
}
