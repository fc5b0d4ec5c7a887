"""Opening a checkpoint as a config describes it, which is how OpenMMLab's tools do it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.inference.runtimes.pytorch import TorchRuntime, open_checkpoint


def open_with_config(
    config: str | Path, options: Mapping[str, Any], checkpoint: Path, float32: bool, device: str | None
) -> TorchRuntime:
    """What `train` takes from its options and its data comes from the checkpoint, unless `options` has it."""
    meta = load_plain_data(checkpoint).get("meta", {})
    facts = {"classes": meta.get("dataset_meta", {}).get("classes")}
    facts |= {name: meta.get(name) for name in ("imgsz", "data_root")}
    trained_with = {name: value for name, value in facts.items() if value}
    return open_checkpoint(checkpoint, load_config(config, {**trained_with, **options}), float32, device)
