import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torchvision.ops import deform_conv2d

from uav_mmyolo import Detector
from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.card import ModelCard, Thresholds
from uav_mmyolo.inference.export import export_model  # Opts out of telemetry, so it comes first.
from uav_mmyolo.models.layers.deformable_export import deform_conv_standard

onnx, _, _ = map(pytest.importorskip, ("onnx", "onnxruntime", "openvino"))
FORMATS = ["onnx", "openvino"]
VERSION_1 = (
    '{"format_version": 1, "classes": ["car"], "imgsz": 640, "scoring": {"min_score": 0.001, "iou_threshold":'
    ' 0.7, "limit": 1000, "multi_label": true}, "data_root": null, "source_long_side": null, "stride": 32,'
    ' "int8": false}'
)


@pytest.fixture(scope="module")
def exported(checkpoint):
    return {format: export_model(checkpoint, format).path for format in FORMATS}


def assert_same_boxes(checkpoint, export, imgsz=160):
    image = np.random.default_rng(0).integers(0, 256, (90, 160, 3), np.uint8)
    expected, found = (Detector(path, 0.1, imgsz=imgsz, float32=True)(image) for path in (checkpoint, export))
    distances = np.abs(expected.xyxy[:20, None] - found.xyxy).max(2)
    assert len(distances) == 20 and distances.min(1).max() < 0.05
    np.testing.assert_allclose(found.scores[:20], expected.scores[:20], atol=1e-4)
    assert found.classes == ("car", "boat")


@pytest.mark.parametrize("stride", [1, 2])
def test_standard_operators_equal_torchvisions_deformable_convolution(stride):
    torch.manual_seed(0)
    x, weight, size = torch.randn(2, 4, 6, 10), torch.randn(5, 4, 3, 3), (6 // stride, 10 // stride)
    offsets, masks = 4 * torch.randn(2, 18, *size), torch.rand(2, 9, *size)
    expected = deform_conv2d(x, offsets, weight, stride=stride, padding=1, mask=masks)
    torch.testing.assert_close(deform_conv_standard(x, offsets, masks, weight, stride), expected)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "name", ["darfcb_yolov8n_visdrone", "improve_yolov8n_visdrone", "aerial_yolo_n_visdrone"]
)
def test_our_models_give_the_same_boxes_after_export(make_checkpoint, name, format):
    checkpoint = make_checkpoint(name, widen_factor=0.125)
    assert_same_boxes(checkpoint, export_model(checkpoint, format).path)


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_looks_again_at_the_same_priors(make_checkpoint, format):
    checkpoint = make_checkpoint("aerial_yolo_n_visdrone", widen_factor=0.125)
    assert_same_boxes(checkpoint, export_model(checkpoint, format).path, imgsz=512)


def test_the_file_has_standard_operators_and_no_path_of_this_machine(exported):
    onnx.checker.check_model(exported["onnx"], full_check=True)
    assert {node.domain for node in onnx.load(exported["onnx"]).graph.node} == {""}
    for path in exported.values():
        assert not any(os.fsencode(folder) in path.read_bytes() for folder in (Path.cwd(), path.parent))


@pytest.mark.parametrize("format", FORMATS)
def test_predicting_loads_no_torch_and_opts_out_of_telemetry(exported, self_labelled, format, tmp_path):
    script = (
        "import os, sys; from uav_mmyolo.cli.main import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'torch', 'mmengine', 'matplotlib'} & set(sys.modules);"
        "assert os.environ['OPENVINO_TELEMETRY_OPTOUT'] == os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    words = ["predict", exported[format], self_labelled, "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *words], check=True)
    assert len((tmp_path / "detections.jsonl").read_text().splitlines()) == 3


def test_a_signal_is_survived_after_openvino_models_are_freed_in_any_order(exported):
    script = (
        "import gc, signal, sys; from uav_mmyolo import Detector;"
        "first, second = Detector(sys.argv[1]), Detector(sys.argv[1]);"
        "del first; gc.collect(); del second; gc.collect();"
        "signal.signal(signal.SIGINT, lambda *_: print('handled')); signal.raise_signal(signal.SIGINT)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, exported["openvino"]]) == b"handled\n"


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_scores_as_its_checkpoint(cli, checkpoint, exported, self_labelled, format):
    from uav_mmyolo.engine.testing import score_model

    expected = score_model(checkpoint, self_labelled).scores["coco"]["AP50"]
    assert score_model(exported[format], self_labelled).scores["coco"]["AP50"] == pytest.approx(
        expected, abs=0.01
    )
    assert "--data" in cli("test", exported[format]).err


@pytest.mark.parametrize("format", FORMATS)
def test_int8_is_smaller_and_reports_its_score(cli, checkpoint, exported, self_labelled, format):
    result = cli("export", checkpoint, "--format", format, "--int8", "--data", self_labelled, "--json").json()
    path, weights = Path(result["path"]), ".onnx" if format == "onnx" else ".bin"
    assert path.with_suffix(weights).stat().st_size < exported[format].with_suffix(weights).stat().st_size / 2
    assert result["int8"]["after"] > result["int8"]["before"] / 2 > 0.1
    assert Detector(path).runtime.precision == "int8"


def test_an_export_that_differs_fails_and_leaves_nothing(make_checkpoint, monkeypatch):
    def without_offsets(x, offsets, *others):
        return deform_conv_standard(x, 0 * offsets, *others)

    checkpoint = make_checkpoint("improve_yolov8n_visdrone", widen_factor=0.125)
    monkeypatch.setattr("uav_mmyolo.models.layers.deformable.deform_conv_standard", without_offsets)
    with pytest.raises(UserError, match="differs"):
        export_model(checkpoint, "onnx")
    assert list(checkpoint.parent.iterdir()) == [checkpoint]


def test_no_file_is_replaced(cli, checkpoint, exported):
    Path("mine.bin").write_text("mine")
    assert "mine.bin exists" in cli("export", checkpoint, "--format", "openvino", "--out", "mine.xml").err
    assert "must end in .onnx" in cli("export", checkpoint, "--format", "onnx", "--out", checkpoint).err
    assert export_model(checkpoint, "onnx").path == exported["onnx"].with_name("best-2.onnx")


@pytest.mark.parametrize("name", ["model.onnx", "model.xml", "model.pth"])
def test_a_damaged_model_is_named(tmp_path, name):
    (tmp_path / name).write_text("not a model")
    with pytest.raises(UserError, match=name):
        Detector(tmp_path / name)


def test_the_first_format_version_keeps_opening():
    source = Path("old.onnx")
    assert ModelCard.from_json(VERSION_1, source) == ModelCard(
        ("car",), 640, Thresholds(0.001, 0.7, 1000, True)
    )
    with pytest.raises(UserError, match="Upgrade"):
        ModelCard.from_json('{"format_version": 99}', source)
    with pytest.raises(UserError, match="uav-mmyolo export"):
        ModelCard.from_json(None, source)


def test_benchmark_covers_each_runtime_and_stage(cli, checkpoint):
    rows = cli("benchmark", checkpoint, "--seconds", "0.01", "--json").json()["runtimes"]
    assert [row["runtime"] for row in rows] == ["pytorch", *FORMATS]
    for row in rows:
        assert row["total_ms"] == pytest.approx(row["decode_ms"] + row["network_ms"] + row["postprocess_ms"])
