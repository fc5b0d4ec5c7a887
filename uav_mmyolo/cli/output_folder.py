"""Choosing where a command writes."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from uav_mmyolo.errors import UserError
from uav_mmyolo.files import create_fresh_folder


def create_output_folder(
    wanted: Path | None,
    default_name: str,
    data_folders: Sequence[Path] = (),
    outputs: Sequence[str] | None = None,
) -> Path:
    """A folder outside `data_folders`. `wanted` gets a number if it holds any of `outputs`, or anything."""

    def is_in_data(folder: Path) -> bool:
        return any(folder.resolve().is_relative_to(data.resolve()) for data in data_folders)

    if wanted is None:
        default = Path("work_dirs", default_name)
        if is_in_data(default):
            return Path(tempfile.mkdtemp(prefix=f"{default_name}-"))
        return create_fresh_folder(default)
    if is_in_data(wanted):
        raise UserError(f"--out {wanted} is in the data folder, which is never written to. Choose another.")
    if wanted.is_dir() and not any(outputs is None or entry.name in outputs for entry in wanted.iterdir()):
        return wanted
    return create_fresh_folder(wanted if wanted.name not in ("", "..") else wanted / default_name)
