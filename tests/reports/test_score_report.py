import numpy as np
import pytest
from PIL import Image

from uav_mmyolo.datasets.records import DataSet, ImageRecord, Split
from uav_mmyolo.evaluation.scoring import score_detections
from uav_mmyolo.geometry.detections import Detections
from uav_mmyolo.reports.score_report import write_score_report

BOXES = np.array([[200.0, 100, 240, 140], [400, 200, 440, 240]])


@pytest.fixture
def report(tmp_path):
    def write(classes, detections):
        records = []
        for name in ("easy", "hard"):
            path = tmp_path / f"{name}.png"
            Image.new("RGB", (480, 270)).save(path)
            records.append(
                ImageRecord(path, name, (480, 270), BOXES, np.array([0, 1]), np.zeros(2, np.uint8))
            )
        dataset = DataSet(tmp_path, "yolo", classes, tuple(range(len(classes))), {})
        evaluation = score_detections(records, detections, len(classes))
        return write_score_report(tmp_path / "out", dataset, Split("val", records), detections, evaluation)

    return write


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_table_and_the_worst_image_show_the_one_miss(report, tmp_path):
    both = Detections(BOXES, np.array([0.9, 0.9]), np.array([0, 1]))
    text = report((r"$\frac$", "行人", "unused"), [both, both[:1]])
    assert [line.split()[:3] for line in text.splitlines()[1:]] == [
        [r"$\frac$", "2", "100.0"],
        ["行人", "2", "50.5"],
        ["unused", "0", "-"],
        ["all", "4", "75.2"],
    ]
    written = {path.name for path in (tmp_path / "out").rglob("*.*")}
    assert written == {"classes.md", "classes.csv", "pr_curves.png", "confusion.png", "1_hard.jpg"}
    picture = np.array(Image.open(tmp_path / "out/worst/1_hard.jpg"))
    assert (picture[440, 800].argmax(), picture[240, 400].argmax()) == (0, 1)  # Red miss, green hit.


def test_many_classes_and_no_detections(report, tmp_path):
    text = report(tuple(f"class {label}" for label in range(300)), [Detections.empty()] * 2)
    assert text.splitlines()[-1].split() == ["all", "4", "0.0", "0.0", "0.0", "0.0"]
    assert max(Image.open(tmp_path / "out/confusion.png").size) < 2000
