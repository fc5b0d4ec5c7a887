"""Writing a split's detections for other tools, and scoring such files."""

from collections.abc import Sequence
from pathlib import Path

from uav_mmyolo.datasets.records import DataSet, Split
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.coco_results import read_coco_results, write_coco_results
from uav_mmyolo.evaluation.scoring import Evaluation, score_detections
from uav_mmyolo.evaluation.visdrone_results import read_visdrone_results, write_visdrone_results
from uav_mmyolo.geometry.detections import Detections


def write_results(out: Path, dataset: DataSet, split: Split, detections: Sequence[Detections]) -> list[Path]:
    """Write `results.json` and, for VisDrone data, the submission folder `results`. Return their paths."""
    out.mkdir(parents=True, exist_ok=True)
    json_path, folder = out / "results.json", out / "results"
    write_coco_results(json_path, dataset, split, detections)
    if dataset.format != "visdrone":
        return [json_path]
    write_visdrone_results(folder, dataset, split, detections)
    return [json_path, folder]


def score_results(results: Path, dataset: DataSet, split: Split) -> Evaluation:
    """Score a folder of VisDrone result files, or a COCO results file."""
    if not results.exists():
        raise UserError(f"{results} does not exist. Give a folder of result files, or a COCO results file.")
    if not any(record.objects.any() for record in split.records):
        raise UserError(
            f"The {split.name} split of {dataset.root} has no labelled objects to score against. "
            "Choose another with --split."
        )
    if (results / "results.json").is_file() and not any(
        results.glob("*.txt")
    ):  # The folder that `test` wrote.
        results /= "results.json"
    read = read_visdrone_results if results.is_dir() else read_coco_results
    detections = read(results, dataset, split)
    return score_detections(split.records, detections, len(dataset.classes), keep_row_order=results.is_dir())
