"""Reading a data set from its folder, whatever the format. Nothing is written, and torch is not needed.

A format is a module whose `find(folder)` gives a Layout, or None if the folder is not of that format.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from uav_mmyolo.datasets.readers.discovery import find_layout
from uav_mmyolo.datasets.readers.indexing import Indexer
from uav_mmyolo.datasets.readers.layout import SPLIT_NAMES
from uav_mmyolo.datasets.readers.problems import DataProblems
from uav_mmyolo.datasets.records import DataSet

__all__ = ["DataProblems", "read_dataset"]


def read_dataset(root: Path, splits: Sequence[str] | None = None, decode_images: bool = False) -> DataSet:
    """Read and check a data set. All faults are raised together, as DataProblems.

    Args:
        splits: Read only these, of those present. Where `val` is wanted but absent, `train` is read in
            its place, for `ensure_validation` to divide.
        decode_images: Decode every image, to find damage that its header does not show. Do so before
            training.
    """
    root = Path(os.path.normpath(Path(root).expanduser().absolute()))
    layout = find_layout(root)
    present = [name for name in SPLIT_NAMES if name in layout.splits]
    wanted = set(present if splits is None else splits)
    if "val" in wanted and "val" not in present:
        wanted.add("train")
    indexer = Indexer(root, decode_images)
    read = {name: indexer.read_split(name, layout.splits[name]) for name in present if name in wanted}
    if indexer.problems:
        raise DataProblems(*dict.fromkeys(indexer.problems))
    unread = tuple(name for name in present if name not in wanted)
    notes = layout.notes + indexer.notes
    return DataSet(root, layout.format, layout.classes, layout.category_ids, read, notes, unread)
