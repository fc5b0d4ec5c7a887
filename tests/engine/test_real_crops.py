"""Each of the three models can learn real objects from scratch, with the papers' optimiser."""

import cv2
import numpy as np
import pytest

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.readers import read_dataset

SIDE = 128


@pytest.fixture(scope="module")
def crops(shared_data, tmp_path_factory):
    """Four busy crops in VisDrone's layout, as both train and val."""
    root = tmp_path_factory.mktemp("crops")
    for record in read_dataset(shared_data / "visdrone-mini", ["val"]).split("val").records[::24]:
        xyxy, labels = record.xyxy[record.objects], record.labels[record.objects]
        corners = (xyxy[:, :2] - 8).clip(0, np.subtract(record.size_wh, SIDE)).astype(int)
        moved = xyxy[None] - np.tile(corners, 2)[:, None]
        inside = ((moved >= 0) & (moved <= SIDE)).all(2) & (xyxy[:, 2:] - xyxy[:, :2] >= 12).all(1)
        best = inside.sum(1).argmax()
        (x, y), boxes = corners[best], moved[best][inside[best]]
        rows = [
            f"{a:.0f},{b:.0f},{c - a:.0f},{d - b:.0f},1,{n + 1},0,0\n"
            for (a, b, c, d), n in zip(boxes, labels[inside[best]])
        ]
        for split in ("train", "val"):
            images, annotations = (
                root / f"VisDrone2019-DET-{split}" / kind for kind in ("images", "annotations")
            )
            images.mkdir(parents=True, exist_ok=True), annotations.mkdir(exist_ok=True)
            cv2.imwrite(
                str(images / f"{record.path.stem}.png"),
                read_image(record.path)[0][y : y + SIDE, x : x + SIDE],
            )
            (annotations / f"{record.path.stem}.txt").write_text("".join(rows))
    return root


@pytest.mark.parametrize("name", ["yolov8n", "darfcb_yolov8n", "improve_yolov8n"])
def test_a_model_fits_a_few_real_crops(cli, crops, name):
    options = ["--data", crops, "--imgsz", SIDE, "--batch-size", 4, "--epochs", 240, "--json"]
    # Without mosaic and zoom, which would take four times as many epochs.
    still = "train_dataloader.dataset.pipeline.0"
    options += [
        "--cfg-options",
        f"{still}.tiles=1",
        f"{still}.zoom=0",
        f"{still}.shift=0",
        "train_cfg.closing_epochs=0",
    ]
    options += ["train_cfg.val_interval=80"]
    done = cli("train", f"{name}_visdrone", *options)
    assert done.json()["scores"]["visdrone"]["AP50"] >= 0.8
