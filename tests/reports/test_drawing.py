from pathlib import Path

import numpy as np
import pytest

from uav_mmyolo.datasets.records import NO_CLASS, BoxKind, ImageRecord
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.drawing import GREY, class_colour, draw_detections, draw_ground_truth


def test_hundreds_of_tiny_objects_stay_visible():
    image = np.full((540, 960, 3), 7, np.uint8)
    corners = np.array([(x, y) for x in range(200, 900, 14) for y in range(100, 300, 14)])
    found = Detections(np.hstack([corners, corners + 10]), np.full(len(corners), 0.5), corners[:, 0] % 3)
    picture = draw_detections(image, found, ["car", "van", "bus"])
    assert (image == 7).all()
    for (x, y), label in zip(corners, found.labels):
        assert tuple(picture[y, x + 5]) == class_colour(label)
        assert (picture[y + 1 : y + 10, x + 1 : x + 10] == 7).all()


def test_nothing_found_leaves_the_picture_as_it_is():
    assert not draw_detections(np.zeros((20, 20, 3), np.uint8), Detections.empty(), ["car"]).any()


@pytest.mark.parametrize("name", ["行人", "vélo", "", "a\0b\n" * 99, "\udcff"])
def test_any_name_and_any_box_can_be_drawn(name):
    xyxy = np.array([[300, 200, 380, 280], [np.nan, 0, 5, 5], [-1e20, -5, 1e20, 1e20]])
    found = Detections(xyxy, np.ones(3), np.array([40, 0, 0]))
    picture = draw_detections(np.zeros((300, 400, 3), np.uint8), found, [name] * 41)
    assert tuple(picture[240, 380]) == class_colour(40)


def test_ground_truth_follows_the_picture_s_size_and_greys_what_is_not_scored():
    xyxy = np.array([[400.0, 400, 500, 500], [600, 400, 700, 500]])
    kinds = np.array([BoxKind.OBJECT, BoxKind.IGNORED_REGION])
    record = ImageRecord(Path("a.jpg"), "a", (800, 600), xyxy, np.array([0, NO_CLASS]), kinds)
    picture = draw_ground_truth(np.zeros((300, 400, 3), np.uint8), record, ["car"])
    assert (tuple(picture[240, 200]), tuple(picture[240, 300])) == (class_colour(0), GREY)
