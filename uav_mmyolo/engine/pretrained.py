"""Starting from our checkpoints, stock MMYOLO's, or timm's ImageNet weights for FasterNet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from uav_mmyolo.compat.descriptions import stated_licence, stated_normalisation, stated_training_images
from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.errors import UserError
from uav_mmyolo.weights import SHIPPED

_MIN_MATCHING_SHARE = 0.25
_TIMM_PREFIX = "timm/"
_IMAGENET = {"mean": (123.675, 116.28, 103.53), "std": (58.395, 57.12, 57.375)}
_CLASS_LAYER = re.compile(r"cls_preds\.\d+\.(2\.)?(weight|bias)")
_TIMM_LAYERS = {
    "patch_embed.proj": "conv",
    "patch_embed.norm": "bn",
    "downsample.reduction": "conv",
    "downsample.norm": "bn",
    "spatial_mixing.partial_conv3": "partial_conv",
    "mlp.0": "expand.conv",
    "mlp.1": "expand.bn",
    "mlp.3": "project",
}
_TIMM_KEY = re.compile(
    r"(?:stages\.(?P<stage>\d)\.)?(?:blocks\.(?P<block>\d+)\.)?(?P<layer>.+)\.(?P<name>\w+)"
)


@dataclass(frozen=True)
class Pretrained:
    """Weights to start a run from.

    Attributes:
        weights: Under our parameter names.
        normalisation: The `mean` and `std` that they were trained with, if the source tells.
        training_images: The fingerprints of what they were trained on, likewise.
        licence: Their terms, which the run inherits.
    """

    source: str
    weights: dict[str, Tensor]
    classes: Sequence[str] = ()
    normalisation: dict[str, Any] | None = None
    training_images: str | None = None
    licence: str | None = None

    @classmethod
    def read(cls, source: str) -> "Pretrained":
        """`source` is a file, or a name such as `timm/fasternet_t0.in1k`, which timm downloads."""
        checkpoint = _read(source)
        state = checkpoint.get("state_dict", checkpoint)
        weights = {name.removeprefix("module."): t for name, t in state.items() if isinstance(t, Tensor)}
        if "patch_embed.proj.weight" in weights:
            return cls(source, from_timm_names(weights), normalisation=_IMAGENET)
        meta = checkpoint.get("meta", {})
        classes = meta.get("dataset_meta", {}).get("classes", ())
        stated = stated_normalisation(meta), stated_training_images(meta), stated_licence(meta)
        return cls(source, weights, classes, *stated)

    def load_into(self, model: nn.Module, classes: Sequence[str]) -> str:
        """Copy what fits by name and shape, class outputs by their names, and say what did not."""
        own = {name: t for name, t in model.state_dict().items() if "num_batches_tracked" not in name}
        fitting = {}
        for name in own.keys() & self.weights.keys():
            weight: Tensor | None = self.weights[name]
            if _CLASS_LAYER.search(name) and len(self.weights[name]) == len(self.classes):
                weight = self._rows_by_class(self.weights[name], own[name], classes)
            if weight is not None and weight.shape == own[name].shape:
                fitting[name] = weight
        share = sum(t.numel() for t in fitting.values()) / sum(t.numel() for t in own.values())
        if share < _MIN_MATCHING_SHARE:
            config = SHIPPED.get(self.source, "the config that it was trained with")
            raise UserError(
                f"{self.source} fits only {share:.0%} of this model, and so is for another architecture or "
                f"width. Use {config}, or leave out --weights."
            )
        if not all(weight.isfinite().all() for weight in fitting.values()):
            raise UserError(f"{self.source} holds values that are not finite. Use an earlier checkpoint.")
        model.load_state_dict(fitting, strict=False)
        unused = [name for name in self.weights if name not in own and "num_batches_tracked" not in name]
        new_classes = [name for name in classes if self.classes and name not in self.classes]
        return (
            f"Loaded {share:.1%} of the model from {self.source}."
            + _listed("Not loaded, so trained from scratch", [name for name in own if name not in fitting])
            + _listed("Unused in the file", unused)
            + (f"\n  Classes that are new, and start afresh: {len(new_classes)}" if new_classes else "")
        )

    def _rows_by_class(self, weight: Tensor, own: Tensor, classes: Sequence[str]) -> Tensor | None:
        shared = [name for name in classes if name in self.classes]
        if not shared or weight.shape[1:] != own.shape[1:]:
            return None
        rows = own.detach().cpu().clone()
        rows[[classes.index(name) for name in shared]] = weight[
            [self.classes.index(n) for n in shared]
        ].float()
        return rows


def from_timm_names(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Rename the trunk of timm's FasterNet to ours. Its classifier keeps its names, and so goes unused."""
    renamed = {}
    for key, weight in weights.items():
        parts = _TIMM_KEY.fullmatch(key)
        if parts and parts["layer"] in _TIMM_LAYERS:
            place = f"{parts['stage'] or 0}.{int(parts['block'] or -1) + 1}"
            key = f"backbone.stages.{place}.{_TIMM_LAYERS[parts['layer']]}.{parts['name']}"
        renamed[key] = weight
    return renamed


def _read(source: str) -> dict[str, Any]:
    path = Path(source).expanduser()
    is_timm_name = source.startswith(_TIMM_PREFIX) and not path.exists()
    if not is_timm_name and path.suffix != ".safetensors":
        return load_plain_data(path)
    import safetensors.torch
    import timm

    try:
        if is_timm_name:
            with torch.random.fork_rng([]):
                return timm.create_model(source.removeprefix(_TIMM_PREFIX), pretrained=True).state_dict()
        return safetensors.torch.load_file(path)
    except Exception as error:  # Of the hub's client, the network or the file.
        raise UserError(f"--weights {source} could not be read: {error}") from error


def _listed(title: str, names: list[str]) -> str:
    layers = list(dict.fromkeys(".".join(name.split(".")[:-1][:5]) or name for name in names))
    return f"\n  {title}: {', '.join(layers)}" if layers else ""
