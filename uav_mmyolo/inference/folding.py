"""Folding batch norms into the convolutions before them."""

from itertools import pairwise

from mmcv.cnn import ConvModule
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from uav_mmyolo.models.layers.whitened_stem import WhitenedPatchConv


def fold_batch_norms(model: nn.Module) -> None:
    """Only in containers that are known to run the two in a row. `model` must be in evaluation mode."""
    for module in list(model.modules()):
        if type(module).forward is nn.Sequential.forward:
            neighbours = list(pairwise(module._modules))
        elif isinstance(module, ConvModule) and module.with_norm and module.order[:2] == ("conv", "norm"):
            neighbours = [("conv", module.norm_name)]
        else:
            continue
        for first, second in neighbours:
            conv, norm = getattr(module, first), getattr(module, second)
            conv = conv.as_plain_conv() if isinstance(conv, WhitenedPatchConv) else conv
            is_plain = type(conv).forward is nn.Conv2d.forward
            if is_plain and isinstance(norm, nn.modules.batchnorm._BatchNorm) and norm.track_running_stats:
                setattr(module, first, fuse_conv_bn_eval(conv, norm))
                setattr(module, second, nn.Identity())
