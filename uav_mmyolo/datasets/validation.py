"""A validation split for data that has none."""

import hashlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.records import DataSet, ImageRecord, Split
from uav_mmyolo.errors import UserError

VALIDATION_SHARE = 0.1


def read_split(root: Path, name: str) -> tuple[DataSet, Split]:
    """One split as training sees it: where val is taken from train, train is without those images."""
    dataset = read_dataset(root, [name])
    if name in ("train", "val"):
        dataset = ensure_validation(dataset)
    return dataset, dataset.split(name)


def ensure_validation(dataset: DataSet) -> DataSet:
    """Move a tenth of `train` into `val` if the folder has no `val`, and add a note that says so.

    File names alone decide, so training and scoring agree on any machine. Images of one scene stay
    together, or the model would be scored on what it has all but seen.
    """
    if "val" in (*dataset.splits, *dataset.unread_splits) or "train" not in dataset.splits:
        return dataset
    records = dataset.splits["train"].records
    scenes = [_scene(record, dataset.format) for record in records]
    if len(_with_objects(scenes, dataset)) < 2:
        scenes = [str(record.image_id) for record in records]
    sizes, wanted = Counter(scenes), VALIDATION_SHARE * len(records)

    def rank(scene: str) -> tuple[float, bytes]:
        """A fixed shuffle, but scenes larger than the whole share come last."""
        return max(sizes[scene], wanted), hashlib.sha256(scene.encode(errors="surrogateescape")).digest()

    candidates = sorted(_with_objects(scenes, dataset), key=rank)
    if len(candidates) < 2:
        raise UserError(
            f"{dataset.root}: there is no val split, and one labelled image is too few to set some aside. "
            "Add labelled images."
        )
    # The last candidate always stays for training, and the first always leaves.
    backgrounds = set(scenes).difference(candidates)
    held_out, count = set(), 0
    for scene in [candidates[0], *sorted([*candidates[1:-1], *backgrounds], key=rank)]:
        if count >= wanted:
            break
        held_out.add(scene)
        count += sizes[scene]
    train = Split("train", [record for record, scene in zip(records, scenes) if scene not in held_out])
    val = Split("val", [record for record, scene in zip(records, scenes) if scene in held_out])
    note = f"The data has no val split, so a seeded one takes {count} of the {len(records)} train images."
    return replace(
        dataset, splits={**dataset.splits, "train": train, "val": val}, notes=[*dataset.notes, note]
    )


def _with_objects(scenes: list[str], dataset: DataSet) -> set[str]:
    return {scene for scene, record in zip(scenes, dataset.splits["train"].records) if record.objects.any()}


def _scene(record: ImageRecord, data_format: str) -> str:
    """VisDrone's names start with their sequence, and Roboflow's augmented copies with their source."""
    return record.path.stem.partition("_" if data_format == "visdrone" else ".rf.")[0]
