"""What runs a network. Each runtime is imported only when a model needs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from uav_mmyolo.compat.telemetry import opt_out_of_telemetry
from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.runtimes.base import Runtime
from uav_mmyolo.weights import SHIPPED, find_model

opt_out_of_telemetry()


def open_runtime(model: Path, float32: bool = False, device: str | None = None) -> Runtime:
    """The runtime that a model's suffix calls for.

    Args:
        float32: Forgo a lower precision that this hardware runs faster.
        device: For a checkpoint, as PyTorch names it. By default CUDA where present.
    """
    if not find_model(model).is_file():
        raise UserError(
            f"{model} is not a file. Give a checkpoint (.pth), an exported model (.onnx, .xml), "
            f"or the name of shipped weights: {', '.join(SHIPPED)}."
        )
    suffix = model.suffix.lower()
    if suffix in (".onnx", ".xml") and device not in (None, "cpu"):
        raise UserError(f"Exported models run on the CPU here. To use {device}, give the checkpoint.")
    if suffix == ".onnx":
        with needing_extra("onnx"):
            from uav_mmyolo.inference.runtimes.onnx_runtime import OnnxRuntime
        return OnnxRuntime(model)
    if suffix == ".xml":
        with needing_extra("openvino"):
            from uav_mmyolo.inference.runtimes.openvino_runtime import OpenVinoRuntime
        return OpenVinoRuntime(model, float32)
    with needing_full_install():
        from uav_mmyolo.inference.runtimes.pytorch import open_checkpoint
    return open_checkpoint(model, float32=float32, device=device)


class MissingExtra(UserError):
    """An optional library is not installed."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error}. Install it, or in the project's folder run: pip install '.[{extra}]'"
        ) from None


@contextmanager
def needing_full_install() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(f"{error}. Checkpoints need the full install: pip install .") from None
