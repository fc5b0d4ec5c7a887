"""Parameter groups, and a wrapper that sums gradients to a nominal batch as Ultralytics does."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.dist import get_world_size
from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapper
from mmengine.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS, OPTIMIZERS
from torch import Tensor, nn

from uav_mmyolo.compat.precision import autocast, fastest_dtype, gradient_scaler
from uav_mmyolo.errors import UserError

_PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class DecayWeightsOnly:
    """Puts every parameter, whatever its name, in one of three groups: weights, scales and biases."""

    def __init__(self, optim_wrapper_cfg: dict[str, Any], paramwise_cfg: None = None) -> None:
        if paramwise_cfg:
            raise UserError("paramwise_cfg needs optim_wrapper.constructor=DefaultOptimWrapperConstructor.")
        self.settings = dict(optim_wrapper_cfg)

    def __call__(self, model: nn.Module) -> OptimWrapper:
        weights: list[Tensor] = []
        scales: list[Tensor] = []
        biases: list[Tensor] = []
        for name, parameter in model.named_parameters():
            if parameter.requires_grad:
                (biases if name.endswith("bias") else weights if parameter.ndim > 1 else scales).append(
                    parameter
                )
        groups = [
            {"params": weights},
            {"params": scales, "weight_decay": 0.0},
            {"params": biases, "weight_decay": 0.0, "is_bias": True},
        ]
        try:
            optimizer = OPTIMIZERS.build({**self.settings["optimizer"], "params": groups})
            return OPTIM_WRAPPERS.build({**self.settings, "optimizer": optimizer})
        except (TypeError, KeyError, ValueError) as error:
            raise UserError(f"The config's optim_wrapper cannot be built: {error}") from error


@OPTIM_WRAPPERS.register_module()
class SummingOptimWrapper(OptimWrapper):
    """Sums the gradients of several batches, where MMEngine averages them, and skips non-finite steps.

    Args:
        precision: "auto" picks what the hardware runs fastest. Weights and losses stay in float32.
        mean_loss_images: For a model that averages its loss over a batch: how many images weigh 1.
        loss_counts_ranks: The model multiplies its loss by the number of ranks, as MMYOLO's mostly do.

    Attributes:
        step_is_due: Set by the loop before each batch: whether the optimiser steps after it.
        share_per_image: Turns the model's loss into one that does not depend on batch size or ranks.
        skipped_steps: How many steps in a row had a non-finite loss or gradient.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        nominal_batch_size: int = 64,
        max_grad_norm: float = 10.0,
        precision: str = "auto",
        mean_loss_images: int | None = None,
        loss_counts_ranks: bool = True,
    ) -> None:
        super().__init__(optimizer)
        if precision != "auto" and precision not in _PRECISIONS:
            raise UserError(f"optim_wrapper.precision is auto, {', '.join(_PRECISIONS)}, not {precision!r}.")
        self.nominal_batch_size, self.max_grad_norm = nominal_batch_size, max_grad_norm
        self._parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        self.device = self._parameters[0].device
        self.dtype = _PRECISIONS.get(precision) or fastest_dtype(self.device)
        self._scaler = gradient_scaler(init_scale=2.0**8, enabled=self.dtype == torch.float16)
        self._mean_loss_images, self._loss_counts_ranks = mean_loss_images, loss_counts_ranks
        self._loss_factor = self.share_per_image = 1.0
        self.step_is_due, self.skipped_steps = True, 0

    def fit_to_batch(self, images_per_batch: int) -> int:
        """The number of batches per step. Weight decay follows the images that a step really sums."""
        batches = max(1, round(self.nominal_batch_size / images_per_batch))
        for group in self.optimizer.param_groups:
            nominal_decay = group.setdefault("nominal_weight_decay", group.get("weight_decay", 0.0))
            group["weight_decay"] = nominal_decay * batches * images_per_batch / self.nominal_batch_size
        # So that an image weighs the same in any batch size and on any number of ranks, which DDP averages.
        ranks = get_world_size()
        self._loss_factor = images_per_batch / self._mean_loss_images if self._mean_loss_images else ranks
        self._loss_factor /= ranks if self._loss_counts_ranks else 1
        self.share_per_image = self._loss_factor * (self._mean_loss_images or 1) / images_per_batch
        return batches

    def should_sync(self) -> bool:
        return self.step_is_due

    def should_update(self) -> bool:
        return self.step_is_due

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), autocast(self.device, self.dtype):
            yield

    def backward(self, loss: Tensor, **kwargs: Any) -> None:
        # 0 x infinity is NaN, so through the gradients every rank learns of a non-finite loss.
        self._scaler.scale(loss * (self._loss_factor + 0 * loss.detach())).backward(**kwargs)

    def step(self, **kwargs: Any) -> None:
        self._scaler.unscale_(self.optimizer)
        norm = nn.utils.clip_grad_norm_(self._parameters, self.max_grad_norm)
        self.skipped_steps = 0 if norm.isfinite() else self.skipped_steps + 1
        if not self.skipped_steps:
            self.optimizer.step(**kwargs)
        self._scaler.update()

    def state_dict(self) -> dict[str, Any]:
        return {"optimizer": self.optimizer.state_dict(), "scaler": self._scaler.state_dict()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        # Only what was learnt: the settings come from the config, so that a lower rate can be tried.
        groups = self.optimizer.state_dict()["param_groups"]
        self.optimizer.load_state_dict({"state": state_dict["optimizer"]["state"], "param_groups": groups})
        if state_dict["scaler"]:
            self._scaler.load_state_dict(state_dict["scaler"])


def unwrapped(model: nn.Module) -> Any:
    return model.module if is_model_wrapper(model) else model
