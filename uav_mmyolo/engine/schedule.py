"""The learning rate and momentum, as functions of how far the run has come."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import HOOKS


@HOOKS.register_module()
class WarmupLinearSchedule(Hook):
    """YOLOv8's schedule, for a run of any length. It keeps no state, so resuming cannot get it wrong.

    Args:
        warmup_epochs: Cut to `max_warmup_share` of a short run. MMYOLO's 1,000 batches could outlast one.
        warmup_bias_lr: Where the biases' rate starts. None starts it at 0, like the others.
        flat_share: The share of the run before the rate begins to fall.
        final_factor: The last rate, as a share of the configured one.
    """

    priority = "VERY_HIGH"

    def __init__(
        self,
        warmup_epochs: float = 3,
        max_warmup_share: float = 0.15,
        warmup_bias_lr: float | None = 0.1,
        warmup_momentum: float = 0.8,
        flat_share: float = 0.0,
        final_factor: float = 0.01,
    ) -> None:
        self.warmup_epochs, self.max_warmup_share = warmup_epochs, max_warmup_share
        self.warmup_bias_lr, self.warmup_momentum = warmup_bias_lr, warmup_momentum
        self.flat_share, self.final_factor = flat_share, final_factor

    def before_train_iter(self, runner: Any, batch_idx: int, data_batch: Any = None) -> None:
        epochs = runner.train_loop.middle_of_step
        self.apply(
            runner.optim_wrapper.optimizer.param_groups, epochs, runner.train_loop.clock.progress(epochs)
        )

    def apply(self, groups: list[dict[str, Any]], epochs_done: float, progress: float) -> None:
        warmth = 1.0
        if epochs_done < self.warmup_epochs:
            warmth = min(1.0, max(epochs_done / self.warmup_epochs, progress / self.max_warmup_share))
        fallen = (progress - self.flat_share) / (1 - self.flat_share) if progress > self.flat_share else 0.0
        factor = 1 - fallen * (1 - self.final_factor)
        for group in groups:
            cold_lr = (self.warmup_bias_lr or 0.0) if group.get("is_bias") else 0.0
            group["lr"] = cold_lr + warmth * (group.setdefault("initial_lr", group["lr"]) * factor - cold_lr)
            if group.setdefault("initial_momentum", group.get("momentum")):
                rise = group["initial_momentum"] - self.warmup_momentum
                group["momentum"] = self.warmup_momentum + warmth * rise
