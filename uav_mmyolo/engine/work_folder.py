"""Choosing a run's folder, and keeping other runs out of it."""

import itertools
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from mmengine.dist import barrier, is_main_process

from uav_mmyolo.errors import UserError

DEFAULT_PARENT = Path("work_dirs")
FRAME_CACHE = ".frames"


def _lock(folder: Path) -> FileLock:
    # One per folder and process, so that it can be taken again from within.
    return FileLock(folder.absolute() / ".lock", is_singleton=True)


def default_folder(name: str, resume: bool) -> Path:
    """The first of `work_dirs/name`, `name-2`... that no run has used, or to resume, the last used."""
    numbered = (DEFAULT_PARENT / (f"{name}-{n}" if n > 1 else name) for n in itertools.count(1))
    latest = DEFAULT_PARENT / name
    for folder in numbered:
        if not folder.exists():
            break
        latest = folder
    return latest if resume else folder


def refuse_earlier_run(folder: Path) -> None:
    if any(folder.glob("*.pth")):
        raise UserError(f"{folder} holds another run. Add --resume, or choose another --work-dir.")


@contextmanager
def claimed(folder: Path, resume: bool) -> Iterator[None]:
    """Hold `folder` for one run of all ranks. Unless it resumes, the folder must have no checkpoints."""
    if not is_main_process():
        barrier()
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    lock = _lock(folder)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another run is using {folder}. Choose another --work-dir.") from None
    try:
        if not resume:
            refuse_earlier_run(folder)
        if lock.lock_counter == 1:
            _sweep(folder)  # After a kill.
        barrier()
        yield
    finally:
        if lock.lock_counter == 1:
            _sweep(folder)
        lock.release()


def _sweep(folder: Path) -> None:
    shutil.rmtree(folder / FRAME_CACHE, ignore_errors=True)
    for partial in folder.glob(".*.partial"):
        partial.unlink()
