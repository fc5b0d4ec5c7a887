"""One data set, as each trainer wants it. Images are linked, not copied."""

import json
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import ArrayLike

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.records import DataSet, ImageRecord
from uav_mmyolo.geometry.boxes import xyxy_to_xywh

CROWD = 3000


def prepare_data(data: Path, folder: Path) -> None:
    """Write `original`, `yolo`, `crowded` (YOLO, 3,000 objects an image) and COCO files into `folder`."""
    dataset = read_dataset(data, ["train", "val"])
    (folder / "original").symlink_to(dataset.root)
    _write_yolo(dataset, folder / "yolo", crowded=False)
    _write_yolo(dataset, folder / "crowded", crowded=True)
    for name, split in dataset.splits.items():
        images = [
            {
                "id": index,
                "file_name": str(record.path),
                "width": record.size_wh[0],
                "height": record.size_wh[1],
            }
            for index, record in enumerate(split.records)
        ]
        boxes = [
            {"image_id": index, "category_id": label, "bbox": box, "area": box[2] * box[3], "iscrowd": 0}
            for index, record in enumerate(split.records)
            for label, box in zip(*(column.tolist() for column in _objects(record)))
        ]
        coco = {
            "images": images,
            "annotations": [{"id": number, **box} for number, box in enumerate(boxes, start=1)],
            "categories": [{"id": label, "name": name} for label, name in enumerate(dataset.classes)],
        }
        (folder / f"{name}.json").write_text(json.dumps(coco))


def _objects(record: ImageRecord) -> tuple[np.ndarray, np.ndarray]:
    return record.labels[record.objects], xyxy_to_xywh(record.xyxy[record.objects])


def write_yolo_labels(path: Path, labels: np.ndarray, xywh: np.ndarray, size_wh: ArrayLike) -> None:
    shares = np.hstack([xywh[:, :2] + xywh[:, 2:] / 2, xywh[:, 2:]]) / np.tile(size_wh, 2)
    np.savetxt(path, np.column_stack([labels, shares]), "%d %.6f %.6f %.6f %.6f")


def _write_yolo(dataset: DataSet, root: Path, crowded: bool) -> None:
    generator = np.random.default_rng(0)
    for name, split in dataset.splits.items():
        for kind in ("images", "labels"):
            (root / kind / name).mkdir(parents=True)
        for record in split.records:
            labels, xywh = _objects(record)
            if crowded and name == "train":
                labels = generator.integers(len(dataset.classes), size=CROWD)
                sizes = generator.uniform(0.006, 0.025, (CROWD, 2)) * record.size_wh[0]
                xywh = np.hstack([generator.random((CROWD, 2)) * (record.size_wh - sizes), sizes])
            (root / "images" / name / record.path.name).symlink_to(record.path)
            write_yolo_labels(
                root / "labels" / name / f"{record.path.stem}.txt", labels, xywh, record.size_wh
            )
    splits = {name: f"images/{name}" for name in dataset.splits}
    (root / "data.yaml").write_text(
        yaml.safe_dump({"path": str(root), "names": list(dataset.classes), **splits})
    )
