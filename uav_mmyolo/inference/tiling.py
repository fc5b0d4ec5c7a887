"""Cutting a large image into overlapping tiles, and merging what was found in them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.inference.card import ModelCard

OVERLAP = 0.2
AUTO_FACTOR = 2
AUTO_ABOVE = 2560  # Smaller photos are more often the originals of a shrunk data set than a wider view.
ASSUMED_SOURCE_LONG_SIDE = 1400  # VisDrone's.
EDGE_MARGIN = 0.004  # Of a tile's side. A box that ends this near to a seam is taken to be cut by it.
SAME_CLASS_IOU, ANY_CLASS_IOU = 0.5, 0.7
FRAGMENT_WEIGHT = 0.5


def automatic_tile(size_wh: tuple[int, int], card: ModelCard) -> int:
    """For a photo far larger than the training images, their size. Otherwise 0."""
    trained_on = card.source_long_side or ASSUMED_SOURCE_LONG_SIDE
    return max(trained_on, card.imgsz) if max(size_wh) > max(AUTO_FACTOR * trained_on, AUTO_ABOVE) else 0


def tile_windows(size_wh: tuple[int, int], tile: int) -> np.ndarray:
    """(tiles, 4) integer corners, all of one size. The last of a row or column ends at the image's edge."""
    step = tile - int(OVERLAP * tile)
    lefts, tops = ([*range(0, side - tile, step), max(0, side - tile)] for side in size_wh)
    origins = np.stack(np.meshgrid(lefts, tops), 2).reshape(-1, 2)
    return np.hstack([origins, np.minimum(origins + tile, size_wh)])


def merge_views(views: Sequence[Detections], windows: np.ndarray, multi_label: bool) -> Detections:
    """One box for each object, best first.

    Two views' boxes are one object if they agree within the area that both views cover. A whole box is
    preferred to a fragment, and the fragments of an object that no view holds whole are joined.

    Args:
        views: What was found in each window, in the image's pixels.
        windows: (views, 4) corners. The last is the whole image.
        multi_label: Whether one object may have a box for each of several classes.
    """
    inner = _inner_windows(windows)
    views = [found[~_seen_better_elsewhere(found.xyxy, view, inner)] for view, found in enumerate(views)]
    is_cut = np.concatenate([~_inside(found.xyxy, window) for found, window in zip(views, inner)])
    xyxy, scores, labels = (
        np.concatenate([getattr(found, column) for found in views]) for column in ("xyxy", "scores", "labels")
    )
    matches = _match_across_views(views, windows, multi_label)
    kept, taken = [], set()
    for leader in np.argsort(-scores * np.where(is_cut, FRAGMENT_WEIGHT, 1), kind="stable").tolist():
        if leader in taken:
            continue
        kept.append(leader)
        taken.add(leader)
        parts = [leader]
        for part in parts:
            others = [other for other in matches.get(part, ()) if other not in taken]
            taken.update(others)
            if is_cut[leader]:
                parts += [other for other in others if scores[other] >= FRAGMENT_WEIGHT * scores[leader]]
        if len(parts) > 1:
            xyxy[leader] = *xyxy[parts, :2].min(0), *xyxy[parts, 2:].max(0)
    merged = Detections(xyxy, scores, labels)[np.array(kept, int)]
    return merged[np.argsort(-merged.scores, kind="stable")]


def _inner_windows(windows: np.ndarray) -> np.ndarray:
    """Each window without a margin along its seams. The image's own edges are no seams."""
    inwards = np.array([1, 1, -1, -1])
    margin = EDGE_MARGIN * (windows[0, 2:] - windows[0, :2]).max()
    return np.where(windows == windows[-1], -np.inf * inwards, windows + margin * inwards)


def _inside(xyxy: np.ndarray, windows: np.ndarray) -> np.ndarray:
    return np.all((xyxy[..., :2] >= windows[..., :2]) & (xyxy[..., 2:] <= windows[..., 2:]), axis=-1)


def _overlaps(xyxy: np.ndarray, window: np.ndarray) -> np.ndarray:
    return np.all((xyxy[:, :2] < window[2:]) & (xyxy[:, 2:] > window[:2]), axis=1)


def _seen_better_elsewhere(xyxy: np.ndarray, view: int, inner: np.ndarray) -> np.ndarray:
    """Fragments that another tile holds clear of its own seams."""
    neighbours = inner[:-1][_overlaps(inner[:-1], inner[view])]
    is_cut = ~_inside(xyxy, inner[view])
    is_cut[is_cut] = _inside(xyxy[is_cut, None], neighbours).any(1)
    return is_cut


def _match_across_views(
    views: Sequence[Detections], windows: np.ndarray, multi_label: bool
) -> dict[int, list[int]]:
    """For each box, counted through all views, the other views' boxes of the same object."""
    starts = np.cumsum([0, *map(len, views)])
    matches = defaultdict(list)
    for first in (view for view, found in enumerate(views) if len(found)):
        for second in np.flatnonzero(_overlaps(windows[:first], windows[first])).tolist():
            pair = windows[[first, second]]
            common = np.hstack([pair[:, :2].max(0), pair[:, 2:].min(0)]).astype(np.float32)
            rows, columns = (np.flatnonzero(_overlaps(views[view].xyxy, common)) for view in (first, second))
            if not (len(rows) and len(columns)):
                continue
            ours, theirs = views[first][rows], views[second][columns]
            iou = _iou_within(ours.xyxy, theirs.xyxy, common)
            same = (iou > SAME_CLASS_IOU) & (ours.labels[:, None] == theirs.labels)
            row, column = np.nonzero(same if multi_label else same | (iou > ANY_CLASS_IOU))
            for one, other in zip(
                (starts[first] + rows[row]).tolist(), (starts[second] + columns[column]).tolist()
            ):
                matches[one].append(other)
                matches[other].append(one)
    return matches


def _iou_within(first: np.ndarray, second: np.ndarray, window: np.ndarray) -> np.ndarray:
    """(N, M) IoU of the boxes' parts inside `window`."""
    low, high = np.tile(window[:2], 2), np.tile(window[2:], 2)
    (ax1, ay1, ax2, ay2), (bx1, by1, bx2, by2) = first.clip(low, high).T[..., None], second.clip(low, high).T
    widths, heights = np.minimum(ax2, bx2) - np.maximum(ax1, bx1), np.minimum(ay2, by2) - np.maximum(ay1, by1)
    shared = widths.clip(0) * heights.clip(0)
    return shared / ((ax2 - ax1) * (ay2 - ay1) + (bx2 - bx1) * (by2 - by1) - shared + 1e-9)
