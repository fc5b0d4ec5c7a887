"""Turning a checkpoint's description of its model into a config, without trusting it.

MMEngine imports whatever an unknown `type` names, mmcv evaluates the type of an NMS, and some upstream
classes execute or download the files that their arguments name.
"""

import importlib
import re
from typing import Any

from mmengine.config import Config

from uav_mmyolo.errors import UserError
from uav_mmyolo.paths import CONFIG_ROOT

FORMAT_VERSION = 1

_SCOPES = ("mmyolo", "mmdet")
_DROPPED_KEYS = ("init_cfg", "pretrained", "_borrow_")
_OPERATORS = ("nms", "soft_nms", "RoIAlign", "RoIPool")  # Named by `type`, but in no registry.
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_OPENS_FILES = re.compile(r"\.(tracking|language_models|kd_one_stage|lad|atss_vlfusion_head)\b")


def described_config(checkpoint: dict[str, Any], source: str) -> Config:
    """The baseline's config with the model, classes and input size that `checkpoint` describes."""
    meta = checkpoint.get("meta", {})
    version = meta.get("format_version") if isinstance(meta, dict) else None
    if version is None:
        raise UserError(
            f"{source} does not describe its model as plain data, so uav_mmyolo did not write it. "
            "Give its config too (tools/test.py CONFIG CHECKPOINT), or fine-tune it with train --weights."
        )
    if version != FORMAT_VERSION:
        raise UserError(f"{source} has format version {version}. Upgrade uav_mmyolo to open it.")
    config = Config.fromfile(CONFIG_ROOT / "yolov8n_visdrone.py")
    try:
        config.merge_from_dict(stated_facts(meta))
        config.model = _checked(meta["model"], source)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{source}: the description of its model is damaged ({error!r}).") from error
    return config


def stated_facts(meta: dict[str, Any]) -> dict[str, Any]:
    """The top-level config facts that a checkpoint of ours records, forced to their types."""
    return {
        "classes": tuple(map(str, meta["dataset_meta"]["classes"])),
        "imgsz": int(meta["imgsz"]),
        "data_root": str(meta["data_root"]),
        "source_long_side": int(meta.get("source_long_side") or 0) or None,
        "training_images": stated_training_images(meta),
        "licence": stated_licence(meta),
    }


def stated_training_images(meta: dict[str, Any]) -> str | None:
    """The fingerprints of all that a checkpoint has learnt from, if it records them."""
    text = meta.get("training_images")
    return text if isinstance(text, str) and _BASE64.fullmatch(text) else None


def stated_licence(meta: dict[str, Any]) -> str | None:
    """The terms that weights inherit from their data, and pass on to exports and fine-tuned models."""
    text = meta.get("licence")
    return text if isinstance(text, str) else None


def stated_normalisation(meta: dict[str, Any]) -> dict[str, tuple[float, ...]]:
    """The `mean` and `std` that a checkpoint's weights expect, if they are not the defaults."""
    preprocessor = meta.get("model", {}).get("data_preprocessor", {})
    return {key: tuple(map(float, preprocessor[key])) for key in ("mean", "std") if key in preprocessor}


def _checked(node: Any, source: str) -> Any:
    if isinstance(node, (list, tuple)):
        return type(node)(_checked(item, source) for item in node)
    if isinstance(node, str) and node.startswith("${"):
        raise ValueError(f"a link, {node}, could lead past these checks")
    if not isinstance(node, dict):
        return node
    if node.get("_scope_", "mmyolo") not in _SCOPES or _is_unknown(node.get("type", "nms")):
        raise UserError(
            f"{source} names the part {node.get('type')!r}, which is not registered or not safe to build. "
            "If it is your own block, add --import with the module that registers it."
        )
    return {key: _checked(value, source) for key, value in node.items() if key not in _DROPPED_KEYS}


def _is_unknown(type_name: Any) -> bool:
    if type_name in _OPERATORS:
        return False
    scope, _, name = str(type_name).rpartition(".")
    if scope and scope not in _SCOPES:
        return True
    for package in (scope,) if scope else _SCOPES:
        registries = importlib.import_module(f"{package}.registry")
        for registry in (registries.MODELS, registries.TASK_UTILS):
            registry.import_from_location()
            if part := registry.module_dict.get(name) or registry.parent.module_dict.get(name):
                return bool(part.__module__.startswith("mmdet.") and _OPENS_FILES.search(part.__module__))
    return True
