"""Filling a slot of a backbone or neck with the block that a config names."""

import inspect
from collections.abc import Mapping
from typing import Any

from mmyolo.registry import MODELS
from torch import nn

from uav_mmyolo.errors import UserError

Slot = Mapping[str, Any]


def build_part(part: Slot, **place: Any) -> Any:
    """Build a registered module, telling it those facts about its place that its constructor asks for."""
    settings = {name: value for name, value in part.items() if name != "_scope_"}
    type_name = settings.pop("type")
    part_type = MODELS.get(type_name) if isinstance(type_name, str) else type_name
    if part_type is None:
        raise UserError(f"Nothing is registered as {type_name!r}. See docs/extending.md.")
    wanted = inspect.signature(part_type).parameters
    return part_type(**{**{name: fact for name, fact in place.items() if name in wanted}, **settings})


def build_slot(slot: Slot, **place: Any) -> nn.Module:
    """Build a block. An argument with a `type` of its own is built first, in the same place.

    Args:
        place: `in_channels`, and where they apply `out_channels`, `shortcut` and `feature_stride`.
    """
    inner_blocks = {
        name: build_slot(value, **place)
        for name, value in slot.items()
        if isinstance(value, Mapping) and "type" in value and not name.endswith("_cfg")
    }
    return build_part({**slot, **inner_blocks}, **place)
