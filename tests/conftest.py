import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from uav_mmyolo.cli.main import main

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
