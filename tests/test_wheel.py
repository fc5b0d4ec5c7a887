"""What a new user runs first, from a wheel and away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest

ROOT = Path(__file__).parents[1]
PROGRAM = """
import sys
def refuse_network(event, details):
    assert event not in ("socket.connect", "socket.getaddrinfo"), details
sys.addaudithook(refuse_network)
import uav_mmyolo.cli.main as cli
assert 'site' in cli.__file__
sys.exit(cli.main())
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("build") / "source", tmp_path_factory.mktemp("site")
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "data", "work_dirs", "build", "*.egg-info")
    )
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    shutil.rmtree(source)
    return site


@pytest.fixture
def installed(site, tmp_path):
    def run(*argv):
        command = [sys.executable, "-c", PROGRAM, *map(str, argv), "--json"]
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stderr

    return run


def test_the_wheel_holds_what_is_not_code(site):
    for name in (
        ".mim/model-index.yml",
        ".mim/tools/train.py",
        "weights/NOTICE",
        "weights/aerial_yolo_n.pth",
    ):
        assert (site / "uav_mmyolo" / name).is_file()


def test_the_demo_learns(installed, tmp_path):
    scores, _ = installed("demo")
    assert scores["coco"]["AP50"] >= 0.5
    assert (tmp_path / "work_dirs" / "demo" / "detections.jpg").is_file()


def test_the_shipped_weights_find_cars_offline(installed, shared_data, tmp_path):
    with av.open(shared_data / "footage" / "junction.mp4") as clip:
        next(clip.decode(video=0)).to_image().save(tmp_path / "frame.png")
    summary, log = installed("predict", "aerial_yolo_n", "frame.png")
    assert summary["counts"]["car"] >= 5
    assert log.count("non-commercial") == 1
