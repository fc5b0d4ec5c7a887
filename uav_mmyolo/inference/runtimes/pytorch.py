"""Checkpoints in PyTorch: our detectors by their dense output, upstream's by MMDetection's `predict`."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdet.structures import DetDataSample
from mmengine.config import Config

from uav_mmyolo.compat.precision import autocast, fastest_dtype
from uav_mmyolo.errors import UserError
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.geometry.resizing import pad_to_stride
from uav_mmyolo.inference.card import ModelCard, Thresholds
from uav_mmyolo.inference.folding import fold_batch_norms
from uav_mmyolo.inference.network import DenseNetwork, describe
from uav_mmyolo.inference.runtimes.base import DenseRuntime, Runtime
from uav_mmyolo.models.box_limit import final_settings, raise_box_limit
from uav_mmyolo.models.checkpoints import load_detector
from uav_mmyolo.models.detector import UAVDetector

GPU_BATCH_SIZE = 16
_THREAD_SETTING = threading.Lock()


def open_checkpoint(
    path: Path, config: Config | None = None, float32: bool = False, device: str | None = None
) -> "TorchRuntime":
    """`config` replaces the checkpoint's own description, as in `load_detector`."""
    model, config = load_detector(path, config)
    runtime = OurTorchRuntime if isinstance(model, UAVDetector) else UpstreamTorchRuntime
    return runtime(model, describe(config), float32, _choose_device(device))


class TorchRuntime(Runtime):
    name = "pytorch"

    def __init__(self, model: Any, card: ModelCard, float32: bool, device: torch.device) -> None:
        fold_batch_norms(model.eval())
        self.model = model.requires_grad_(False).to(device).to(memory_format=torch.channels_last)
        self.card, self.device = card, device
        self.dtype = torch.float32 if float32 else fastest_dtype(device)
        self.precision = str(self.dtype).removeprefix("torch.")
        self.batch_size = GPU_BATCH_SIZE if device.type == "cuda" else 1


class OurTorchRuntime(TorchRuntime, DenseRuntime):
    def __init__(self, model: Any, card: ModelCard, float32: bool, device: torch.device) -> None:
        super().__init__(model, card, float32, device)
        self.network = DenseNetwork(self.model)

    def run(self, rgb: np.ndarray, alone: bool) -> list[np.ndarray]:
        if not alone:
            _use_one_core()
        with torch.inference_mode(), autocast(self.device, self.dtype):
            return [dense.cpu().numpy() for dense in self.network(torch.from_numpy(rgb).to(self.device))]


class UpstreamTorchRuntime(TorchRuntime):
    """Always in float32, as upstream heads would decode their boxes in the lower precision too."""

    def __init__(self, model: Any, card: ModelCard, float32: bool, device: torch.device) -> None:
        super().__init__(model, card, True, device)
        self._lock = threading.Lock()
        self._thresholds = card.scoring

    def forward(self, images: Sequence[np.ndarray], thresholds: Thresholds, alone: bool) -> list[Any]:
        shape = images[0].shape[:2]
        meta = {"img_shape": shape, "ori_shape": shape, "scale_factor": (1.0, 1.0)}
        data = {
            "inputs": [
                torch.from_numpy(pad_to_stride(image, self.card.stride)).permute(2, 0, 1) for image in images
            ],
            "data_samples": [DetDataSample(metainfo=meta) for _ in images],
        }
        # Upstream heads keep the last image's priors on themselves, so threads take turns.
        with self._lock, torch.no_grad():
            if thresholds != self._thresholds:
                self._apply(thresholds)
            return [sample.pred_instances.cpu() for sample in self.model.test_step(data)]

    def select(self, output: Any, thresholds: Thresholds) -> list[Detections]:
        found = (Detections(rows.bboxes.numpy(), rows.scores.numpy(), rows.labels.numpy()) for rows in output)
        return [rows[rows.scores > thresholds.min_score] for rows in found]

    def _apply(self, thresholds: Thresholds) -> None:
        raise_box_limit(self.model, thresholds.limit)
        for settings in final_settings(self.model):
            settings.update(
                score_thr=thresholds.min_score,
                max_per_img=thresholds.limit,
                multi_label=thresholds.multi_label,
            )
            if "nms" in settings:
                settings["nms"]["iou_threshold"] = thresholds.iou_threshold
        self._thresholds = thresholds


def _choose_device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        return torch.empty(0, device=device).device  # With the index of this rank's GPU.
    except (RuntimeError, AssertionError) as error:
        raise UserError(f"The device {name} cannot be used ({error}). Give cpu, cuda or cuda:N.") from None


def _use_one_core() -> None:
    """For this thread alone. The call also sets what later threads start with, so another undoes that."""
    with _THREAD_SETTING:
        if (cores := torch.get_num_threads()) > 1:
            torch.set_num_threads(1)
            restorer = threading.Thread(target=torch.set_num_threads, args=(cores,))
            restorer.start()
            restorer.join()
