import pytest


def test_json_gives_both_counts(cli):
    facts = cli("info", "improve_yolov8n_visdrone", "--json").json()
    expected = {"params": 3_827_744, "gflops": 9.65, "gflops_full": 13.55, "imgsz": 640, "classes": 10}
    assert facts.pop("gflops_frame") == pytest.approx(13.55 * 384 / 640, abs=0.01)
    assert facts == pytest.approx(expected, abs=0.005)


def test_aerial_yolo_n_keeps_to_its_budget(cli):
    facts = cli("info", "aerial_yolo_n_visdrone", "--json").json()
    assert facts["params"] <= 4_200_000 and facts["gflops_frame"] <= 6.5


def test_options_change_the_size_and_the_width(cli):
    text = cli("info", "yolov8n_visdrone", "--imgsz", 320, "--cfg-options", "widen_factor=0.5").out
    assert "320x320" in text
    assert "11,139,454 parameters" in text  # YOLOv8s with 10 classes.
    assert "7.11 GFLOPs" in text


@pytest.mark.parametrize(
    ("argv", "remedy"),
    [
        (["darfcb_yolov8_visdrone"], "darfcb_yolov8n_visdrone"),
        (["yolov8n_visdrone", "--imgsz", 0], "multiple of 32"),
        (["yolov8n_visdrone", "--cfg-options", "model.backbone.attention.type=Tripet"], "'Tripet'"),
    ],
)
def test_mistakes_are_explained(cli, argv, remedy):
    result = cli("info", *argv)
    assert result.code == 1
    assert remedy in result.err
