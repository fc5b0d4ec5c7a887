"""Running a function right after a module is imported, without importing that module."""

import importlib.util
import pkgutil
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _AdaptingLoader:
    def __init__(self, loader: Any, adapter: str) -> None:
        self._loader = loader
        self._adapter = adapter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        pkgutil.resolve_name(self._adapter)(module)


class _AdaptingFinder:
    def __init__(self, adapters: dict[str, str]) -> None:
        self._adapters = adapters

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Taken out meanwhile, so that the search below goes to the other finders.
        adapter = self._adapters.pop(name, None)
        if adapter is None:
            return None
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._adapters[name] = adapter
        if spec is not None:
            spec.loader = _AdaptingLoader(spec.loader, adapter)  # type: ignore[assignment]
        return spec


def after_import(adapters: dict[str, str]) -> None:
    """Call each `"module:function"` value with the module that its key names, once that is loaded."""
    loaded = [name for name in adapters if name in sys.modules]
    sys.meta_path.insert(0, _AdaptingFinder({n: a for n, a in adapters.items() if n not in loaded}))
    for name in loaded:
        pkgutil.resolve_name(adapters[name])(sys.modules[name])


def replace_function(module: ModuleType, name: str, replacement: Any) -> None:
    """Replace a function, also in the modules of its package that have already imported it by name."""
    original = getattr(module, name)
    package = module.__name__.partition(".")[0]
    for other_name, other in list(sys.modules.items()):
        if other_name.partition(".")[0] == package and vars(other).get(name) is original:
            setattr(other, name, replacement)
