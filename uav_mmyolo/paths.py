"""Where the shipped configs are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them where mim looks for them; a checkout has them at its top.
CONFIG_ROOT = (_PACKAGE / ".mim" if (_PACKAGE / ".mim").is_dir() else _PACKAGE.parent) / "configs"


def shipped_configs() -> dict[str, Path]:
    """Every complete config, by name."""
    return {path.stem: path for path in sorted(CONFIG_ROOT.rglob("*.py")) if path.parent.name != "_base_"}
