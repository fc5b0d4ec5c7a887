import json
import subprocess
import sys
import tarfile

import pytest
from PIL import Image


@pytest.fixture
def data(tmp_path):
    split = tmp_path / "data" / "VisDrone2019-DET-val"
    for folder in (split / "images", split / "annotations", tmp_path / "found"):
        folder.mkdir(parents=True)
    Image.new("RGB", (64, 64)).save(split / "images" / "a.jpg")
    (split / "annotations" / "a.txt").write_text("10,10,20,20,1,4,0,0\n40,40,10,0,1,4,0,0\n")
    (tmp_path / "found" / "a.txt").write_text("10,10,20,20,0.9,4,-1,-1\n")
    return split.parent


def test_real_detections_score_as_under_the_reference_evaluators(cli, shared_data, tmp_path):
    with tarfile.open(shared_data / "golden" / "detections.tar.xz") as archive:
        archive.extractall(tmp_path / "golden", filter="data")
    expected = json.loads((shared_data / "golden" / "expected.json").read_text())["scores"]
    scores = cli("score", "golden", "--data", shared_data / "visdrone-mini", "--json").json()
    assert scores == {name: pytest.approx(values, abs=1e-5) for name, values in expected.items()}


def test_a_label_of_height_zero_is_dropped_and_counted(cli, data):
    result = cli("score", "found", "--data", data)
    assert "visdrone   AP 100.0" in result.out
    assert "Zero-size boxes dropped: 1" in result.err


def test_categories_reordered_in_the_labels_give_the_same_scores(cli, tmp_path):
    entries = [{"image_id": 5, "category_id": category, "bbox": [9, 9, 20, 20]} for category in (3, 8)]
    (tmp_path / "found.json").write_text(json.dumps([entries[0] | {"score": 0.9}]))
    categories = [{"id": 3, "name": "car"}, {"id": 8, "name": "van"}]
    for name, order in (("forward", 1), ("backward", -1)):
        folder = tmp_path / name / "valid"
        folder.mkdir(parents=True)
        Image.new("RGB", (64, 64)).save(folder / "a.jpg")
        labels = {
            "images": [{"id": 5, "file_name": "a.jpg", "width": 64, "height": 64}],
            "categories": categories[::order],
            "annotations": [entry | {"id": number} for number, entry in enumerate(entries, 1)],
        }
        (folder / "_annotations.coco.json").write_text(json.dumps(labels))
        lines = [line.split() for line in cli("score", "found.json", "--data", name).out.splitlines()]
        assert {line[0]: line[2] for line in lines[1:4]} == {"car": "100.0", "van": "0.0", "all": "50.0"}


@pytest.mark.parametrize(
    ("argv", "message"),
    [(["nowhere"], "nowhere does not exist"), (["found", "--split", "test"], "no test split")],
)
def test_mistakes_are_named(cli, data, argv, message):
    result = cli("score", *argv, "--data", data)
    assert result.code == 1
    assert message in result.err


def test_scoring_loads_no_torch(data, tmp_path):
    script = "import sys; from uav_mmyolo.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "score", tmp_path / "found", "--data", data], check=True)
