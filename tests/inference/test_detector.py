import time

import cv2
import numpy as np
import pytest
from PIL import Image

from uav_mmyolo import Detector
from uav_mmyolo.errors import UserError

RED, GREEN = [40, 20, 100, 60], [500, 300, 540, 380]


@pytest.fixture
def scene(paint):
    return paint((640, 400), [RED], [GREEN])


def test_boxes_are_in_the_pixels_of_the_original(patch_finder, scene):
    found = Detector(patch_finder)(scene)
    assert found.xyxy.tolist() == [RED, GREEN]
    assert (found.names, found.size_wh, found.source) == (["red", "=green"], (640, 400), None)


def test_paths_arrays_and_batches_agree(patch_finder, scene, tmp_path):
    cv2.imwrite(str(path := tmp_path / "a.png"), scene)
    detector = Detector(patch_finder)
    deep, with_alpha = scene.astype(np.uint16) * 257, cv2.cvtColor(scene, cv2.COLOR_BGR2BGRA)
    results = [detector(str(path)), *detector([path, deep, with_alpha]), *detector(np.stack([scene] * 2))]
    results += detector.stream(tmp_path)
    assert [found.xyxy.tolist() for found in results] == [[RED, GREEN]] * 7
    assert detector(scene.astype(np.uint16) * 16).xyxy.tolist() == [RED, GREEN]  # A 12-bit sensor's.


def test_copies_of_a_photo_give_the_same_boxes(checkpoint, tmp_path):
    grey = np.random.default_rng(0).integers(0, 256, (150, 250), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(grey).convert("RGB").save(tmp_path / "plain.png")
    Image.fromarray(grey).save(tmp_path / "grey.png")
    Image.fromarray(grey).convert("RGBA").save(tmp_path / "alpha.png")
    Image.fromarray(np.rot90(grey)).save(tmp_path / "turned.png", exif=exif)
    cv2.imwrite(str(tmp_path / "deep.tif"), grey.astype(np.uint16) * 257)
    first, *others = Detector(checkpoint, 0.1).stream(tmp_path)
    assert len(first) > 10 and len(others) == 4
    for other in others:
        np.testing.assert_array_equal(other.xyxy, first.xyxy)


def test_a_stream_may_refill_one_array(patch_finder, paint):
    def camera():
        buffer = paint((320, 320))
        for left in range(0, 200, 10):
            buffer[:] = paint((320, 320), [[left, 0, left + 8, 8]])
            yield buffer

    assert [found.xyxy[0, 0] for found in Detector(patch_finder).stream(camera())] == list(range(0, 200, 10))


def test_a_stream_reads_only_a_little_ahead(patch_finder, scene):
    remaining = iter(range(1000))
    next(Detector(patch_finder).stream(scene for _ in remaining))
    assert next(remaining) < 25


def test_no_cap_drops_objects_in_a_crowd(patch_finder, paint):
    boxes = [[x, y, x + 3, y + 3] for x in range(0, 320, 5) for y in range(0, 320, 5)]
    assert len(Detector(patch_finder)(paint((320, 320), boxes))) == 4096


def test_converts_to_supervision(patch_finder, scene):
    pytest.importorskip("supervision")
    converted = Detector(patch_finder)(scene).to_supervision()
    assert converted.xyxy.tolist() == [RED, GREEN]
    assert (converted.class_id.tolist(), converted["class_name"].tolist()) == ([0, 1], ["red", "=green"])
    assert len(Detector(patch_finder)(scene * 0).to_supervision()) == 0


@pytest.mark.parametrize(
    "image", [np.zeros((8, 8, 3)), np.zeros((3, 8, 8), np.uint8), None, "clip.mp4", "no.jpg"]
)
def test_refuses_what_is_no_image(patch_finder, image):
    with pytest.raises(UserError, match=r"Give|stream|Restore"):
        Detector(patch_finder)(image)


@pytest.mark.parametrize("option", [{"conf": 25}, {"iou": -1}, {"tile": 2}, {"imgsz": 10**6}])
def test_refuses_impossible_options(patch_finder, option):
    with pytest.raises(UserError, match=next(iter(option))):
        Detector(patch_finder, **option)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("yolov8n_visdrone", {"widen_factor": 0.125}),
        ("yolov5n_visdrone", {"model.test_cfg.score_thr": 0.0001}),
    ],
)
def test_gives_the_boxes_of_validation(make_checkpoint, name, options):
    import torch
    from mmdet.datasets.transforms import PackDetInputs

    from uav_mmyolo.datasets.transforms.fitting import FitAndPad
    from uav_mmyolo.models.checkpoints import load_detector

    path = make_checkpoint(name, **options)
    image = np.random.default_rng(0).integers(0, 256, (110, 200, 3), np.uint8)
    sample = PackDetInputs()(FitAndPad(128)({"img": image, "ori_shape": image.shape[:2]}))
    with torch.no_grad():
        batch = {key: [value] for key, value in sample.items()}
        expected = load_detector(path)[0].val_step(batch)[0].pred_instances[:20]
    detector = Detector(path, float32=True)
    detector.thresholds = detector.card.scoring
    found = detector(image)
    visible = (expected.bboxes[:, 2:] > expected.bboxes[:, :2]).all(1)
    distances = np.abs(expected.bboxes[visible].numpy()[:, None] - found.xyxy[:30]).max(2)
    assert len(distances) > 5 and distances.min(1).max() < 0.05


def test_workers_leave_the_threads_of_other_code_alone(checkpoint, scene):
    from concurrent.futures import ThreadPoolExecutor

    import torch

    def cores():
        with ThreadPoolExecutor(1) as pool:
            return torch.get_num_threads(), pool.submit(torch.get_num_threads).result()

    before = cores()
    Detector(checkpoint)([scene] * 4)
    assert cores() == before


def test_the_first_run_of_a_network_has_no_company(patch_finder, scene):
    events = []

    class Slow(type(patch_finder)):
        def run(self, rgb, alone):
            events.append("start")
            time.sleep(0.02)
            events.append("end")
            return super().run(rgb, alone)

    Detector(Slow())([scene] * 4)
    assert events[:2] == ["start", "end"] and len(events) == 8
