"""Checkpoints of format version 1 keep opening, and keep giving the same output.

Lines are added to format_1.jsonl as models appear, and never regenerated. To keep it small it holds no
weights: they are drawn from each tensor's name and shape, so a renamed, reshaped or reordered one shows.
"""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch

from uav_mmyolo.compat.descriptions import described_config
from uav_mmyolo.models.checkpoints import build_detector, load_detector

STORED = [json.loads(line) for line in Path(__file__).with_name("format_1.jsonl").read_text().splitlines()]


def drawn(name, shape):
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)
    values /= 5 if ".project." in name else 1  # FasterNet's long chain of shortcuts would overflow.
    is_scale = len(shape) <= 1 and not name.endswith(("bias", "mean"))
    return torch.tensor(
        1 + values / 4 if is_scale else values * 2.5 / np.sqrt(np.prod(shape[1:]) if len(shape) > 1 else 100)
    )


def output_summary(meta, path):
    own = build_detector(described_config({"meta": meta}, "")).state_dict()
    torch.save(
        {"meta": meta, "state_dict": {name: drawn(name, t.shape).to(t.dtype) for name, t in own.items()}},
        path,
    )
    with torch.no_grad():
        xyxy, scores = load_detector(path)[0](20 * drawn("image", (1, 3, 64, 96)).float())
    rows = [7, 100 % xyxy.shape[1], -1]
    return [*xyxy[0, rows].flatten().tolist(), *scores[0, rows].logit().flatten().tolist()]


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["config"])
def test_a_stored_checkpoint_gives_its_output(stored, tmp_path):
    assert output_summary(stored["meta"], tmp_path / "model.pth") == pytest.approx(
        stored["output"], rel=1e-3, abs=1e-3
    )
