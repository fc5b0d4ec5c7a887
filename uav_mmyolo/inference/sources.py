"""Finding the images and videos that a user's paths stand for."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from uav_mmyolo.datasets.listing import IMAGE_SUFFIXES, list_files, list_folders
from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.frames import Frame

VIDEO_SUFFIXES = frozenset(
    {".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"}
)
UNREAD_PHOTO_SUFFIXES = frozenset({".arw", ".avif", ".cr2", ".cr3", ".dng", ".heic", ".heif", ".nef"})
DETECTIONS_FILE, PICTURES_FOLDER = "detections.jsonl", "pictures"


@dataclass(frozen=True)
class Source:
    """`name` is a relative path without a suffix, which no other source of the run has."""

    path: Path
    name: str


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def read_frames(path: Path) -> Iterator[Frame]:
    if is_video(path):
        from uav_mmyolo.inference.video import read_video  # Loads FFmpeg.

        return read_video(path)
    return iter([Frame(path, path)])


def find_sources(paths: Iterable[Path]) -> tuple[list[Source], list[UserError]]:
    """Each file once, in order, with folders searched to any depth; and what could not be listed."""
    files: dict[Path, Path] = {}
    problems: list[UserError] = []
    for path in paths:
        found = list(_walk(path, set(), problems)) if path.is_dir() else [path] if path.exists() else []
        if not found:
            cause = "the folder holds no images or videos" if path.is_dir() else "no such file or folder"
            problems.append(UserError(f"{path}: {cause}. Check the path."))
        for file in found:
            files.setdefault(Path(os.path.normpath(file.absolute())), file)
    return [Source(path, name) for path, name in zip(files.values(), _unique_names(list(files)))], problems


def _walk(folder: Path, seen: set[Path], problems: list[UserError]) -> Iterator[Path]:
    """Leaves out the pictures of earlier runs, and goes on past a folder that cannot be read."""
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    try:
        files, subfolders = list_files(folder, IMAGE_SUFFIXES | VIDEO_SUFFIXES), list_folders(folder)
        unread = list_files(folder, UNREAD_PHOTO_SUFFIXES)
    except OSError as error:
        problems.append(UserError(f"{folder}: {error.strerror}. Check the folder's permissions."))
        return
    stems = {file.stem for file in files}  # Cameras save a JPEG beside each raw file, if asked to.
    problems += [
        UserError(f"{file}: this format is not read. Convert it to JPEG.")
        for file in unread
        if file.stem not in stems
    ]
    yield from files
    for subfolder in subfolders:
        if subfolder.name != PICTURES_FOLDER or not (folder / DETECTIONS_FILE).exists():
            yield from _walk(subfolder, seen, problems)


def _unique_names(files: list[Path]) -> Iterator[str]:
    """Paths below the folder that holds them all. Names that differ only in suffix or case get a number."""
    parents = {file.parent.parts for file in files}
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*parents))))
    uses: Counter[str] = Counter()
    for file in files:
        name = plain = "/".join([*file.parent.parts[max(1, shared) :], file.stem])
        while uses[name.casefold()]:
            uses[plain.casefold()] += 1
            name = f"{plain}-{uses[plain.casefold()]}"
        uses[name.casefold()] += 1
        yield name
