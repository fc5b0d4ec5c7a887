"""Validating a model other than the one in training, such as its moving average."""

import torch
from mmengine.device import get_device
from mmengine.dist import broadcast
from mmengine.registry import LOOPS
from mmengine.runner import ValLoop
from torch import nn

from uav_mmyolo.compat.precision import autocast
from uav_mmyolo.engine.testing import detection_limit
from uav_mmyolo.models.box_limit import raise_box_limit


@LOOPS.register_module()
class AnyModelValLoop(ValLoop):
    """MMEngine's EMA hook swaps weights in and out instead, and an interruption can leave them swapped."""

    _dtype = torch.float32

    def score(self, model: nn.Module, dtype: torch.dtype) -> dict[str, float]:
        """The ranks share the images, and all use the first rank's weights: those that get saved."""
        for tensor in model.state_dict().values():
            broadcast(tensor)
        raise_box_limit(model, detection_limit(0, self.dataloader.dataset.records))
        trained, self.runner.model, self._dtype = self.runner.model, model, dtype
        try:
            return self.run()
        finally:
            self.runner.model = trained

    @torch.no_grad()
    def run_iter(self, idx: int, data_batch: object) -> None:
        self.runner.call_hook("before_val_iter", batch_idx=idx, data_batch=data_batch)
        with autocast(torch.device(get_device()), self._dtype):
            outputs = self.runner.model.val_step(data_batch)
        self.evaluator.process(data_samples=outputs, data_batch=data_batch)
        self.runner.call_hook("after_val_iter", batch_idx=idx, data_batch=data_batch, outputs=outputs)
