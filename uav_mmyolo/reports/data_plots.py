"""Pictures of a data set: class balance, box sizes, objects per image, and labelled samples."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter, ScalarFormatter

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.datasets.records import DataSet, ImageRecord, Split
from uav_mmyolo.datasets.statistics import SplitStatistics
from uav_mmyolo.reports.drawing import draw_ground_truth, legend_name
from uav_mmyolo.reports.score_plots import save_figure

SAMPLES_PER_SPLIT = 4
_SAMPLE_SIDES = (640, 1920)
_CLASSES_SHOWN = 40
_COLOURS = {"train": "tab:blue", "val": "tab:orange", "test": "tab:green", "challenge": "tab:purple"}

Statistics = Mapping[str, SplitStatistics]


def draw_dataset(dataset: DataSet, statistics: Statistics, long_side: int, folder: Path) -> None:
    """Write `statistics.png` and `SPLIT-NAME.jpg` samples. Box sizes are those at `long_side`."""
    if counted := {name: found for name, found in statistics.items() if len(found.sizes)}:
        save_figure(plot_statistics(counted, dataset.classes, long_side), folder / "statistics.png")
    for split in dataset.splits.values():
        for number, record in enumerate(_samples(split, statistics[split.name]), 1):
            image, _ = read_image(record.path, int(np.clip(max(record.size_wh), *_SAMPLE_SIDES)))
            _, jpeg = cv2.imencode(".jpg", draw_ground_truth(image, record, dataset.classes))
            (folder / f"{split.name}-{number}-{record.path.stem[:60]}.jpg").write_bytes(jpeg.tobytes())


def plot_statistics(statistics: Statistics, classes: Sequence[str], long_side: int) -> Figure:
    """Each of the splits must hold an object."""
    height = max(6.5, 0.25 * min(len(classes), _CLASSES_SHOWN))
    figure = Figure(figsize=(12, height), layout="constrained")
    axes = figure.subplot_mosaic([["classes", "sizes"], ["classes", "images"]])
    _plot_classes(axes["classes"], statistics, classes)
    _plot_sizes(axes["sizes"], statistics, long_side)
    _plot_objects_per_image(axes["images"], statistics)
    for panel in axes.values():
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(frameon=False)
    return figure


def _plot_classes(axes: Axes, statistics: Statistics, classes: Sequence[str]) -> None:
    totals = np.sum([found.per_class for found in statistics.values()], axis=0)
    shown = np.argsort(-totals, kind="stable")[:_CLASSES_SHOWN]
    rows, left = np.arange(len(shown)), np.zeros(len(shown))
    for name, found in statistics.items():
        bars = axes.barh(rows, found.per_class[shown], left=left, color=_COLOURS[name], label=name)
        left = left + found.per_class[shown]
    axes.bar_label(bars, [f"{total:,}" for total in totals[shown]], padding=3)
    axes.set_yticks(rows, [legend_name(classes, label) for label in shown], parse_math=False)
    part = f": the {len(shown)} commonest of {len(classes)}" if len(shown) < len(classes) else ""
    # Room for a few rows at least, or one class would be a slab.
    limits = {"xlim": (0, 1.12 * totals.max()), "ylim": (max(len(shown), 6) - 0.4, -0.6)}
    axes.set(title=f"Class balance{part}", xlabel="objects", **limits)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def _plot_sizes(axes: Axes, statistics: Statistics, long_side: int) -> None:
    edges = 2 ** np.arange(0, np.log2(max(long_side, 2)) + 0.25, 0.25)
    for name, found in statistics.items():
        sizes = found.sizes * long_side
        _plot_shares(axes, name, sizes.clip(edges[0], edges[-1]), edges, f"median {np.median(sizes):.1f} px")
    axes.set_xscale("log", base=2)
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    axes.set(
        title=f"Box sizes at {long_side} px", xlabel="square root of area, px", ylabel="share of objects"
    )


def _plot_objects_per_image(axes: Axes, statistics: Statistics) -> None:
    most = max(found.per_image.max() for found in statistics.values())
    step = most // 30 + 1
    edges = np.arange(0, most + step + 1, step) - 0.5
    for name, found in statistics.items():
        summary = f"median {np.median(found.per_image):g}, most {found.per_image.max():,}"
        _plot_shares(axes, name, found.per_image, edges, summary)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title="Objects per image", xlabel="objects", ylabel="share of images")


def _plot_shares(axes: Axes, split: str, values: np.ndarray, edges: np.ndarray, summary: str) -> None:
    shares = np.histogram(values, edges)[0] / len(values)
    axes.stairs(shares, edges, color=_COLOURS[split], linewidth=1.8, label=f"{split}: {summary}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _samples(split: Split, statistics: SplitStatistics) -> list[ImageRecord]:
    """Images from sparse to the most crowded."""
    by_count = np.argsort(statistics.per_image, kind="stable")
    places = np.linspace(0, len(by_count) - 1, SAMPLES_PER_SPLIT + 1)[1:].astype(int)
    return [split.records[index] for index in by_count[np.unique(places)]]
