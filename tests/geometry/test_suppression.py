import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.ops import batched_nms

from uav_mmyolo.geometry.suppression import select_detections


@given(st.integers(0, 1000), st.integers(0, 300), st.sampled_from([1, 20, 10_000]), st.booleans())
def test_equals_torchvisions_suppression(seed, priors, limit, multi_label):
    random = np.random.default_rng(seed)
    corners = random.uniform(0, 60, (priors, 2))
    xyxy = np.hstack([corners, corners + random.uniform(5, 40, (priors, 2))]).astype(np.float32)
    scores = random.random((priors, 3), np.float32)
    rows, labels = np.nonzero((scores > 0.3) & (multi_label | (scores == scores.max(1, keepdims=True))))
    tensors = map(torch.from_numpy, (xyxy[rows].astype(float), scores[rows, labels].astype(float), labels))
    kept = batched_nms(*tensors, 0.5)[:limit].numpy()
    found = select_detections(xyxy, scores, 0.3, 0.5, limit, multi_label)
    np.testing.assert_array_equal(found.xyxy, xyxy[rows[kept]])
    np.testing.assert_array_equal(found.labels, labels[kept])
