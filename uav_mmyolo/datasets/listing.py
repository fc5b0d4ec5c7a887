"""Listing folders as people have them: any case of suffix, links, and litter from other systems."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

IMAGE_SUFFIXES = frozenset({".bmp", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
_FILE_SUFFIXES = IMAGE_SUFFIXES | {".txt", ".xml"}
_LITTER_PREFIXES = (".", "__MACOSX", "@eaDir", "~$")


def list_files(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """The files in `folder` with one of these lower-case suffixes, by name.

    Broken links are listed, so that whoever opens them reports them.
    """
    files = (entry.name for entry in _entries(folder) if not entry.is_dir(follow_symlinks=False))
    return [folder / name for name in sorted(files) if _suffix(name) in suffixes]


def list_folders(folder: Path) -> list[Path]:
    """The folders in `folder`, by name."""
    # Following a link costs a system call, and a data set may be nothing but links to files.
    entries = (
        entry
        for entry in _entries(folder)
        if not (entry.is_symlink() and _suffix(entry.name) in _FILE_SUFFIXES)
    )
    return [folder / name for name in sorted(entry.name for entry in entries if entry.is_dir())]


def walk_folders(top: Path) -> Iterator[Path]:
    """`top` and every folder below it. Links are followed, but no folder is visited twice."""
    seen: set[Path] = set()
    pending = [top]
    while pending:
        folder = pending.pop()
        if (real := folder.resolve()) not in seen:
            seen.add(real)
            yield folder
            pending += reversed(list_folders(folder))


def subfolder(folder: Path, *names: str) -> Path | None:
    """The first of these lower-case `names` that is a folder in `folder`, whatever its case there."""
    present = {found.name.lower(): found for found in list_folders(folder)}
    return next((present[name] for name in names if name in present), None)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [entry for entry in entries if not entry.name.startswith(_LITTER_PREFIXES)]


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
