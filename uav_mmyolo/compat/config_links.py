"""Links such as `"${imgsz}"` and `"${len(classes)}"`, which let a config state each fact once.

MMEngine evaluates a file's variables while it reads the file, so a child config or `--cfg-options`
that changes `imgsz` leaves every use of it behind. A link is followed after inheritance, and again
whenever the fact changes, until somebody sets that very place to something else.
"""

import copy
import re
from collections.abc import Iterator
from typing import Any

_LINK = re.compile(r"\$\{(?:len\((?P<counted>\w+)\)|(?P<fact>\w+))\}")
_NO_LINK = object()

Place = tuple[str | int, ...]


class ConfigLinks:
    """Remembers, for one config, where its links were and what it put there."""

    def __init__(self) -> None:
        self._followed: dict[Place, tuple[str, Any]] = {}

    def follow(self, config: dict[str, Any]) -> None:
        followed = {}
        for container, place, value in _settings(config, ()):
            link, filled = self._followed.get(place, (value, value))
            fact = _fact(link, config) if len(place) > 1 else _NO_LINK
            if fact is _NO_LINK or value not in (filled, fact):  # Set by hand, perhaps to another link.
                link, fact = value, _fact(value, config) if len(place) > 1 else _NO_LINK
            if fact is not _NO_LINK:
                container[place[-1]] = copy.deepcopy(fact)
                followed[place] = link, copy.deepcopy(fact)
        self._followed = followed

    def put_back(self, config: dict[str, Any]) -> None:
        for container, place, value in _settings(config, ()):
            link, filled = self._followed.get(place, (value, value))
            container[place[-1]] = link if value == filled else value


def text_with_links(config: Any) -> str:
    """A config as one file, in which the facts can still be changed."""
    unlinked = copy.deepcopy(config)
    vars(unlinked)["_links"].put_back(unlinked._cfg_dict)
    return unlinked.pretty_text


def _fact(link: Any, config: dict[str, Any]) -> Any:
    match = _LINK.fullmatch(link) if isinstance(link, str) else None
    if not match or (name := match["fact"] or match["counted"]) not in config:
        return _NO_LINK
    return len(config[name]) if match["counted"] else config[name]


def _settings(container: Any, place: Place) -> Iterator[tuple[Any, Place, Any]]:
    # Plain dict access: MMEngine's own would build the objects of a lazy config.
    for key, value in list(dict.items(container) if isinstance(container, dict) else enumerate(container)):
        if isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, dict) for v in value)):
            yield from _settings(value, (*place, key))
        elif isinstance(value, (str, int, float, list, tuple)) or value is None:
            yield container, (*place, key), value
