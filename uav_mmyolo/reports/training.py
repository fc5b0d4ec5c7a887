"""A training run's history as a table and as curves, and a look at what it trains on."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from uav_mmyolo.files import atomic_write
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.drawing import GREY, class_colour, draw_detections
from uav_mmyolo.reports.sheets import save_sheet
from uav_mmyolo.reports.tables import csv_table

History = Sequence[dict[str, float]]


def _columns(history: History) -> list[str]:
    return list(dict.fromkeys(name for row in history for name in row))


def write_history(folder: Path, history: History) -> None:
    """Write `history.csv`, one row per epoch."""
    columns = _columns(history)
    with atomic_write(folder / "history.csv") as file:
        file.write(csv_table(columns, [[row.get(name) for name in columns] for row in history]).encode())


def plot_curves(path: Path, history: History, protocol: str) -> None:
    names = [name for name in _columns(history) if name.startswith("loss_")]
    names += ["lr", f"{protocol}/AP50", f"{protocol}/AP"]
    rows = math.ceil(len(names) / 3)
    figure = Figure(figsize=(12, 3.2 * rows))
    figure.subplots_adjust(left=0.06, right=0.98, top=0.94, bottom=0.08, hspace=0.35, wspace=0.25)
    for place, name in enumerate(names, start=1):
        is_score = "/" in name
        known = [row for row in history if name in row]
        axes = figure.add_subplot(rows, 3, place)
        values = [row[name] * (100 if is_score else 1) for row in known]
        axes.plot([row["epoch"] for row in known], values, marker="." if len(known) < 50 else "")
        axes.set(title=f"{name.replace('/', ' ')} on val, %" if is_score else name, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=100)


def save_batch_sample(path: Path, batch: dict[str, Any], classes: Sequence[str]) -> None:
    """Draw up to eight images of one of `collate_training_batch`'s batches, with their boxes."""
    objects, ignored = (
        batch["data_samples"][key].cpu().numpy().copy() for key in ("bboxes_labels", "ignored")
    )
    ignored[:, 1] = len(classes)
    boxes = np.concatenate([objects, ignored])
    colours = [*map(class_colour, range(len(classes))), GREY]
    pictures = []
    zoom = math.ceil(480 / batch["inputs"].shape[1])  # Or the legend would hide a small image.
    for index, rgb in enumerate(batch["inputs"][:8].cpu().numpy()):
        own = boxes[boxes[:, 0] == index]
        labels = Detections(own[:, 2:] * zoom, np.ones(len(own)), own[:, 1].astype(np.int64))
        image = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), None, fx=zoom, fy=zoom)
        pictures.append(
            draw_detections(image, labels, [*classes, "ignored"], show_scores=False, colours=colours)
        )
    save_sheet(path, pictures, columns=4)
