"""The checkpoint format: weights beside a plain description of their model. See docs/training.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS
from torch import Tensor, nn

from uav_mmyolo import __version__
from uav_mmyolo.compat.descriptions import FORMAT_VERSION, described_config
from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.errors import UserError
from uav_mmyolo.files import atomic_write


def as_plain_data(value: Any) -> Any:
    """A part of a config in built-in types, with classes replaced by their registered names."""
    if isinstance(value, Mapping):
        return {key: as_plain_data(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(as_plain_data(item) for item in value)
    return value.__name__ if isinstance(value, type) else str(value) if isinstance(value, Path) else value


def make_checkpoint(config: Config, weights: Mapping[str, Tensor], **more_meta: Any) -> dict[str, Any]:
    meta = {
        "format_version": FORMAT_VERSION,
        "uav_mmyolo_version": __version__,
        "model": as_plain_data(config.model),
        "dataset_meta": {"classes": tuple(config.classes)},
        "imgsz": config.imgsz,
        "source_long_side": config.get("source_long_side"),
        "data_root": str(Path(config.data_root).absolute()),
    }
    return {"meta": meta | more_meta, "state_dict": {name: t.cpu() for name, t in weights.items()}}


def save_checkpoint(checkpoint: dict[str, Any], path: Path) -> None:
    """Write it whole, or leave what was at `path`."""
    try:
        with atomic_write(path) as file:
            torch.save(checkpoint, file)
    except (OSError, RuntimeError) as error:  # PyTorch reports a full disk as a RuntimeError.
        raise UserError(
            f"Could not write {path} ({error.__context__ or error}). An earlier file of that name is intact. "
            "Free some space, then run again with --resume."
        ) from error


def build_detector(config: Config) -> nn.Module:
    """The config's model with fresh weights, on the CPU."""
    return revert_sync_batchnorm(MODELS.build(config.model))


def load_detector(path: Path, config: Config | None = None) -> tuple[nn.Module, Config]:
    """A checkpoint's model, in evaluation mode on the CPU, and the config that describes it.

    Args:
        config: Replaces the checkpoint's own description. Stock MMYOLO's checkpoints need one.
    """
    checkpoint = load_plain_data(path)
    config = described_config(checkpoint, str(path)) if config is None else config
    model = build_detector(config)
    try:
        model.load_state_dict(checkpoint.get("state_dict", checkpoint))
    except RuntimeError as error:
        first_problem = str(error).splitlines()[1].strip()[:300]
        raise UserError(f"The weights in {path} do not fit this model. {first_problem}") from error
    return model.eval(), config
