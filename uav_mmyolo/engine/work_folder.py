"""A run's folder: choosing it, keeping other runs out, and noting how the run was started."""

import itertools
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from mmengine.config import Config
from mmengine.dist import barrier, broadcast_object_list, is_main_process

from uav_mmyolo.compat.config_links import text_with_links
from uav_mmyolo.errors import UserError
from uav_mmyolo.files import atomic_write, create_fresh_folder, numbered_names
from uav_mmyolo.models.checkpoints import as_plain_data

DEFAULT_PARENT = Path("work_dirs")
FRAME_CACHE = ".frames"
_CONFIG, _OPTIONS = "config.py", "options.json"


def _lock(folder: Path) -> FileLock:
    # One per folder and process, so that it can be taken again from within.
    return FileLock(folder.absolute() / ".lock", is_singleton=True)


def latest_numbered(first: Path) -> Path:
    """Of `first`, `first-2`, `first-3`..., the last that holds a run. A failed start holds none."""
    folders = itertools.takewhile(Path.exists, numbered_names(first))
    return [first, *(folder for folder in folders if (folder / _OPTIONS).exists())][-1]


def create_for_all_ranks(wanted: Path) -> Path:
    folders = [create_fresh_folder(wanted) if is_main_process() else wanted]
    broadcast_object_list(folders)
    return folders[0]


def write_settings(folder: Path, config: Config, options: Mapping[str, Any]) -> None:
    """The whole config for people, and the options for `read_options`."""
    with atomic_write(folder / _CONFIG) as file:
        file.write(text_with_links(config).encode())
    with atomic_write(folder / _OPTIONS) as file:
        file.write(json.dumps(as_plain_data(options), indent=1).encode())


def read_options(folder: Path) -> dict[str, Any]:
    if (folder / _OPTIONS).is_file():
        return json.loads((folder / _OPTIONS).read_bytes())
    if not any(folder.glob("*.pth")):
        raise UserError(f"--resume: there is no run in {folder}. Give its folder as --work-dir.")
    return {}


def refuse_earlier_run(folder: Path) -> None:
    if any(folder.glob("*.pth")):
        raise UserError(f"{folder} holds another run. Add --resume, or choose another --work-dir.")
    present = [folder / name for name in (_CONFIG, _OPTIONS) if (folder / name).exists()]
    if len(present) == 1:  # A start that failed leaves both.
        raise UserError(f"A run would replace your {present[0]}. Choose another --work-dir.")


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
        if lock.lock_counter == 1:
            if not resume:
                refuse_earlier_run(folder)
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
