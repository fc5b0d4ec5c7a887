"""What runs a network. Each runtime is imported only when a model needs it."""

from pathlib import Path

from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.runtimes.base import Runtime


def open_runtime(model: Path, float32: bool = False, device: str | None = None) -> Runtime:
    """The runtime that a model's suffix calls for."""
    if not model.is_file():
        raise UserError(
            f"{model} is not a file. Give a checkpoint (.pth) or an exported model (.onnx, .xml)."
        )
    from uav_mmyolo.inference.runtimes.pytorch import open_checkpoint

    return open_checkpoint(model, float32=float32, device=device)
