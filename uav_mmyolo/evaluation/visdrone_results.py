"""The VisDrone challenge's submission: a folder with one text file for each image."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uav_mmyolo.datasets.listing import list_files, list_folders
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.readers.text import LabelRows
from uav_mmyolo.datasets.records import NO_CLASS, DataSet, Split
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.result_rows import (
    BOX_REMEDY,
    SCORE_REMEDY,
    bad_boxes,
    bad_results,
    bad_scores,
    category_remedy,
    result_rows,
)
from uav_mmyolo.geometry.boxes import xywh_to_xyxy
from uav_mmyolo.geometry.detections import Detections

IGNORED_REGION, LAST_CLASS, OTHERS = 0, 10, 11  # VisDrone's categories.


def write_visdrone_results(
    folder: Path, dataset: DataSet, split: Split, detections: Sequence[Detections]
) -> None:
    """Rows go best first, because the challenge's limits take a file's first rows."""
    stems = _stems(split)
    folder.mkdir(parents=True, exist_ok=True)
    for stem, found in zip(stems, detections, strict=True):
        lines = [
            f"{left},{top},{width},{height},{score},{category},-1,-1\n"
            for (left, top, width, height), score, category in result_rows(found, dataset)
        ]
        (folder / f"{stem}.txt").write_text("".join(lines), encoding="utf-8")


def read_visdrone_results(folder: Path, dataset: DataSet, split: Split) -> list[Detections]:
    """Each image's detections, in the order of its file. Categories 0 and 11 read as NO_CLASS."""
    label_of = {category: label for label, category in enumerate(dataset.category_ids)}
    if dataset.format == "visdrone":
        label_of |= {IGNORED_REGION: NO_CLASS, OTHERS: NO_CLASS}
    tables = []
    problems: list[str] = []
    for path in _files_by_image(folder, split):
        try:
            tables.append(_read_table(path, list(label_of), category_remedy(dataset)))
        except DataProblems as error:
            problems += error.problems
    if problems:
        raise bad_results(problems)

    used = set(np.unique(np.concatenate([table[:, 5] for table in tables])).tolist())
    if dataset.format == "visdrone" and IGNORED_REGION in used and max(used) < LAST_CLASS:
        raise UserError(
            f"{folder}: the results use category 0 and never 10, so they seem to count classes from 0. "
            "VisDrone counts from 1: add 1 to each category, or remove the rows of category 0."
        )
    return [
        Detections(
            xywh_to_xyxy(table[:, :4]),
            table[:, 4],
            np.array([label_of[category] for category in table[:, 5].tolist()], np.int64),
        )
        for table in tables
    ]


def _read_table(path: Path, categories: list[int], remedy: str) -> np.ndarray:
    """(N, 6) or (N, 8). The toolkit never reads the last two columns, so they may be left out."""
    rows = LabelRows(path)
    table = rows.uniform_table(6, ",")
    if table is None:
        table = rows.table("left,top,width,height,score,category,-1,-1", ",")
    rows.reject(bad_boxes(table[:, :4]), BOX_REMEDY)
    rows.reject(bad_scores(table[:, 4]), SCORE_REMEDY)
    rows.reject(~np.isin(table[:, 5], categories), remedy)
    rows.finish()
    return table


def _files_by_image(folder: Path, split: Split) -> list[Path]:
    files = list_files(folder, {".txt"})
    if not files and len(inner := list_folders(folder)) == 1:  # An archive, unzipped one level too deep.
        files = list_files(inner[0], {".txt"})
    stems = _stems(split)
    file_of = {path.stem: path for path in files}
    missing = [stem for stem in stems if stem not in file_of]
    unknown = sorted(file_of.keys() - set(stems))
    if len(missing) == len(stems):
        raise UserError(
            f"{folder}: no file is named after an image of the {split.name} split, such as {stems[0]}.txt. "
            "Check the folder, --data and --split."
        )
    if missing:
        raise UserError(
            f"{folder}: {len(missing):,} of {len(stems):,} images have no result file (first: "
            f"{missing[0]}.txt). Write an empty file for an image without detections."
        )
    if unknown:
        raise UserError(
            f"{folder}: {len(unknown):,} files match no image of the {split.name} split (first: "
            f"{file_of[unknown[0]].name}). Remove them, or check --data and --split."
        )
    return [file_of[stem] for stem in stems]


def _stems(split: Split) -> list[str]:
    stems = [record.path.stem for record in split.records]
    if repeated := [stem for stem, count in Counter(stems).items() if count > 1]:
        raise UserError(
            f"Several images of the {split.name} split are called {repeated[0]}, so a result file cannot be "
            "named after each. Rename them, or use COCO results JSON."
        )
    return stems
