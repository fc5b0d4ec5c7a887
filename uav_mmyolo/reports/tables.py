"""Tables for the terminal, for Markdown and for spreadsheets."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from uav_mmyolo.files import atomic_write, spreadsheet_text

Cell = str | int | float | None
Rows = Sequence[Sequence[Cell]]

# An underscore inside a word, as in a config's name, is no markup.
MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def format_scores(scores: Mapping[str, Mapping[str, float | None]], headline: str) -> str:
    """Scores in percent, a line for each protocol, the headline's first."""
    protocols = sorted(scores, key=lambda protocol: protocol != headline)
    lines = [f"Scores in percent. The headline protocol for this data is {headline}."]
    for protocol in protocols:
        cells = (f"{key} {_shown(percent(value), 1):>4}" for key, value in scores[protocol].items())
        lines.append(f"  {protocol:<{max(map(len, protocols))}}   {'   '.join(cells)}")
    return "\n".join(lines)


def percent(fraction: float | None) -> float | None:
    """None stands for an undefined score, and NaN becomes None."""
    return None if fraction is None or fraction != fraction else 100 * float(fraction)


def one_line(text: str) -> str:
    """Without line breaks and control characters."""
    return "".join(character if character.isprintable() else " " for character in text)


def text_table(header: Sequence[str], rows: Rows, decimals: int = 1) -> str:
    """Aligned columns for the terminal. Numbers align right, and None shows as a dash."""
    lines, _ = _aligned(header, rows, decimals, escape=str)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def markdown_table(header: Sequence[str], rows: Rows, decimals: int = 1) -> str:
    """As `text_table`, in Markdown. Markup inside a cell is escaped."""
    lines, numeric = _aligned(header, rows, decimals, escape=lambda text: MARKUP.sub(r"\\\g<0>", text))
    rule = ["-" * (_width(cell) - 1) + (":" if right else "-") for cell, right in zip(lines[0], numeric)]
    return "\n".join(f"| {' | '.join(line)} |" for line in [lines[0], rule, *lines[1:]])


def csv_table(header: Sequence[str], rows: Rows) -> str:
    """Numbers stay numbers, to six decimals. Text never becomes a formula, and None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in [header, *rows]:
        rounded = (round(cell, 6) if isinstance(cell, float) else cell for cell in row)
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in rounded)
    return text.getvalue()


def write_table(stem: Path, header: Sequence[str], rows: Rows, decimals: int = 1) -> None:
    """Write `stem`.md and `stem`.csv."""
    with atomic_write(stem.with_name(f"{stem.name}.md")) as file:
        file.write(f"{markdown_table(header, rows, decimals)}\n".encode())
    with atomic_write(stem.with_name(f"{stem.name}.csv")) as file:
        file.write(csv_table(header, rows).encode("utf-8-sig"))  # Excel reads UTF-8 only after the mark.


def _aligned(
    header: Sequence[str], rows: Rows, decimals: int, escape: Callable[[str], str]
) -> tuple[list[list[str]], list[bool]]:
    """The padded cells of each line, and for each column whether it holds only numbers."""
    numeric = [not any(isinstance(row[column], str) for row in rows) for column in range(len(header))]
    lines = [[escape(_shown(cell, decimals)) for cell in row] for row in [header, *rows]]
    for column, right in enumerate(numeric):
        width = max(3, *(_width(line[column]) for line in lines))
        for line in lines:
            padding = " " * (width - _width(line[column]))
            line[column] = padding + line[column] if right else line[column] + padding
    return lines, numeric


def _shown(cell: Cell, decimals: int) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, str):
        return one_line(cell)
    return f"{cell:,.{decimals}f}" if isinstance(cell, float) else f"{cell:,}"


def _width(text: str) -> int:
    """Terminal columns: two for a Chinese character, none for a combining accent."""
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else not unicodedata.combining(character)
        for character in text
    )
