"""Opening checkpoints, stock MMYOLO's included, without running code from them."""

import contextlib
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from uav_mmyolo.errors import UserError
from uav_mmyolo.weights import SHIPPED, find_model, state_licence

_CAN_RENAME_GLOBALS = torch.__version__ >= "2.6"


class _Skipped:
    """Takes the place of an object in MMEngine's log history, and does nothing."""

    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def _stock_checkpoint_globals() -> list[Any]:
    """What MMEngine pickles beside the weights. The real `getattr` would let a file reach anything."""
    history = ["mmengine.logging.history_buffer.HistoryBuffer", "builtins.getattr"]
    builders = {"_reconstruct": np.zeros(0).__reduce__()[0], "scalar": np.float64().__reduce__()[0]}
    return [
        *((_Skipped, name) for name in history),
        *(
            (f, f"numpy.{core}.multiarray.{name}")
            for name, f in builders.items()
            for core in ("core", "_core")
        ),
        *(type(np.dtype(number)) for number in ("float32", "float64", "int32", "int64")),
        np.ndarray,
        np.dtype,
    ]


def load_plain_data(path: Path) -> dict[str, Any]:
    """Read the tensors and plain data of a `torch.save` file onto the CPU, skipping its log history.

    `path` may be the name of shipped weights, so whatever opens a checkpoint takes those too.
    """
    path = find_model(path)
    if not path.is_file():
        raise UserError(f"{path}: no such file. Give a checkpoint, or shipped weights: {', '.join(SHIPPED)}.")
    with contextlib.ExitStack() as stack:
        if _CAN_RENAME_GLOBALS:
            stack.enter_context(torch.serialization.safe_globals(_stock_checkpoint_globals()))
        try:
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:  # A damaged archive fails in many ways.
            raise UserError(
                f"{path} is damaged, is no PyTorch checkpoint, or holds objects that would run code when "
                "opened (as Ultralytics' files do). Only tensors and plain data are read."
            ) from error
    if not isinstance(checkpoint, dict):
        raise UserError(f"{path} holds a {type(checkpoint).__name__}, not a checkpoint.")
    if isinstance(meta := checkpoint.get("meta"), dict) and meta.get("licence"):
        state_licence(str(meta["licence"]))
    if "message_hub" in checkpoint:
        checkpoint["message_hub"]["log_scalars"] = {}
    return checkpoint


def load_checkpoints_safely(checkpoints: ModuleType) -> None:
    """From torch 2.6 on, MMEngine's loader fails on MMEngine's own files."""

    def load_local(filename: str, map_location: Any = None) -> dict[str, Any]:
        return load_plain_data(Path(filename).expanduser())

    patterns = [""] if _CAN_RENAME_GLOBALS else [f"{name}$" for name in SHIPPED]
    checkpoints.CheckpointLoader.register_scheme(patterns, load_local, force=True)
