import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_mmyolo import Detector
from uav_mmyolo.errors import UserError
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.inference.tiling import automatic_tile, merge_views, tile_windows

WINDOWS = np.array([[0, 0, 100, 100], [80, 0, 180, 100], [160, 0, 260, 100], [0, 0, 260, 100]])


def view(*rows):
    table = np.array(rows, np.float32).reshape(-1, 6)
    return Detections(table[:, :4], table[:, 4], table[:, 5].astype(int))


@given(st.integers(1, 900), st.integers(1, 900), st.integers(32, 500))
def test_tiles_of_one_size_cover_the_image(width, height, tile):
    windows = tile_windows((width, height), tile)
    covered = np.zeros((height, width), bool)
    for x1, y1, x2, y2 in windows:
        covered[y1:y2, x1:x2] = True
    assert covered.all() and (windows[:, 2:] <= (width, height)).all()
    assert (windows[:, 2:] - windows[:, :2] == (min(tile, width), min(tile, height))).all()


@given(st.integers(0, 700), st.integers(0, 400), st.integers(4, 500), st.integers(4, 380))
def test_an_object_counts_once_wherever_it_lies(patch_finder, paint, left, top, width, height):
    box = [left, top, min(left + width, 1200), top + height]
    found = Detector(patch_finder, tile=320)(paint((1200, 800), [box]))
    np.testing.assert_allclose(found.xyxy, [box], atol=4)


@pytest.mark.parametrize("tile", [160, 320, 640])
def test_tiles_find_what_the_whole_image_loses(patch_finder, paint, tile):
    boxes = [[x, y, x + 4, y + 4] for x in range(6, 2560, 50) for y in range(6, 600, 50)]
    image = paint((2560, 640), boxes)
    assert len(Detector(patch_finder, tile=0)(image)) < len(boxes) / 2
    assert sorted(Detector(patch_finder, tile=tile)(image).xyxy.tolist()) == boxes


def test_fragments_are_joined_when_no_view_holds_the_whole():
    views = [
        view([50, 10, 100, 40, 0.8, 0]),
        view([80, 10, 180, 41, 0.7, 0]),
        view([160, 10, 200, 40, 0.9, 0]),
    ]
    merged = merge_views([*views, view()], WINDOWS, multi_label=False)
    assert merged.xyxy.tolist() == [[50, 10, 200, 41]]


def test_overlapping_neighbours_on_a_seam_both_stay():
    pair = [82, 10, 92, 30, 0.9, 0], [85, 10, 95, 30, 0.8, 0]
    assert merge_views([view(*pair), view(*pair), view(), view()], WINDOWS, False).xyxy.tolist() == [
        box[:4] for box in pair
    ]


@pytest.mark.parametrize(("multi_label", "labels"), [(False, [1]), (True, [1, 0])])
def test_tiles_that_disagree_on_the_class_give_one_object(multi_label, labels):
    views = [view([82, 10, 92, 30, 0.6, 0]), view([82, 10, 92, 30, 0.7, 1]), view(), view()]
    assert merge_views(views, WINDOWS, multi_label).labels.tolist() == labels


def test_tiling_is_automatic_only_for_far_larger_photos(patch_finder, paint):
    from dataclasses import replace

    card = replace(patch_finder.card, source_long_side=1400)
    assert [automatic_tile((side, 1000), card) for side in (1400, 2000, 4000)] == [0, 0, 1400]
    assert automatic_tile((4000, 3000), replace(card, source_long_side=4000)) == 0
    assert len(Detector(patch_finder)(paint((4000, 2250), [[2000, 1000, 2004, 1004]]))) == 1


def test_too_many_tiles_are_refused(patch_finder, paint):
    with pytest.raises(UserError, match="larger --tile"):
        Detector(patch_finder, tile=32)(paint((4000, 3000)))
