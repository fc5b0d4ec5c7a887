"""The trained weights that ship in the package. They have a licence of their own, in NOTICE."""

import functools
import logging
from pathlib import Path

from uav_mmyolo.errors import UserError

FOLDER = Path(__file__).parent
NAMES = ("aerial_yolo_n",)


def find_model(model: Path) -> Path:
    """The file of the shipped weights that `model` names, or else `model`. A user's own file comes first."""
    if str(model) in NAMES and not model.is_file():
        name, model = model, FOLDER / f"{model}.pth"
        if own := sorted(name.glob("*.pth")):
            raise UserError(
                f"{name} names both the shipped weights and a folder of checkpoints here. "
                f"For your own, give {own[0]}. For the shipped ones, give {model}."
            )
        if not model.is_file():
            raise UserError(
                f"This installation lacks {model}. Install uav_mmyolo again, or give a checkpoint."
            )
    if is_shipped(model):
        _state_licence(model.stem)
    return model


def is_shipped(model: Path) -> bool:
    return model.absolute().parent == FOLDER


@functools.cache
def _state_licence(name: str) -> None:
    logging.getLogger(__name__).warning(
        "%s learnt from VisDrone, and is for non-commercial use only. See %s", name, FOLDER / "NOTICE"
    )
