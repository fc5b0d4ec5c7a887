"""Precision-recall curves and the confusion matrix."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from uav_mmyolo.evaluation.curves import AT_50, RECALLS, ProtocolResult
from uav_mmyolo.reports.drawing import legend_name

MAX_CLASSES = 20  # More cannot be told apart in one plot.


def plot_pr_curves(path: Path, result: ProtocolResult, protocol: str, classes: Sequence[str]) -> None:
    shown = _most_frequent(result.objects)
    shown = shown[result.objects[shown] > 0]
    figure = Figure(figsize=(9, 5.5))
    axes = figure.add_axes((0.07, 0.09, 0.58, 0.84))
    colours = colormaps["tab10" if len(shown) <= 10 else "tab20"]
    lines, names = [], []
    for place, label in enumerate(shown[np.argsort(-result.class_ap[shown, AT_50], kind="stable")].tolist()):
        lines += axes.plot(RECALLS, result.precision[label], color=colours(place), clip_on=False)
        names.append(f"{100 * result.class_ap[label, AT_50]:.1f}  {legend_name(classes, label)}")
    title = f"Precision and recall at IoU 0.5: {protocol} AP50 {100 * (result.scores['AP50'] or 0):.1f}"
    axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1))
    axes.grid(alpha=0.3)
    heading = f"{protocol} AP50{_omission(int(np.count_nonzero(result.objects)))}"
    legend = axes.legend(
        lines, names, title=heading, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    save_figure(figure, path)


def plot_confusion(path: Path, confusion: np.ndarray, classes: Sequence[str], confidence: float) -> None:
    """Cells show counts, and are shaded by their share of the row. See `Mistakes.confusion`."""
    shown = [*_most_frequent(confusion[:-1].sum(axis=1)).tolist(), len(classes)]
    shares = (confusion / confusion.sum(axis=1, keepdims=True).clip(min=1))[np.ix_(shown, shown)]
    counts = confusion[np.ix_(shown, shown)]
    names = [legend_name(classes, label) for label in shown[:-1]]
    margin = 0.6 + 0.085 * max(map(len, [*names, "none (false alarm)"]))
    side = max(5.0, 0.5 * len(shown))
    size = margin + side + 0.7
    figure = Figure(figsize=(size, size))
    axes = figure.add_axes((margin / size, margin / size, side / size, side / size))
    axes.pcolormesh(*[np.arange(len(shown))] * 2, shares, cmap="Blues", vmin=0, vmax=1)
    axes.invert_yaxis()
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=9)
    places = range(len(shown))
    axes.set_xticks(places, [*names, "none (missed)"], rotation=90, parse_math=False)
    axes.set_yticks(places, [*names, "none (false alarm)"], parse_math=False)
    axes.set(xlabel="Detected as", ylabel="Labelled as")
    axes.set_title(
        f"Counts at confidence {confidence:.2f} and IoU 0.5, shaded by row{_omission(len(classes))}",
        y=1,
        size=11,
    )
    save_figure(figure, path)


def _most_frequent(objects: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-objects, kind="stable")[:MAX_CLASSES])


def _omission(num_classes: int) -> str:
    return f"\n(the {MAX_CLASSES} commonest classes)" if num_classes > MAX_CLASSES else ""


def save_figure(figure: Figure, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path, dpi=120, pil_kwargs={"compress_level": 2})
