"""The trained weights that ship in the package. They have a licence of their own, in NOTICE."""

import functools
import logging
from pathlib import Path

from uav_mmyolo.errors import UserError

FOLDER = Path(__file__).parent
# Each name, and the config that fine-tunes it.
SHIPPED = {"aerial_yolo_n": "aerial_yolo_n_visdrone"}


def find_model(model: Path) -> Path:
    """The file of the shipped weights that `model` names, or else `model`. A user's own file comes first."""
    if str(model) not in SHIPPED or model.is_file():
        return model
    shipped = FOLDER / f"{model}.pth"
    if own := sorted(model.glob("*.pth")):
        raise UserError(
            f"{model} names both the shipped weights and a folder of checkpoints here. "
            f"For your own, give {own[0]}. For the shipped ones, give {shipped}."
        )
    if not shipped.is_file():
        raise UserError(f"This installation lacks {shipped}. Install uav_mmyolo again, or give a checkpoint.")
    return shipped


@functools.cache
def state_licence(licence: str) -> None:
    """Once in a process. The text comes from a model's file, so it is quoted."""
    logging.getLogger(__name__).warning("The licence of these weights: %.300r", licence)
