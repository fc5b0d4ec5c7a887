"""Label files as text, and as tables of numbers that remember their line numbers."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from uav_mmyolo.datasets.readers.problems import DataProblems

MAX_LABEL_BYTES = 16 << 20  # One image's labels, or a description such as data.yaml.
MAX_INDEX_BYTES = 2 << 30  # A file that covers a whole split.
_LINES_NAMED = 10


def read_bytes(path: Path, limit: int = MAX_LABEL_BYTES) -> bytes:
    try:
        with path.open("rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise DataProblems(f"{path}: the file is over the limit of {limit >> 20:,} MiB. Divide it.")
            return file.readall()
    except OSError as error:
        raise DataProblems(f"{path}: {error.strerror}. Restore the file, or remove it.") from None


def read_text(path: Path, limit: int = MAX_LABEL_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataProblems(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def read_lines(path: Path, limit: int = MAX_LABEL_BYTES) -> list[tuple[int, str]]:
    """(line number, text) of each line that is not blank, less outer spaces and trailing commas."""
    numbered = enumerate(read_text(path, limit).splitlines(), 1)
    return [(number, text) for number, line in numbered if (text := line.strip().rstrip(",; \t"))]


class LabelRows:
    """The rows of one label file. Faults are gathered by `reject`, and raised together by `finish`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = read_lines(path)
        self._problems: list[str] = []
        self._rejected: set[int] = set()

    def table(self, columns: str, delimiter: str | None = None) -> np.ndarray:
        """(N, C) float64, for rows like `columns`. Other rows are rejected, and read as zeros."""
        width = len(columns.split(delimiter))
        table = self.uniform_table(width, delimiter)
        if table is None:
            rows = [parse_numbers(_fields(text, delimiter)) for _, text in self.lines]
            self.reject(np.array([len(row) != width for row in rows]), f"Write {width} numbers: {columns}.")
            table = np.array([row if len(row) == width else [0.0] * width for row in rows])
        return table

    def uniform_table(self, width: int, delimiter: str | None = None) -> np.ndarray | None:
        """(N, width) float64, parsed in one call, or None unless every row is `width` finite numbers."""
        if not self.lines:
            return np.zeros((0, width))
        try:
            table = np.loadtxt([text for _, text in self.lines], delimiter=delimiter, comments=None, ndmin=2)
        except ValueError:
            return None
        return table if table.shape[1] == width and np.isfinite(table).all() else None

    def reject(self, faulty: np.ndarray, remedy: str) -> None:
        """Report the rows of an (N,) or (N, C) bool mask as one problem, each for its first fault only."""
        if not np.count_nonzero(faulty):
            return
        rows = sorted(set(faulty.nonzero()[0].tolist()) - self._rejected)
        if not rows:
            return
        self._rejected.update(rows)
        number, text = self.lines[rows[0]]
        problem = f"{self.path}:{number}: cannot use {text[:60]!r}. {remedy}"
        if others := [str(self.lines[row][0]) for row in rows[1 : _LINES_NAMED + 1]]:
            problem += f" Likewise line {', '.join(others)}{'...' if len(rows) > _LINES_NAMED + 1 else '.'}"
        self._problems.append(problem)

    def finish(self) -> None:
        if self._problems:
            raise DataProblems(*self._problems)


def parse_numbers(fields: Iterable[Any]) -> list[float]:
    """The fields as numbers, or none at all unless every one is a finite number."""
    try:
        numbers = list(map(float, fields))
    except (ValueError, TypeError, OverflowError):
        return []
    return numbers if abs(sum(numbers)) < float("inf") else []


def _fields(text: str, delimiter: str | None) -> list[str]:
    """A spreadsheet may save a comma-separated row with semicolons, tabs or quotes."""
    return re.split(r"[,;\t]", text.replace('"', "")) if delimiter else text.split()


def outside(values: np.ndarray, lowest: int, highest: int) -> np.ndarray:
    """Mask of the values that are not whole numbers from `lowest` to `highest`."""
    return (values < lowest) | (values > highest) | (values != np.floor(values))
