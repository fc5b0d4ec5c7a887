from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_mmyolo.datasets.dataset import TrainingBoxes
from uav_mmyolo.datasets.records import ImageRecord
from uav_mmyolo.datasets.transforms.crops import ObjectCrop


def record_of(boxes, labels=None, size_wh=(1280, 720)):
    xyxy = np.array(boxes, float).reshape(-1, 4)
    labels = np.array(labels or [0] * len(xyxy), np.int64)
    return ImageRecord(Path("a.jpg"), 0, size_wh, xyxy, labels, np.zeros(len(xyxy), np.uint8))


def crops_of(records, seeds, **settings):
    """Crops of frames that are black, but for white objects."""

    def read(index, long_side):
        frame = np.zeros((*records[index].size_wh[::-1], 3), np.uint8)
        for x1, y1, x2, y2 in records[index].xyxy.astype(int):
            frame[y1:y2, x1:x2] = 255
        return frame

    def boxes(index):
        return TrainingBoxes(records[index].xyxy, records[index].labels, ~records[index].objects)

    dataset = SimpleNamespace(records=records, boxes=boxes, frames=SimpleNamespace(read=read))
    crop = ObjectCrop(max(records[0].size_wh), **settings)
    crop.adapt_to(records)
    for seed in seeds:
        np.random.seed(seed)
        yield crop({"dataset": dataset, "sample_idx": 0})


@given(st.integers(0, 2**32 - 1), st.integers(0, 1260), st.integers(0, 690))
def test_a_crop_shows_its_object_whole_and_no_padding(seed, x, y):
    (sample,) = crops_of([record_of([x, y, x + 20, y + 30])], [seed], on_object=1)
    rows, columns = np.nonzero(sample["img"][..., 0] > 127)
    painted = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    np.testing.assert_allclose(sample["gt_bboxes"], [painted], atol=1)
    width, height = sample["gt_bboxes"][0, 2:] - sample["gt_bboxes"][0, :2]
    assert height / width == pytest.approx(1.5, rel=1e-3)
    assert (sample["img"] == 114).mean() < 0.003


def test_an_object_that_is_mostly_outside_is_ignored():
    record = record_of([[x, y, x + 40, y + 40] for x in range(0, 600, 50) for y in range(0, 600, 50)])
    samples = list(crops_of([record], range(20), zoom=(1, 1), on_object=1))
    xyxy, ignored = (np.concatenate([s[key] for s in samples]) for key in ("gt_bboxes", "gt_ignore_flags"))
    assert ignored.any()
    assert ignored.tolist() == ((xyxy[:, 2:] - xyxy[:, :2]).prod(1) < 0.4 * 1600).tolist()


@pytest.mark.parametrize(("balance", "share"), [(0, 1 / 10), (0.5, 1 / 4), (1, 1 / 2)])
def test_balance_raises_the_odds_of_a_rare_class(balance, share):
    records = [record_of([[9, 9, 20, 20]], [int(index == 4)], (64, 64)) for index in range(10)]
    labels = [s["gt_bboxes_labels"][0] for s in crops_of(records, range(1000), on_object=1, balance=balance)]
    assert np.mean(labels) == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize(("side", "expected"), [(10, (192, 25)), (400, (320, 9)), (1400, (1056, 1))])
def test_crops_grow_with_the_objects_and_an_epoch_covers_the_frames(side, expected):
    record = record_of([0, 0, side, side], size_wh=(2560, 1440))
    assert ObjectCrop(1280, min_size=192).adapt_to([record]) == expected


def test_a_rare_large_class_fits_too():
    record = record_of([[0, 0, 9, 9]] * 30 + [[0, 0, 400, 400]], [0] * 30 + [1])
    assert ObjectCrop(1280).adapt_to([record])[0] == 608


def test_an_image_without_objects_is_seen_in_half_of_its_turns():
    records = [record_of([], size_wh=(64, 64)), record_of([9, 9, 20, 20], size_wh=(64, 64))]
    counts = [len(sample["gt_bboxes"]) for sample in crops_of(records, range(500), on_object=1)]
    assert np.mean(counts) == pytest.approx(0.5, abs=0.06)


def test_frames_without_objects_give_background():
    (sample,) = crops_of([record_of([])], [0])
    assert (sample["img"].max(), len(sample["gt_bboxes"])) == (0, 0)
