"""Filling a slot of a backbone or neck with the block that a config names."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from mmyolo.registry import MODELS
from torch import nn

from uav_mmyolo.errors import UserError

Slot = Mapping[str, Any]


def build_part(part: Slot, **place: Any) -> Any:
    """Build a registered module, telling it those facts about its place that its constructor asks for."""
    settings = {name: value for name, value in part.items() if name not in ("_scope_", "_delete_")}
    type_name = settings.pop("type")
    part_type = MODELS.get(type_name) if isinstance(type_name, str) else type_name
    if part_type is None:
        raise UserError(f"Nothing is registered as {type_name!r}. See docs/extending.md.")
    signature = inspect.signature(part_type)
    arguments = {name: fact for name, fact in place.items() if name in signature.parameters} | settings
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise UserError(f"{type_name}: {error}. It takes {', '.join(signature.parameters)}.") from None
    return part_type(**arguments)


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


def c2f_blocks(slot: Slot | None, shortcut: bool, feature_stride: int) -> Callable[[int], nn.Module]:
    """A `C2f`'s `make_block`. An empty slot gives YOLOv8's bottleneck."""
    place = {"shortcut": shortcut, "feature_stride": feature_stride}
    return lambda channels: build_slot(slot or {"type": "C2fBottleneck"}, in_channels=channels, **place)
