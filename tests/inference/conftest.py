import cv2
import numpy as np
import pytest

from uav_mmyolo.inference.card import ModelCard, Thresholds
from uav_mmyolo.inference.runtimes.base import DenseRuntime


class PatchFinder(DenseRuntime):
    """A perfect detector of red and of green rectangles, so that tests know the right boxes."""

    name = "patches"
    card = ModelCard(("red", "=green"), 320, Thresholds(0.001, 0.7, 1000, True), source_long_side=640)

    def run(self, rgb, alone):
        outputs = []
        for image in rgb.astype(int):
            xyxy, scores = [np.zeros((0, 4))], [np.zeros((0, 2))]
            for label in range(2):
                mask = (image[..., label] - image[..., 2] > 127).astype(np.uint8)
                xywh = cv2.connectedComponentsWithStats(mask, connectivity=4)[2][1:, :4]
                xyxy.append(np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]))
                scores.append(np.tile(0.9 * np.eye(2)[label], (len(xywh), 1)))
            outputs.append((np.vstack(xyxy).astype(np.float32), np.vstack(scores).astype(np.float32)))
        return list(zip(*outputs))


@pytest.fixture(scope="session")
def patch_finder():
    return PatchFinder()


@pytest.fixture(scope="session")
def paint():
    def paint(size_wh, red=(), green=()):
        image = np.zeros((size_wh[1], size_wh[0], 3), np.uint8)
        for channel, boxes in ((2, red), (1, green)):
            for x1, y1, x2, y2 in boxes:
                image[y1:y2, x1:x2, channel] = 255
        return image

    return paint


@pytest.fixture(scope="session")
def make_checkpoint(tmp_path_factory):
    """Save a narrow model whose norms, offsets and confidences are as uneven as a trained one's."""
    import torch

    from uav_mmyolo.engine.configs import load_config
    from uav_mmyolo.models import checkpoints

    def make(name, **options):
        torch.manual_seed(0)
        config = load_config(name, {"imgsz": 128, "classes": ("car", "boat"), **options})
        model = checkpoints.build_detector(config)
        with torch.no_grad():
            for key, parameter in model.named_parameters():
                if "offsets" in key:
                    parameter.normal_(std=0.02 if parameter.ndim > 1 else 1.5)
                elif "cls_preds" in key and key.endswith("bias") and ".bn." not in key:
                    parameter.fill_(-1.5)
            for layer in model.modules():
                if isinstance(layer, torch.nn.BatchNorm2d):
                    layer.momentum = 1.0
                    layer.weight.uniform_(0.2, 0.6)
            model.train()(torch.rand(4, 3, 128, 128))
        path = tmp_path_factory.mktemp("model") / "best.pth"
        checkpoints.save_checkpoint(checkpoints.make_checkpoint(config, model.state_dict()), path)
        return path

    return make


@pytest.fixture(scope="session")
def checkpoint(make_checkpoint):
    return make_checkpoint("yolov8n_visdrone", widen_factor=0.125)


@pytest.fixture(scope="session")
def self_labelled(checkpoint, tmp_path_factory):
    """Three images labelled with some of `checkpoint`'s boxes, with the classes in the other order."""
    from uav_mmyolo import Detector

    root, detector = tmp_path_factory.mktemp("data"), Detector(checkpoint, 0.01, float32=True)
    (root / "data.yaml").write_text("names: [boat, car]\nval: images/val\n")
    for folder in ("images", "labels"):
        (root / folder / "val").mkdir(parents=True)
    for index, (width, height) in enumerate([(256, 192), (200, 256), (128, 100)]):
        path = root / "images" / "val" / f"{index}.png"
        noise = np.random.default_rng(index).integers(0, 256, (100, 128, 3), np.uint8)
        cv2.imwrite(str(path), cv2.resize(noise, (width, height), interpolation=cv2.INTER_NEAREST))
        found = detector(path)[:40:2]
        low, high = found.xyxy[:, :2] / (width, height), found.xyxy[:, 2:] / (width, height)
        rows = np.column_stack([1 - found.labels, (low + high) / 2, high - low])
        np.savetxt(root / "labels" / "val" / f"{index}.txt", rows, ["%d"] + 4 * ["%.6f"])
    return root
