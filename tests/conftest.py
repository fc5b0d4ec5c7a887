import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from uav_mmyolo.cli.main import main
from uav_mmyolo.datasets.synthetic import draw_dataset

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real sample data is absent")
    return SHARED_DATA


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, inside a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(*argv):
        code = main([str(word) for word in argv])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run


@pytest.fixture(scope="session")
def drawn_data(tmp_path_factory):
    """A small YOLO data set of drawn scenes. Five validation images divide among no number of ranks."""
    root = tmp_path_factory.mktemp("drawn") / "data"
    draw_dataset(root, {"train": 16, "val": 5})
    return root


@pytest.fixture(scope="session")
def tiny_run(drawn_data):
    """Arguments of `train` that make an epoch take a fraction of a second, in two optimiser steps."""
    options = [
        "widen_factor=0.0625",
        "optim_wrapper.nominal_batch_size=8",
        "default_hooks.logger.tensorboard=False",
    ]
    return ["--data", str(drawn_data), "--imgsz", "64", "--batch-size", "4", "--cfg-options", *options]
