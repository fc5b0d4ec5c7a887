"""YOLOv8's mosaic and its random zoom and shift, in one step."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from mmengine.registry import TRANSFORMS

from uav_mmyolo.datasets.dataset import DetectionDataset, TrainingBoxes
from uav_mmyolo.errors import UserError
from uav_mmyolo.geometry.resizing import PAD_GREY, fitted_size, paste_scaled

# Which way each tile extends from the mosaic's centre: 1 to the left or up, 0 to the right or down.
_QUADRANTS = np.array([(1, 1), (0, 1), (1, 0), (0, 0)])
_MIN_SIDE, _MIN_VISIBLE_SHARE, _MAX_ASPECT_RATIO = 2, 0.1, 100


@TRANSFORMS.register_module()
class ScaledMosaic:
    """Draws from the distribution of MMYOLO's `Mosaic` and `YOLOv5RandomAffine` without rotation or shear.

    Those fill a canvas of four times the area and then warp it. This scales just the visible part of
    each cached frame, straight into the output. It loads its own images, so it comes first in a pipeline.

    Args:
        tiles: 4, or 1 for a single centred image.
        zoom: The scale is drawn from 1 - zoom to 1 + zoom.
        shift: The largest displacement, as a share of `imgsz`.
    """

    def __init__(self, imgsz: int, tiles: int = 4, zoom: float = 0.5, shift: float = 0.1) -> None:
        if tiles not in (1, 4):
            raise UserError(f"ScaledMosaic takes 1 or 4 tiles, not {tiles}.")
        self.imgsz, self.tiles, self.zoom, self.shift = imgsz, tiles, zoom, shift

    def __call__(self, results: dict[str, Any]) -> dict[str, Any]:
        dataset: DetectionDataset = results["dataset"]
        scale = np.random.uniform(1 - self.zoom, 1 + self.zoom)
        centre = np.random.uniform(0.5 - self.shift, 0.5 + self.shift, 2) * self.imgsz
        canvas_corners = np.concatenate([centre - self.imgsz * scale, centre + self.imgsz * scale])
        image = np.full((self.imgsz, self.imgsz, 3), PAD_GREY, np.uint8)
        window = canvas_corners.clip(0, self.imgsz)
        parts = []
        for index, corner, size_wh in self._lay_out(dataset, results["sample_idx"]):
            corner, size_wh = corner * scale + centre, size_wh * scale
            # Rounded, so that neighbouring tiles meet without a gap.
            visible = np.concatenate(
                [np.maximum(corner, window[:2]), np.minimum(corner + size_wh, window[2:])]
            )
            left, top, right, bottom = visible.round().astype(int)
            if right > left and bottom > top:
                frame = dataset.frames.read(index, self.imgsz)
                paste_scaled(frame, image[top:bottom, left:right], corner - (left, top), scale)
                zoom_xy = size_wh / dataset.records[index].size_wh
                parts.append(_place(dataset.boxes(index), corner, zoom_xy, (left, top, right, bottom)))
        xyxy, labels, ignored = map(np.concatenate, zip(*parts, _NO_BOXES))
        results.update(img=image, img_shape=image.shape[:2])
        results.update(gt_bboxes=xyxy, gt_bboxes_labels=labels, gt_ignore_flags=ignored)
        return results

    def _lay_out(self, dataset: DetectionDataset, first: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each tile's image, top-left corner and size before zooming, measured from the canvas's middle."""
        indices = [first, *np.random.randint(len(dataset), size=self.tiles - 1).tolist()]
        meeting_point = np.random.uniform(-0.5, 0.5, 2) * self.imgsz
        for index, quadrant in zip(indices, _QUADRANTS):
            size_wh = np.array(fitted_size(dataset.records[index].size_wh, self.imgsz), float)
            yield index, -size_wh / 2 if self.tiles == 1 else meeting_point - quadrant * size_wh, size_wh


_NO_BOXES = TrainingBoxes(np.zeros((0, 4), np.float32), np.zeros(0, np.int64), np.zeros(0, bool))


def _place(
    boxes: TrainingBoxes, corner: np.ndarray, zoom_xy: np.ndarray, visible: tuple[int, ...]
) -> TrainingBoxes:
    """Move boxes with their tile, and drop the objects of which too little remains."""
    moved = boxes.xyxy * np.tile(zoom_xy, 2) + np.tile(corner, 2)
    xyxy = moved.clip(np.tile(visible[:2], 2), np.tile(visible[2:], 2))
    sides = xyxy[:, 2:] - xyxy[:, :2]
    shorter, longer = sides.min(1), sides.max(1)
    is_usable = (
        (shorter > _MIN_SIDE)
        & (longer < _MAX_ASPECT_RATIO * shorter)
        & (shorter * longer > _MIN_VISIBLE_SHARE * (moved[:, 2:] - moved[:, :2]).prod(1))
    )
    kept = np.where(boxes.ignored, shorter > 0, is_usable)
    return TrainingBoxes(xyxy[kept].astype(np.float32), boxes.labels[kept], boxes.ignored[kept])
