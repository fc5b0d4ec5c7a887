"""Writing files without losing what was there."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is completely on disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def numbered_names(first: Path) -> Iterator[Path]:
    """`first`, `first-2`, `first-3`..."""
    yield first
    yield from (first.with_name(f"{first.name}-{number}") for number in itertools.count(2))


def create_fresh_folder(wanted: Path) -> Path:
    """Create the first of `wanted`'s numbered names that does not exist yet."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for folder in numbered_names(wanted):
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    return folder


def spreadsheet_text(text: str) -> str:
    """Mark a CSV cell that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
