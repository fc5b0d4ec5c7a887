"""The table that `ablate` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from uav_mmyolo.reports.tables import Cell, percent, text_table, write_table

_SCORES = {"P": "P (yolo)", "P_sd": "P sd", "R": "R (yolo)", "R_sd": "R sd"}
_SCORES |= {"AP50": "AP50", "AP50_sd": "AP50 sd", "AP": "AP", "AP_sd": "AP sd"}
_FACTS = {"protocol": "protocol", "params": "parameters", "imgsz": "imgsz"}
_FACTS |= {"gflops": "GFLOPs", "gflops_full": "GFLOPs in full"}
_FACTS |= {"latency_ms": "latency (ms)", "seeds": "seeds", "unfinished": "unfinished"}


def write_ablation_table(stem: Path, rows: Sequence[Mapping[str, Any]]) -> str:
    """Write `stem`.md and `stem`.csv, with scores in percent, and return the table for the terminal."""
    header = ["config", *_SCORES.values(), *_FACTS.values()]
    cells: list[list[Cell]] = [
        [row["config"], *(percent(row.get(key)) for key in _SCORES), *(row.get(key) for key in _FACTS)]
        for row in rows
    ]
    write_table(stem, header, cells, decimals=2)
    return text_table(header, cells, decimals=2)
