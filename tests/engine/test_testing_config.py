from pathlib import Path

import pytest

from uav_mmyolo.engine.testing_config import open_with_config


@pytest.mark.parametrize(("line", "imgsz"), [("", 1536), ("imgsz = 640", 640)])
def test_the_size_is_the_checkpoints_unless_the_users_file_sets_it(tmp_path, line, imgsz):
    """The recipe that this config inherits has a third size, 1216."""
    (config := tmp_path / "mine.py").write_text(
        "_base_ = 'uav_mmyolo::_base_/fast_recipe.py'\n"
        f"model = dict(_borrow_='uav_mmyolo::aerial_yolo_n_visdrone.py')\n{line}\n"
    )
    assert open_with_config(config, {}, Path("aerial_yolo_n"), True, "cpu").card.imgsz == imgsz
