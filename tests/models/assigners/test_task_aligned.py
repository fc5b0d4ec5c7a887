import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmyolo.models.task_modules.assigners import BatchTaskAlignedAssigner
from mmyolo.models.utils import gt_instances_preprocess

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.models.assigners import task_aligned
from uav_mmyolo.models.assigners.priors import PriorGrid
from uav_mmyolo.models.assigners.task_aligned import SparseTaskAlignedAssigner, Targets

CLASSES = 10


def make_grid(height, width):
    return PriorGrid([(height // s, width // s) for s in (8, 16, 32)], (8, 16, 32), torch.device("cpu"))


def random_boxes(count, largest):
    corners = torch.rand(count, 2) * torch.tensor([170, 110]) - 10
    return torch.cat([corners, corners + 0.5 + torch.rand(count, 2) ** 2 * largest], 1).clamp(min=0)


class StockWithoutTies(BatchTaskAlignedAssigner):
    """MMYOLO fills an object's ten places with arbitrary priors of alignment 0. This picks none of them."""

    def select_topk_candidates(self, metrics, **settings):
        return super().select_topk_candidates(metrics, **settings) * (metrics > 0)


def assert_same_as_mmyolo(grid, batch, targets, reach):
    sides = torch.rand(batch, len(grid), 4) * reach * grid.strides
    xyxy = torch.cat([grid.centres - sides[..., :2], grid.centres + sides[..., 2:]], 2)
    logits = torch.randn(batch, len(grid), CLASSES)
    rows, objects, scores = SparseTaskAlignedAssigner()(xyxy, logits, grid, targets)

    padded = gt_instances_preprocess(torch.column_stack(list(targets)).float(), batch)
    labels, boxes = padded[..., :1], padded[..., 1:]
    stock = StockWithoutTies(CLASSES, topk=10, alpha=0.5, beta=6.0, eps=1e-9, use_ciou=True)
    expected = stock(xyxy, logits.sigmoid(), grid.centres, labels, boxes, (boxes.sum(2, True) > 0).float())
    assert rows.tolist() == expected["fg_mask_pre_prior"].flatten().nonzero()[:, 0].tolist()
    assert torch.equal(targets.xyxy[objects], expected["assigned_bboxes"].flatten(0, 1)[rows])
    dense = torch.zeros(batch * len(grid), CLASSES).index_put_((rows, targets.labels[objects]), scores)
    torch.testing.assert_close(dense, expected["assigned_scores"].flatten(0, 1).float())
    return len(rows)


@given(st.integers(0, 2**16), st.integers(0, 80), st.sampled_from([6, 40, 200]), st.sampled_from([1, 3, 12]))
def test_assignments_are_mmyolos(seed, count, largest, reach):
    torch.manual_seed(seed)
    images, labels = torch.randint(3, (count,)).sort()[0], torch.randint(CLASSES, (count,))
    boxes = random_boxes(count, largest)
    kept = (boxes[:, 2:] > boxes[:, :2]).all(1)
    assert_same_as_mmyolo(make_grid(96, 160), 3, Targets(images[kept], labels[kept], boxes[kept]), reach)


def test_a_crowd_settled_in_parts_is_assigned_alike(monkeypatch):
    monkeypatch.setattr(task_aligned, "_PAIRS_AT_ONCE", 500)
    torch.manual_seed(0)
    targets = Targets(torch.zeros(400).long(), torch.randint(CLASSES, (400,)), random_boxes(400, 40) + 10)
    assert assert_same_as_mmyolo(make_grid(96, 160), 1, targets, reach=3) > 200


def test_real_labels_are_assigned_alike(shared_data):
    torch.manual_seed(0)
    records = read_dataset(shared_data / "visdrone-mini", ["val"]).split("val").records[::40]
    columns = [
        (np.full(r.objects.sum(), index), r.labels[r.objects], r.xyxy[r.objects] * 640 / r.size_wh[0])
        for index, r in enumerate(records)
    ]
    images, labels, xyxy = (torch.from_numpy(np.concatenate(column)) for column in zip(*columns))
    assert (
        assert_same_as_mmyolo(make_grid(384, 640), len(records), Targets(images, labels, xyxy.float()), 2)
        > 100
    )


@pytest.mark.parametrize(
    ("box", "centres"),
    [
        ([4, 4, 12, 12], [[8, 8]]),  # Centres on the edge are outside.
        ([3, 3, 13, 5], [[4, 4], [12, 4]]),
        ([0, 0, 3, 3], []),
        ([25, 25, 900, 900], [[28, 28]]),
    ],
)
def test_priors_inside_a_box(box, centres):
    grid = make_grid(32, 32)
    assert grid.centres[grid.inside(torch.tensor([box]).float())[1]].tolist() == centres


@given(st.floats(0, 155), st.floats(0, 91), st.floats(0.1, 5), st.floats(0.1, 5))
def test_widening_gives_the_smallest_object_a_prior(x, y, width, height):
    grid = make_grid(96, 160)
    untrained = torch.cat([grid.centres - grid.strides, grid.centres + grid.strides], 1)[None]
    zero = torch.zeros(1).long()
    targets = Targets(zero, zero, torch.tensor([[x, y, x + width, y + height]]))
    logits = torch.full((1, len(grid), CLASSES), -6.0)
    rows, _, scores = SparseTaskAlignedAssigner(min_side=10)(untrained, logits, grid, targets)
    assert scores.max() > 0.1
    assert (grid.centres[rows] - torch.tensor([x + width / 2, y + height / 2])).abs().max() < 5.001
