import cv2
import numpy as np
import pytest

from uav_mmyolo.datasets.transforms.appearance import ShuffleChannels
from uav_mmyolo.datasets.transforms.viewpoint import TiltCrop


def sample(image, xyxy):
    return {
        "img": image,
        "gt_bboxes": np.array(xyxy, np.float32).reshape(-1, 4),
        "gt_bboxes_labels": np.arange(len(xyxy)),
        "gt_ignore_flags": np.zeros(len(xyxy), bool),
    }


@pytest.mark.parametrize("seed", range(20))
def test_a_box_stays_tight_around_the_pixels_of_an_oval_object(seed):
    np.random.seed(seed)
    (x, y), (a, b) = np.random.randint(90, 134, 2), np.random.randint(8, 40, 2)
    rows, columns = np.mgrid[:224, :224] + 0.5
    oval = ((columns - x) / a) ** 2 + ((rows - y) / b) ** 2 <= 1
    image = np.dstack([255 * oval, 0 * oval, 0 * oval]).astype(np.uint8)
    tilted = TiltCrop(degrees=30, probability=1)(sample(image, [[x - a, y - b, x + a, y + b]]))
    left, top, width, height = cv2.boundingRect((tilted["img"][..., 0] > 127).astype(np.uint8))
    assert tilted["gt_bboxes"][0] == pytest.approx([left, top, left + width, top + height], abs=1.2)


def test_an_object_that_is_turned_out_of_the_crop_is_dropped_with_its_label():
    np.random.seed(4)
    boxes = [[0, 0, 6, 6], [100, 100, 124, 124]]
    tilted = TiltCrop(45, stretch=1, probability=1)(sample(np.zeros((224, 224, 3), np.uint8), boxes))
    assert tilted["gt_bboxes_labels"].tolist() == [1]
    assert tilted["gt_bboxes"][0] == pytest.approx(boxes[1])


def test_a_crop_without_objects_is_tilted_too():
    assert TiltCrop(probability=1)(sample(np.zeros((32, 32, 3), np.uint8), []))["gt_bboxes"].shape == (0, 4)


def test_shuffling_gives_every_order_of_the_channels():
    np.random.seed(0)
    pixel = np.array([[[1, 2, 3]]], np.uint8)
    orders = {tuple(ShuffleChannels(1)({"img": pixel})["img"].ravel()) for _ in range(60)}
    assert len(orders) == 6 and all(sorted(order) == [1, 2, 3] for order in orders)
