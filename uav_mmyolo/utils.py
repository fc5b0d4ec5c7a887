"""The entry point that `mmengine.hub.get_model` looks for in an OpenMMLab package."""

import mmyolo.utils

import uav_mmyolo.registry  # noqa: F401


def register_all_modules(init_default_scope: bool = True) -> None:
    mmyolo.utils.register_all_modules(init_default_scope)
