"""The demo, from a wheel and away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_demo_learns_from_an_installed_wheel(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "data", "work_dirs", "build", "*.egg-info")
    )
    install = [
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, *install], check=True)
    shutil.rmtree(source)
    assert (site / "uav_mmyolo" / ".mim" / "model-index.yml").is_file()
    assert (site / "uav_mmyolo" / ".mim" / "tools" / "train.py").is_file()

    program = "import sys, uav_mmyolo.cli.main as cli; assert 'site' in cli.__file__; sys.exit(cli.main())"
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-c", program, "demo", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["coco"]["AP50"] >= 0.5
    assert (tmp_path / "work_dirs" / "demo" / "detections.jpg").is_file()
