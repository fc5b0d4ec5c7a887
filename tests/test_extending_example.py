"""Runs the example in docs/extending.md."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text()


def test_the_example_runs_as_written(cli, tmp_path, monkeypatch):
    for name, source in re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(source)
    info, train, heatmap = (shlex.split(line) for line in re.findall(r"^uav-mmyolo (.*)", PAGE, re.MULTILINE))
    monkeypatch.setattr(sys, "path", sys.path.copy())

    params = cli(*info, "--json").json()["params"]
    assert params == 3_012_782 + 2 * 256 * 32 + 32 + 256
    assert f"{params:,} parameters" in PAGE

    images, labels = (
        Path("data/visdrone/VisDrone2019-DET-train", part) for part in ("images", "annotations")
    )
    for folder in (images, labels):
        folder.mkdir(parents=True)
    for index in range(4):
        cv2.imwrite(str(images / f"{index}.jpg"), np.full((48, 64, 3), 40 * index, np.uint8))
        (labels / f"{index}.txt").write_text("10,10,30,20,1,4,0,0\n")
    trained = cli(*train, "--epochs", 1, "--imgsz", 64, "--batch-size", 2)
    assert trained.code == 0, trained.err

    # A new process, which knows the block only through --import.
    Path("photo.jpg").write_bytes((images / "0.jpg").read_bytes())
    opened = subprocess.run([sys.executable, "-m", "uav_mmyolo", *heatmap], capture_output=True, text=True)
    assert opened.returncode == 0, opened.stderr
    assert Path("work_dirs/heatmap/photo.jpg").is_file()
