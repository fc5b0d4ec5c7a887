import cv2
import numpy as np
import pytest
import torch
from torch import nn

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.models.checkpoints import build_detector, make_checkpoint, save_checkpoint
from uav_mmyolo.models.preprocessor import FramePreprocessor
from uav_mmyolo.reports.heatmap import PANEL_PIXELS, grad_cam


class ColourDetector(nn.Module):
    """Its features are the mean colours of 8x8 cells. Class 0 is red and class 1 is blue."""

    def __init__(self):
        super().__init__()
        self.data_preprocessor = FramePreprocessor()

    def extract_feat(self, images):
        return (nn.functional.avg_pool2d(images, 8),)

    def bbox_head(self, levels):
        return None, levels[0][:, [0, 2]].flatten(2).mT


def test_heat_is_the_features_weighted_by_their_summed_gradients():
    image = np.zeros((70, 100, 3), np.uint8)  # The padding's grey, 0.45, stays below the threshold.
    image[8:32, 8:32, 2] = 255  # Nine red cells.
    image[8:32, 48:96, 0] = 204  # Eighteen blue ones, at 0.8.
    red, blue, background = (20, 20), (20, 70), (50, 40)

    heat = grad_cam(ColourDetector(), image, conf=0.5)
    assert heat.shape == (70, 100)
    assert [heat[red], heat[blue], heat[background]] == pytest.approx([9 / (18 * 0.8), 1, 0])
    for only_red in grad_cam(ColourDetector(), image, 0.5, label=0), grad_cam(ColourDetector(), image, 0.9):
        assert [only_red[red], only_red[blue]] == pytest.approx([1, 0])
    assert not grad_cam(ColourDetector(), image, 0.9, label=1).any()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heatmap")
    for name in ("darfcb_yolov8n", "improve_yolov8n", "yolov5n"):
        torch.manual_seed(0)
        config = load_config(f"{name}_visdrone", {"imgsz": 96})
        save_checkpoint(make_checkpoint(config, build_detector(config).state_dict()), folder / f"{name}.pth")
    cv2.imwrite(str(folder / "a $b_$.png"), np.full((50, 100, 3), (40, 200, 90), np.uint8))
    return folder


def test_models_stand_beside_the_image_and_nothing_is_overwritten(cli, folder):
    argv = [folder / "darfcb_yolov8n.pth", folder / "improve_yolov8n.pth", folder / "a $b_$.png", "--json"]
    first = cli("heatmap", *argv, "--out", "maps", "--conf", 1e-6).json()
    second = cli("heatmap", *argv, "--out", "maps", "--class", "car").json()
    assert first["picture"] != second["picture"]
    assert (first["empty"], len(second["empty"])) == ([], 2)  # Untrained models are sure of nothing.
    sheet = cv2.imread(first["picture"])
    assert sheet.shape[1] // PANEL_PIXELS == 3
    assert sheet[200, 400].tolist() == pytest.approx([40, 200, 90], abs=3)
    assert sheet[200, 1200].tolist() != pytest.approx([40, 200, 90], abs=20)


@pytest.mark.parametrize(
    ("model", "image", "options", "message"),
    [
        ("darfcb_yolov8n.pth", "a $b_$.png", ["--class", "cat"], "knows only pedestrian, people"),
        ("darfcb_yolov8n.pth", "a $b_$.png", ["--conf", 25], "Give a fraction"),
        ("darfcb_yolov8n.pth", "absent.jpg", [], "absent.jpg"),
        ("darfcb_yolov8n.pth", "improve_yolov8n.pth", [], "Give the image last"),
        ("model.onnx", "a $b_$.png", [], "Give its checkpoint"),
        ("yolov5n.pth", "a $b_$.png", [], "comparison detector"),
    ],
)
def test_mistakes_are_explained_and_leave_nothing(cli, folder, tmp_path, model, image, options, message):
    result = cli("heatmap", folder / model, folder / image, *options)
    assert (result.code, list(tmp_path.iterdir())) == (1, [])
    assert message in result.err
