"""Teaching MMEngine's configs about this package: `uav_mmyolo::` paths, links and borrowed parts."""

import sys
from types import ModuleType
from typing import Any

from uav_mmyolo.compat.config_links import ConfigLinks
from uav_mmyolo.compat.import_hooks import replace_function
from uav_mmyolo.paths import CONFIG_ROOT

_PACKAGE = "uav_mmyolo"
_PREFIX = f"{_PACKAGE}::"
_BORROW_KEY = "_borrow_"


def adapt_config_module(config_module: ModuleType) -> None:
    _accept_our_package(config_module)
    _resolve_links(config_module.Config)


def _accept_our_package(config_module: ModuleType) -> None:
    utils = sys.modules["mmengine.config.utils"]
    utils.MODULE2PACKAGE[_PACKAGE] = _PACKAGE
    split_path = utils._get_package_and_cfg_path
    locate_base = config_module.Config._get_cfg_path

    def split_our_path(path: str) -> tuple[str, str]:
        # Upstream insists on a slash, and our main configs are in no folder.
        return (_PACKAGE, path.removeprefix(_PREFIX)) if path.startswith(_PREFIX) else split_path(path)

    def locate_our_base(path: str, child: str) -> tuple[str, str | None]:
        if path.startswith(_PREFIX):
            return str(CONFIG_ROOT / path.removeprefix(_PREFIX)), None  # We have no scope of our own.
        return locate_base(path, child)

    replace_function(utils, "_get_package_and_cfg_path", split_our_path)
    config_module.Config._get_cfg_path = staticmethod(locate_our_base)


def _resolve_links(config_type: Any) -> None:
    initialise, merge, assign = config_type.__init__, config_type.merge_from_dict, config_type.__setattr__

    def follow(config: Any) -> None:
        vars(config).setdefault("_links", ConfigLinks()).follow(config._cfg_dict)

    def initialise_and_follow(config: Any, *args: Any, **kwargs: Any) -> None:
        initialise(config, *args, **kwargs)
        _borrow_parts(config)
        follow(config)

    def merge_and_follow(config: Any, *args: Any, **kwargs: Any) -> None:
        merge(config, *args, **kwargs)
        follow(config)

    def assign_and_follow(config: Any, name: str, value: Any) -> None:
        assign(config, name, value)
        follow(config)

    config_type.__init__ = initialise_and_follow
    config_type.merge_from_dict = merge_and_follow
    config_type.__setattr__ = assign_and_follow


def _borrow_parts(config: Any) -> None:
    """Let a top-level part inherit from the part of the same name in another config.

    `_base_` cannot do that: it takes whole files, and refuses two that both set, say, the data loaders.
    """
    for name, part in dict.items(config._cfg_dict):
        while isinstance(part, dict) and _BORROW_KEY in part:  # The lender may have borrowed too.
            source, _ = config._get_cfg_path(part.pop(_BORROW_KEY), config.filename or "")
            config._cfg_dict[name] = config._merge_a_into_b(part, config._file2dict(source)[0][name])
            part = dict.get(config._cfg_dict, name)
