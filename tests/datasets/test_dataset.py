"""The training loader: transforms, batches and the frame cache."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mmengine.registry import init_default_scope
from mmyolo.datasets.transforms import YOLOv5HSVRandomAug

import uav_mmyolo.registry  # noqa: F401
from uav_mmyolo.datasets.batching import SeededBatches, collate_training_batch
from uav_mmyolo.datasets.dataset import DetectionDataset, Ticket
from uav_mmyolo.datasets.frame_cache import FrameCache
from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.synthetic import CLASSES
from uav_mmyolo.datasets.transforms.appearance import JitterHSV, RareEffects
from uav_mmyolo.errors import UserError


@pytest.fixture(scope="module")
def painted(tmp_path_factory):
    """VisDrone frames that are black, but for a red car and a green ignored region."""
    root = tmp_path_factory.mktemp("painted")
    for split in ("train", "val"):
        folder = root / f"VisDrone2019-DET-{split}"
        for kind in ("images", "annotations"):
            (folder / kind).mkdir(parents=True)
        image = np.zeros((150, 260, 3), np.uint8)
        image[30:90, 40:110, 2] = image[60:140, 150:240, 1] = 255
        cv2.imwrite(str(folder / "images" / f"{split}.png"), image)
        (folder / "annotations" / f"{split}.txt").write_text("40,30,70,60,1,4,0,0\n150,60,90,80,0,0,0,0\n")
    return read_dataset(root)


def dataset_of(source, pipeline, **settings):
    init_default_scope("mmyolo")
    return DetectionDataset(str(source.root), source.classes, "train", pipeline, source=source, **settings)


@given(st.integers(0, 2**32 - 1), st.sampled_from([1, 4]))
def test_boxes_and_ignored_regions_follow_their_pixels(painted, seed, tiles):
    pipeline = [{"type": "ScaledMosaic", "imgsz": 128, "tiles": tiles}, {"type": "FlipHorizontally"}]
    batch = collate_training_batch(
        [dataset_of(painted, pipeline, ignore_regions=True)[Ticket(0, seed, False)]]
    )
    rgb = batch["inputs"][0].numpy()
    centres = np.arange(128) + 0.5

    def covered(rows, margin):
        mask = np.zeros((128, 128), bool)
        for x1, y1, x2, y2 in rows[:, 2:].tolist():
            columns = (centres > x1 - margin) & (centres < x2 + margin)
            mask |= np.outer((centres > y1 - margin) & (centres < y2 + margin), columns)
        return mask

    cars, regions = batch["data_samples"]["bboxes_labels"], batch["data_samples"]["ignored"]
    assert set(cars[:, 1].tolist()) <= {3}
    assert (rgb[covered(cars, -1), 0] > 200).all()
    assert (rgb[covered(regions, -1), 1] > 200).all()
    assert (rgb[~covered(regions, 1), 1] < 200).all()


def test_ignored_regions_are_background_unless_asked_for(painted):
    sample = dataset_of(painted, [{"type": "ScaledMosaic", "imgsz": 128, "tiles": 1}])[Ticket(0, 0, False)]
    assert (sample["gt_bboxes_labels"].tolist(), sample["gt_ignore_flags"].tolist()) == ([3], [False])


@pytest.mark.parametrize("mosaic", [True, False])
def test_samples_are_distributed_as_mmyolos(painted, mosaic):
    def statistics(step):
        dataset, rows = dataset_of(painted, [{**step, "imgsz": 128}]), []
        for seed in range(500):
            batch = collate_training_batch([dataset[Ticket(0, seed, False)]])
            boxes, rgb = batch["data_samples"]["bboxes_labels"][:, 2:], batch["inputs"][0].numpy()
            padding = (np.ptp(rgb, axis=2) < 5) & (rgb[..., 0] > 50)
            rows.append([len(boxes), (boxes[:, 2:] - boxes[:, :2]).sum(), boxes[:, 1].sum(), padding.mean()])
        return np.mean(rows, 0), np.std(rows, 0) / np.sqrt(len(rows))

    ours, error = statistics({"type": "ScaledMosaic", "tiles": 4 if mosaic else 1})
    theirs, their_error = statistics({"type": "StockAugmentation", "mosaic": mosaic})
    assert (np.abs(ours - theirs) <= 3 * np.hypot(error, their_error) + 0.01 * theirs).all(), (ours, theirs)


def test_colour_jitter_is_mmyolos():
    image = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
    results = []
    for transform in (JitterHSV(), YOLOv5HSVRandomAug()):
        np.random.seed(3)
        results.append(transform({"img": image.copy()})["img"])
    assert np.array_equal(*results)


def test_all_rare_effects_together_give_a_smooth_grey_image():
    image = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    np.random.seed(0)
    changed = RareEffects(probability=1)({"img": image})["img"].astype(int)
    assert np.ptp(changed, axis=2).max() <= 2
    assert np.abs(np.diff(changed, axis=1)).mean() < np.abs(np.diff(image.astype(int), axis=1)).mean() / 2


def test_labels_follow_the_class_names(drawn_data):
    straight, turned = (
        DetectionDataset(str(drawn_data), names, "train", []) for names in (CLASSES, CLASSES[::-1])
    )
    assert (straight.boxes(0).labels == 2 - turned.boxes(0).labels).all()
    with pytest.raises(UserError, match="'buss'"):
        DetectionDataset(str(drawn_data), ("car", "buss", "person"), "train", [])


def batches_of(count, batch_size, rank=0, ranks=1, first_batch=0):
    sampler = SimpleNamespace(dataset=range(count), seed=5, shuffle=True, rank=rank, world_size=ranks)
    batches = SeededBatches(sampler, batch_size)
    batches.set_position(2, first_batch, False)
    assert len(list(batches)) == len(batches) - first_batch
    return list(batches)


@given(st.integers(1, 70), st.integers(1, 8), st.integers(1, 4))
def test_ranks_share_an_epoch_evenly(count, batch_size, ranks):
    dealt = [
        batch
        for step in zip(*(batches_of(count, batch_size, r, ranks) for r in range(ranks)))
        for batch in step
    ]
    assert {ticket.image for batch in dealt for ticket in batch} == set(range(count))
    assert min(map(len, dealt)) >= min(2, batch_size)
    whole = count // (batch_size * ranks) * ranks
    assert dealt[:whole] == batches_of(count, batch_size)[:whole]
    assert batches_of(count, batch_size, first_batch=1) == batches_of(count, batch_size)[1:]


def test_the_cache_keeps_to_its_budget_and_serves_other_processes(drawn_data, tmp_path, monkeypatch):
    records = read_dataset(drawn_data).split("train").records
    three_frames = 3.5 * 64 * 64 * 3 / 2**30
    for index in range(len(records)):
        FrameCache(records, tmp_path, three_frames).read(index, 64)
    assert len(list(tmp_path.iterdir())) == 3
    expected, _ = read_image(records[2].path, 64)
    monkeypatch.delattr("uav_mmyolo.datasets.frame_cache.read_image")
    assert np.array_equal(FrameCache(records, tmp_path, three_frames).read(2, 64), expected)
