from pathlib import Path

import pytest

from tests.datasets.writers import NAMES, SAMPLE, write_image, write_lines, write_yolo


@pytest.fixture
def root(tmp_path):
    write_yolo(tmp_path / "set", SAMPLE)
    return tmp_path / "set"


def test_json_counts_the_splits_as_they_are_on_disk(cli, tmp_path):
    write_yolo(tmp_path / "set", {"train": SAMPLE["train"]})
    write_image(tmp_path / "set/images/test/z.jpg")
    summary = cli("data", "set", "--json", "--no-pictures", "--imgsz", 128).json()
    assert (summary["format"], summary["classes"]) == ("yolo", NAMES)
    counts = {
        name: (split["images"], split["boxes"], split["labelled"])
        for name, split in summary["splits"].items()
    }
    assert counts == {"train": (2, 3, True), "test": (1, 0, False)}
    assert summary["splits"]["train"]["median_size"] == pytest.approx(2 * (16 * 24) ** 0.5)
    assert "no val split" in summary["notes"][0]
    assert not Path("work_dirs").exists()


def test_pictures_never_replace_earlier_ones(cli, root):
    write_lines(root / "data.yaml", [r"names: ['$\bad{$', 汽车, van]"])
    assert "Pictures: work_dirs/data-set\n" in cli("data", root).out
    folder = Path(cli("data", root, "--json").json()["pictures"])
    assert folder.name == "data-set-2"
    assert sorted(path.name for path in folder.iterdir()) == [
        "statistics.png",
        "train-1-b.jpg",
        "train-2-a.jpg",
        "val-1-c.jpg",
    ]


def test_nothing_is_written_into_the_data_folder(cli, root, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(root)
    before = set(root.rglob("*"))
    assert Path(cli("data", ".", "--json").json()["pictures"], "statistics.png").exists()
    assert "--out pictures is in the data folder" in cli("data", ".", "--out", "pictures").err
    assert set(root.rglob("*")) == before


def test_json_lists_every_problem(cli, root):
    for number in range(50):
        write_lines(root / f"labels/val/{number}.txt", [])
    result = cli("data", root, "--json")
    assert (result.code, len(result.json()["problems"])) == (1, 50)
    assert "and 10 more" in result.err
