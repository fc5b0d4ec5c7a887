import copy

import pytest
from mmengine import Config

from uav_mmyolo.compat.config_links import text_with_links
from uav_mmyolo.engine.configs import load_config
from uav_mmyolo.errors import UserError


def sizes(config):
    train, test = config.train_dataloader.dataset, config.test_dataloader.dataset
    return {train.pipeline[0].imgsz, train.closing_pipeline[0].imgsz, test.pipeline[1].imgsz}


def test_facts_set_in_an_outside_config_reach_every_use(tmp_path):
    (tmp_path / "mine.py").write_text(
        "_base_ = 'uav_mmyolo::darfcb_yolov8n_visdrone.py'\n"
        "imgsz = 960\nclasses = ('a', 'b')\nmax_epochs = 7\n"
    )
    config = Config.fromfile(tmp_path / "mine.py")
    assert sizes(config) == {960}
    assert (config.model.num_classes, config.val_dataloader.dataset.classes) == (2, ("a", "b"))
    assert (config.train_cfg.max_epochs, config.model.backbone.type) == (7, "FasterNet")


def test_links_follow_later_changes_until_their_place_is_set():
    config = copy.deepcopy(load_config("yolov8n_visdrone"))
    config.merge_from_dict({"imgsz": 320, "train_dataloader.batch_size": 3})
    assert sizes(config) == {320}
    config.imgsz, config.batch_size = 128, 5
    assert sizes(config) == {128}
    assert config.train_dataloader.batch_size == 3


def test_a_borrowed_model_is_upstreams_with_our_changes():
    model = load_config("yolov6m_visdrone", {"classes": ("a", "b")}).model
    assert (model.backbone.type, model.backbone.widen_factor) == ("YOLOv6CSPBep", 0.75)
    assert model.bbox_head.head_module.num_classes == model.train_cfg.assigner.num_classes == 2
    assert model.data_preprocessor == {"type": "FramePreprocessor"}


def test_a_borrowed_model_takes_the_borrowers_classes():
    model = load_config("darfcb_yolov8n_voc").model
    assert (model.backbone.type, model.num_classes) == ("FasterNet", 20)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("darfcb_yolov8n_visdron", {}, "closest are darfcb_yolov8n_visdrone"),
        ("yolov8n_visdrone", {"max_epoch": 3}, "max_epoch: there is no such setting. Closest: max_epochs"),
        ("yolov8n_visdrone", {"ignore_regions": "off"}, "takes True or False, not 'off'"),
        ("yolov8n_visdrone", {"imgsz": 500}, "multiple of 32"),
    ],
)
def test_mistakes_are_named(name, options, message):
    with pytest.raises(UserError, match=message):
        load_config(name, options)


def test_a_config_written_out_keeps_its_links(tmp_path):
    options = {"imgsz": 320, "max_epochs": 5, "train_cfg.max_epochs": 5, "train_dataloader.batch_size": 3}
    (tmp_path / "config.py").write_text(text_with_links(load_config("yolov8n_visdrone", options)))
    config = load_config(tmp_path / "config.py", {"imgsz": 96, "max_epochs": 9, "data_root": "other"})
    assert (sizes(config), config.train_cfg.max_epochs, config.train_dataloader.batch_size) == ({96}, 9, 3)
    assert config.train_dataloader.dataset.data_root == "other"


def test_a_misspelt_fact_in_a_file_is_refused_unless_the_file_uses_it(tmp_path):
    base = "_base_ = 'uav_mmyolo::yolov8n_visdrone.py'\nimg_size = 960\n"
    (tmp_path / "typo.py").write_text(base)
    with pytest.raises(UserError, match=r"sets img_size, which nothing reads\. Set imgsz"):
        load_config(tmp_path / "typo.py")
    (tmp_path / "variable.py").write_text(f"{base}imgsz = img_size\n")
    assert sizes(load_config(tmp_path / "variable.py")) == {960}
