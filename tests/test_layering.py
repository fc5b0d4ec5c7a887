"""Imports point one way."""

import ast
from pathlib import Path

import uav_mmyolo

# A module may import from its own part and from the parts after it.
ORDER = ["cli", "engine", "inference", "reports", "evaluation", "datasets", "models", "compat", "geometry"]
ORDER += ["weights"]
PACKAGE = Path(uav_mmyolo.__file__).parent


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                steps = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if steps[0] == "uav_mmyolo" and len(steps) > 1 and steps[1] in ORDER:
                    yield steps[1]


def test_no_part_imports_one_above_it():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {imported}"
        for place, part in enumerate(ORDER)
        for path in (PACKAGE / part).rglob("*.py")
        for imported in imported_parts(path)
        if ORDER.index(imported) < place
    ]
    assert upward == []
