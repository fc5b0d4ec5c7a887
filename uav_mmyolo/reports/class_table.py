"""Scores class by class."""

from uav_mmyolo.datasets.records import DataSet
from uav_mmyolo.evaluation.curves import AT_50
from uav_mmyolo.evaluation.scoring import Evaluation, headline_protocol
from uav_mmyolo.reports.tables import Cell, percent, text_table


def class_table(dataset: DataSet, evaluation: Evaluation) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows, in percent. AP is the headline protocol's; only `yolo` defines P and R."""
    headline = headline_protocol(dataset.format)
    result, point = evaluation.protocols[headline], evaluation.operating_point
    header = ["class", "objects", f"{headline} AP", f"{headline} AP50", "yolo P", "yolo R"]
    rows: list[list[Cell]] = []
    for label, name in enumerate(dataset.classes):
        ap, objects = result.class_ap[label], int(result.objects[label])
        scores = ap.mean(), ap[AT_50], point.precision[label], point.recall[label]
        rows.append([name, objects, *(percent(score) if objects else None for score in scores)])
    yolo = evaluation.scores["yolo"]
    overall = result.scores["AP"], result.scores["AP50"], yolo["P"], yolo["R"]
    return header, [*rows, ["all", int(result.objects.sum()), *map(percent, overall)]]


def format_class_table(dataset: DataSet, evaluation: Evaluation) -> str:
    return text_table(*class_table(dataset, evaluation))
