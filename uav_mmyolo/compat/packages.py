"""Finding installed packages without `pkg_resources`, which setuptools no longer has."""

import importlib.util
from pathlib import Path
from types import ModuleType

from uav_mmyolo.compat.import_hooks import replace_function


def _module_file(package: str) -> str | None:
    spec = importlib.util.find_spec(package.replace("-", "_"))
    return spec.origin if spec else None


def is_installed(package: str) -> bool:
    return _module_file(package) is not None


def get_installed_path(package: str) -> str:
    module_file = _module_file(package)
    if module_file is None:
        raise ModuleNotFoundError(f"{package} is not installed")
    return str(Path(module_file).parent)


def drop_pkg_resources(package_utils: ModuleType) -> None:
    replace_function(package_utils, "is_installed", is_installed)
    replace_function(package_utils, "get_installed_path", get_installed_path)
