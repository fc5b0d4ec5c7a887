"""Finding a config and applying a user's options to it."""

import difflib
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

import uav_mmyolo.registry  # noqa: F401
from uav_mmyolo.errors import UserError
from uav_mmyolo.paths import shipped_configs
from uav_mmyolo.weights import SHIPPED

_FACTS = (
    "data_root",
    "classes",
    "imgsz",
    "max_epochs",
    "batch_size",
    "widen_factor",
    "deepen_factor",
    "ignore_regions",
)
# Read by MMEngine's runner, though our configs do not set them.
_OPTIONAL_SETTINGS = {
    "work_dir",
    "custom_hooks",
    "param_scheduler",
    "find_unused_parameters",
    "sync_bn",
    "launcher",
    "model_wrapper_cfg",
    "experiment_name",
    "compile",
    *("training_images", "licence"),  # From a checkpoint.
}


def find_config(path_or_name: str | Path) -> Path:
    path, shipped = Path(path_or_name), shipped_configs()
    if path.is_file():
        return path
    name = path.name.removesuffix(".py")
    if name in shipped and path.parts[0] in (path.name, "configs"):
        return shipped[name]
    if name in SHIPPED:
        raise UserError(
            f"{name} names weights, not a config. Give {SHIPPED[name]}; to fine-tune, add --weights {name}."
        )
    closest = difflib.get_close_matches(name, shipped, cutoff=0)
    raise UserError(f"{path} is neither a file nor a shipped config. The closest are {', '.join(closest)}.")


def load_config(path_or_name: str | Path, options: Mapping[str, Any] | None = None) -> Config:
    """Read a config, given by path or by a shipped config's name, and apply `--cfg-options` to it."""
    path = find_config(path_or_name)
    # So that `custom_imports` finds a module that lies beside the config.
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        config = Config.fromfile(path)
    except Exception as error:  # A config is the user's own code.
        cause = error.__cause__ or error
        raise UserError(f"{path} is not a valid config: {type(cause).__name__}: {cause}") from error
    if missing := [fact for fact in ("model", "classes", "imgsz") if fact not in config]:
        raise UserError(f"{path} sets no {missing[0]}. Inherit from uav_mmyolo::yolov8n_visdrone.py.")
    _refuse_misspelt_facts(config, path)
    for option, value in (options or {}).items():
        _check_option(config, option, value)
    try:
        config.merge_from_dict(dict(options or {}))
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(f"--cfg-options does not fit {path}: {error}") from error
    if not isinstance(config.imgsz, int) or not 32 <= config.imgsz <= 8192 or config.imgsz % 32:
        raise UserError(f"imgsz must be a multiple of 32, from 32 to 8192, not {config.imgsz}.")
    return config


def _refuse_misspelt_facts(config: Config, path: Path) -> None:
    """A variable that resembles a fact, and that nothing reads, would silently run another experiment."""
    for name in set(config) - {*_FACTS, *_OPTIONAL_SETTINGS}:
        meant = difflib.get_close_matches(name, _FACTS, n=1, cutoff=0.7)
        if meant and len(re.findall(rf"\b{re.escape(name)}\b", config.text)) == 1:
            raise UserError(f"{path} sets {name}, which nothing reads. Set {meant[0]}, or remove it.")


def _check_option(config: Config, option: str, value: Any) -> None:
    known = {*config, *_OPTIONAL_SETTINGS}
    if (name := option.partition(".")[0]) not in known:
        closest = ", ".join(difflib.get_close_matches(name, known, cutoff=0))
        raise UserError(f"--cfg-options {option}: there is no such setting. Closest: {closest}.")
    current: Any = config
    for key in option.split("."):
        current = current.get(key) if hasattr(current, "get") else None
    if (
        (isinstance(current, (int, float)) or current == "auto" == config.get(option))
        and isinstance(value, str)
        and value != "auto"
    ):
        wanted = "True or False" if isinstance(current, bool) else "a number"
        raise UserError(f"--cfg-options {option} takes {wanted}, not {value!r}.")
