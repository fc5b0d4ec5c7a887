import pytest
import timm
import torch
from mmengine.hub import get_model
from mmengine.logging import HistoryBuffer

from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.engine.pretrained import Pretrained
from uav_mmyolo.engine.testing_config import open_with_config
from uav_mmyolo.errors import UserError
from uav_mmyolo.models.checkpoints import build_detector, make_checkpoint


def build(name, **options):
    config = load_config(name, options)
    return build_detector(config).eval(), config


def read(checkpoint, tmp_path):
    torch.save(checkpoint, tmp_path / "weights.pth")
    return Pretrained.read(str(tmp_path / "weights.pth"))


@pytest.fixture(scope="module")
def timms_fasternet():
    model = timm.create_model("fasternet_t0").eval()
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            for tensor in (layer.weight.data, layer.bias.data, layer.running_mean, layer.running_var):
                tensor.uniform_(0.5, 1.5)
    return model


def test_fasternet_with_timms_weights_computes_timms_features(timms_fasternet, tmp_path):
    model, config = build("darfcb_yolov8n_visdrone")
    report = read(timms_fasternet.state_dict(), tmp_path).load_into(model, config.classes)
    assert report.endswith("Unused in the file: conv_head, classifier")
    for layer in model.backbone.stages.modules():
        layer.eps = 1e-5  # timm's. The detector's batch norms have YOLOv8's.
    images = torch.randn(1, 3, 64, 96)
    ours = torch.nn.Sequential(*model.backbone.stages)(images)
    torch.testing.assert_close(ours, timms_fasternet.forward_features(images), rtol=1e-4, atol=1e-4)


def test_timms_normalisation_reaches_the_checkpoint(cli, timms_fasternet, drawn_data, tmp_path):
    from safetensors.torch import save_file

    save_file(timms_fasternet.state_dict(), tmp_path / "model.safetensors")
    options = ["--data", drawn_data, "--imgsz", 64, "--epochs", 1, "--weights", "model.safetensors", "--json"]
    best = cli("train", "darfcb_yolov8n_visdrone", *options).json()["best"]
    preprocessor = torch.load(best, weights_only=True)["meta"]["model"]["data_preprocessor"]
    for key in ("mean", "std"):
        assert preprocessor[key] == pytest.approx(
            [255 * value for value in timms_fasternet.pretrained_cfg[key]]
        )
    runtime = open_with_config("darfcb_yolov8n_visdrone", {}, tmp_path / best, float32=True, device="cpu")
    assert runtime.model.data_preprocessor.mean.flatten().tolist() == pytest.approx(preprocessor["mean"])
    assert cli("train", "darfcb_yolov8n_visdrone", "--resume", "--epochs", 2, "--json").json()["epochs"] == 2


def test_a_stock_checkpoint_loads_but_for_its_wider_class_towers(tmp_path):
    stock = get_model("mmyolo::yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py").state_dict()
    hub = {"log_scalars": {"loss": HistoryBuffer([1.0], [1])}}
    model, config = build("yolov8n_visdrone")
    pretrained = read({"state_dict": stock, "message_hub": hub, "meta": {"cfg": "exit()"}}, tmp_path)
    not_loaded = pretrained.load_into(model, config.classes).splitlines()[1].partition(": ")[2].split(", ")
    assert all("cls_preds" in layer for layer in not_loaded)
    assert all(
        torch.equal(t, stock[name]) for name, t in model.state_dict().items() if "cls_preds" not in name
    )


def test_class_outputs_move_by_name(tmp_path):
    source, source_config = build("yolov8n_visdrone", classes=("car", "bus"))
    model, config = build("yolov8n_visdrone", classes=("boat", "car"))
    old, new = (detector.bbox_head.head_module.cls_preds[0][2].weight for detector in (source, model))
    boat = new[0].clone()
    read(make_checkpoint(source_config, source.state_dict()), tmp_path).load_into(model, config.classes)
    assert torch.equal(new, torch.stack([boat, old[0]]))


def test_a_file_that_barely_matches_is_refused(tmp_path):
    wider, _ = build("yolov8n_visdrone", widen_factor=0.5)
    model, config = build("yolov8n_visdrone")
    with pytest.raises(UserError, match=r"fits only \d% of this model"):
        read(wider.state_dict(), tmp_path).load_into(model, config.classes)
