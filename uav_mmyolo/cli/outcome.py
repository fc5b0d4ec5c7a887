"""What a command hands back for printing."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """`text` is printed for people, `data` under `--json`. Without `ok` the exit code is 1."""

    text: str
    data: Any
    ok: bool = True
