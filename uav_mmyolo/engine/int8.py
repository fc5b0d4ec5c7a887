"""Exporting in 8 bits, and measuring what that costs."""

from dataclasses import dataclass
from pathlib import Path

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.validation import ensure_validation
from uav_mmyolo.engine.testing import score_model
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.scoring import headline_protocol
from uav_mmyolo.inference.export import Export, choose_path, export_model


@dataclass(frozen=True)
class ScoreChange:
    """AP50 of the checkpoint and of its export, as `test` gives them."""

    protocol: str
    split: str
    before: float
    after: float


def export_int8(checkpoint: Path, format: str, data: Path, out: Path | None) -> tuple[Export, ScoreChange]:
    """Calibrate on `train` and score on `val`. Where one is absent, another split stands in."""
    out = choose_path(checkpoint, format, out, int8=True)  # Scoring takes long, so refuse it first.
    dataset = ensure_validation(read_dataset(data))
    labelled = [name for name, split in dataset.splits.items() if any(r.objects.any() for r in split.records)]
    if not labelled:
        raise UserError(
            f"{data} has no labelled objects, so what --int8 costs cannot be measured. Add labels."
        )
    protocol, scored = headline_protocol(dataset.format), "val" if "val" in labelled else labelled[-1]

    def ap50(model: Path) -> float:
        return score_model(model, data, scored).scores[protocol]["AP50"] or 0.0

    before = ap50(checkpoint)
    images = [record.path for record in dataset.splits.get("train", dataset.splits[scored]).records]
    export = export_model(checkpoint, format, out, images)
    return export, ScoreChange(protocol, scored, before, ap50(export.path))
