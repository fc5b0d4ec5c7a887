"""Grad-CAM (Selvaraju et al., 2017) on the features that a detector's head reads."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from matplotlib.figure import Figure

from uav_mmyolo.files import atomic_write
from uav_mmyolo.geometry.resizing import pad_to_stride, resize
from uav_mmyolo.models.detector import UAVDetector
from uav_mmyolo.reports.tables import one_line

PANEL_PIXELS = 800
_TITLE_PIXELS, _GAP_PIXELS, _DPI = 36, 8, 100


def grad_cam(model: UAVDetector, image_bgr: np.ndarray, conf: float, label: int | None = None) -> np.ndarray:
    """Where the evidence lies for the predictions whose confidence reaches `conf`.

    Args:
        model: In evaluation mode, on the CPU.
        image_bgr: (H, W, 3) uint8, at the size at which the model should see it.
        label: Explain this class alone.

    Returns:
        (H, W) float32 with a maximum of 1, or all 0 where there is nothing to explain.
    """
    padded = cv2.cvtColor(
        pad_to_stride(image_bgr, model.data_preprocessor.pad_size_divisor), cv2.COLOR_BGR2RGB
    )
    with torch.no_grad():
        levels = model.extract_feat(model.data_preprocessor.normalise(torch.from_numpy(padded)[None]))
    with torch.enable_grad():
        _, scores = model.bbox_head([level.requires_grad_() for level in levels])
        scores = scores.amax(2) if label is None else scores[..., label]
        gradients = torch.autograd.grad(scores[scores >= conf].sum(), levels)

    heat = np.zeros(padded.shape[:2], np.float32)
    for level, gradient in zip(levels, gradients):
        # A sum where Grad-CAM has a mean, so that a prediction weighs the same on every level.
        evidence = (gradient.sum((2, 3), keepdim=True) * level.detach()).sum(1)[0].relu()
        heat += cv2.resize(evidence.numpy(), padded.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    heat = heat[: image_bgr.shape[0], : image_bgr.shape[1]]
    return heat / heat.max() if heat.any() else heat


def overlay(image_bgr: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The image under colours from blue at 0 to red at 1. `heat` may have another size."""
    levels = resize((255 * heat).astype(np.uint8), (image_bgr.shape[1], image_bgr.shape[0]))
    return cv2.addWeighted(image_bgr, 0.55, cv2.applyColorMap(levels, cv2.COLORMAP_JET), 0.45, 0)


def save_side_by_side(path: Path, panels: Sequence[tuple[str, np.ndarray]]) -> None:
    """Write titled BGR pictures of one size as one JPEG, pixel for pixel, up to three in a row."""
    height, width = panels[0][1].shape[:2]
    columns = 2 if len(panels) in (2, 4) else 3
    step_x, step_y = max(width, PANEL_PIXELS // 2) + _GAP_PIXELS, height + _TITLE_PIXELS
    total_x, total_y = columns * step_x - _GAP_PIXELS, math.ceil(len(panels) / columns) * step_y
    figure = Figure(figsize=(total_x / _DPI, total_y / _DPI), dpi=_DPI)
    for index, (title, picture) in enumerate(panels):
        left, bottom = index % columns * step_x, total_y - (index // columns + 1) * step_y
        figure.figimage(picture[..., ::-1], left, bottom, origin="upper")
        place = (left + 4) / total_x, (bottom + height + 10) / total_y
        figure.text(*place, _ending(one_line(title), step_x // 11), fontsize=12, parse_math=False)
    with atomic_write(path) as file:
        figure.savefig(file, format="jpeg", dpi=_DPI, pil_kwargs={"quality": 92})


def _ending(text: str, length: int) -> str:
    return text if len(text) <= length else f"...{text[3 - length :]}"
