"""The one registered dataset, over the records of any format."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mmengine.dataset import Compose
from mmengine.registry import DATASETS
from torch.utils.data import Dataset

from uav_mmyolo.datasets.classes import match_classes
from uav_mmyolo.datasets.frame_cache import FrameCache
from uav_mmyolo.datasets.records import NO_CLASS, BoxKind, DataSet, ImageRecord
from uav_mmyolo.datasets.validation import read_split
from uav_mmyolo.errors import UserError

Pipeline = Sequence[dict[str, Any]]


class Ticket(NamedTuple):
    """All that decides a training sample, so that it is the same in any worker and after any restart."""

    image: int
    seed: int
    closing: bool


class TrainingBoxes(NamedTuple):
    """(N, 4) float32 corners, (N,) int64 labels, and (N,) bool for regions left out of the loss."""

    xyxy: np.ndarray
    labels: np.ndarray
    ignored: np.ndarray


class _Instances:
    """Boxes as upstream's `LoadAnnotations` reads them, built only if a pipeline asks."""

    def __init__(self, boxes: TrainingBoxes) -> None:
        self._boxes = boxes

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for xyxy, label, ignored in zip(*(column.tolist() for column in self._boxes)):
            yield {"bbox": xyxy, "bbox_label": label, "ignore_flag": ignored}


@DATASETS.register_module()
class DetectionDataset(Dataset):
    """One split of a data folder, with labels numbered as in `classes`.

    Args:
        closing_pipeline: Replaces `pipeline` in the last epochs.
        ignore_regions: Pass ignored regions and crowds on, flagged, instead of dropping them.
        lazy_init: Read nothing. Upstream's inference code asks for this, to get at `metainfo`.
        source: The folder's content, if it has been read already.

    Attributes:
        crop_size: The side of a training sample, if the pipeline's first step crops.
        samples_per_image: How many samples make an epoch's worth of one image.
    """

    def __init__(
        self,
        data_root: str,
        classes: Sequence[str],
        split: str,
        pipeline: Pipeline,
        closing_pipeline: Pipeline | None = None,
        ignore_regions: bool = False,
        cache_gigabytes: float = 1,
        cache_folder: Path | None = None,
        lazy_init: bool = False,
        source: DataSet | None = None,
    ) -> None:
        self.metainfo: dict[str, Any] = {"classes": tuple(classes)}
        if lazy_init:
            return
        source = source or read_split(Path(data_root), split)[0]
        if not source.split(split).labelled:
            raise UserError(f"The {split} split of {data_root} has no labels.")
        self.metainfo["format"] = source.format
        self.records = _relabelled(source.split(split).records, match_classes(classes, source.classes))
        self.frames = FrameCache(self.records, cache_folder and cache_folder / split, cache_gigabytes)
        self.ignore_regions = ignore_regions
        # Upstream's inference code needs its own loader in the config. FitAndPad decodes faster by itself.
        if [step["type"] for step in pipeline[:2]] == ["LoadImageFromFile", "FitAndPad"]:
            pipeline = pipeline[1:]
        self.pipeline = Compose(pipeline)
        self.closing_pipeline = Compose(closing_pipeline) if closing_pipeline else self.pipeline
        self.crop_size, self.samples_per_image = None, 1
        for step in dict.fromkeys(self.closing_pipeline.transforms[:1] + self.pipeline.transforms[:1]):
            if hasattr(step, "adapt_to"):
                self.crop_size, self.samples_per_image = step.adapt_to(self.records)

    def __len__(self) -> int:
        return len(self.records)

    def boxes(self, index: int) -> TrainingBoxes:
        """What an image trains on, in the pixels of the original."""
        record = self.records[index]
        kept = record.objects
        if self.ignore_regions:
            kept = kept | np.isin(record.kinds, [BoxKind.CROWD, BoxKind.IGNORED_REGION, BoxKind.UNSCORED])
        return TrainingBoxes(record.xyxy[kept].astype(np.float32), record.labels[kept], ~record.objects[kept])

    def get_data_info(self, index: int) -> dict[str, Any]:
        record = self.records[index]
        return {
            "sample_idx": index,
            "img_id": record.image_id,
            "img_path": str(record.path),
            "ori_shape": record.size_wh[::-1],
            "instances": _Instances(self.boxes(index)),
        }

    def __getitem__(self, key: int | Ticket) -> dict[str, Any]:
        index, pipeline = key, self.pipeline
        if isinstance(key, Ticket):
            index, pipeline = key.image, self.closing_pipeline if key.closing else self.pipeline
            # Upstream's transforms draw from the global generators, so ours do too.
            np.random.seed(key.seed)
            random.seed(key.seed)
        assert not isinstance(index, Ticket)
        sample = pipeline({**self.get_data_info(index), "dataset": self})
        if "data_samples" in sample:
            sample["data_samples"].set_metainfo({"record": self.records[index]})
        return sample


def _relabelled(records: Sequence[ImageRecord], data_labels: np.ndarray) -> Sequence[ImageRecord]:
    model_labels = np.append(np.argsort(data_labels), NO_CLASS)  # NO_CLASS is -1, and so maps to itself.
    return [replace(record, labels=model_labels[record.labels]) for record in records]
