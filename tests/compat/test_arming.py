"""compat/ takes effect whichever is imported first, and costs nothing until OpenMMLab is."""

import subprocess
import sys

import pytest
import torch
from mmcv.ops import RoIAlign, box_iou_rotated, nms
from mmengine.optim import AmpOptimWrapper
from mmengine.utils import get_installed_path, is_installed

from uav_mmyolo.compat.mmcv_ops import has_compiled_ops


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_help_loads_no_heavy_library():
    code = (
        "import sys, uav_mmyolo.cli.main as m; m.build_parser(); print({'torch', 'numpy'} & set(sys.modules))"
    )
    assert run_python(code) == "set()\n"


def test_openmmlab_imported_first_is_adapted_too():
    code = """
import sys
sys.modules["pkg_resources"] = None
import mmengine.runner, mmengine.hub, mmcv.utils.ext_loader
import uav_mmyolo
model = mmengine.hub.get_model("mmyolo::yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py")
print(sum(p.numel() for p in model.parameters()))
"""
    assert run_python(code).split()[-1] == "3157184"


def test_packages_are_found_without_pkg_resources():
    assert is_installed("mmyolo")
    assert not is_installed("no_such_package")
    assert get_installed_path("torch") == torch.__path__[0]


@pytest.mark.parametrize(("offset", "kept"), [(0, [1, 0]), (1, [1])])
def test_nms_honours_the_offset(offset, kept):
    boxes = torch.tensor([[0.0, 0, 3, 3], [1, 0, 4, 3]])  # IoU 2/4, or 3/5 when both ends count.
    assert nms(boxes, torch.tensor([0.5, 0.9]), 0.55, offset)[1].tolist() == kept


def test_roi_align_averages_a_ramp():
    import mmdet.models  # noqa: F401

    ramp = torch.arange(8.0).expand(1, 1, 8, 8)
    pooled = RoIAlign(2)(ramp, torch.tensor([[0.0, 2, 2, 6, 6]]))
    assert pooled[0, 0].tolist() == [[2.5, 4.5], [2.5, 4.5]]


def test_a_missing_operator_names_itself():
    if has_compiled_ops():
        pytest.skip("mmcv is compiled")
    with pytest.raises(NotImplementedError, match="box_iou_rotated"):
        box_iou_rotated(torch.ones(1, 5), torch.ones(1, 5))


@pytest.mark.filterwarnings("ignore")
def test_upstreams_amp_wrapper_steps_on_a_cpu():
    layer = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.ones_(layer.weight)
    wrapper = AmpOptimWrapper(optimizer=torch.optim.SGD(layer.parameters(), lr=0.25), dtype="bfloat16")
    with wrapper.optim_context(layer):
        output = layer(torch.full((1, 1), 2.0, device="cpu"))
    wrapper.update_params(output.sum())
    assert layer.weight.item() == 0.5


def test_yolov6s_stem_has_its_gradient_in_channels_last():
    from mmyolo.models.layers import RepVGGBlock

    conv = RepVGGBlock(3, 32, stride=2).to(memory_format=torch.channels_last).rbr_1x1.conv
    images = torch.rand(8, 3, 320, 320).contiguous(memory_format=torch.channels_last)
    conv(images).mean().backward()
    torch.testing.assert_close(conv.weight.grad[0].flatten(), images[:, :, ::2, ::2].mean((0, 2, 3)) / 32)
