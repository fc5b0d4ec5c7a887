"""The training loop, which can stop and resume at any optimiser step."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import barrier, get_rank, is_main_process
from mmengine.registry import LOOPS
from mmengine.runner import EpochBasedTrainLoop
from torch import Tensor

from uav_mmyolo.engine.averaging import AveragedModel, BufferGuard
from uav_mmyolo.engine.clock import RunClock
from uav_mmyolo.engine.optimiser import unwrapped
from uav_mmyolo.engine.run_state import RunState
from uav_mmyolo.errors import Interrupted, UserError
from uav_mmyolo.evaluation.scoring import headline_protocol
from uav_mmyolo.models.checkpoints import make_checkpoint, save_checkpoint

_MAX_SKIPPED_STEPS = 10
_MAX_CLOSING_SHARE = 0.25
_MAX_VALIDATION_SHARE = 0.05  # Of a timed run.


@LOOPS.register_module()
class ResumableTrainLoop(EpochBasedTrainLoop):
    """Trains, validates the averaged weights, and writes `best.pth` and `last.pth`.

    Hooks get one more call, `after_checkpoint(runner)`, once an epoch's row of `state.history` is saved.

    Args:
        minutes: The run's length, in place of `max_epochs`.
        closing_epochs: How many last epochs, a quarter of the run at most, use the closing pipeline.
        ema: Arguments of `AveragedModel`.
    """

    def __init__(
        self,
        runner: Any,
        dataloader: Any,
        max_epochs: int,
        minutes: float | None = None,
        closing_epochs: int = 10,
        val_interval: int = 1,
        ema: dict[str, float] | None = None,
    ) -> None:
        super().__init__(runner, dataloader, max_epochs, val_interval=val_interval)
        self.closing_epochs, self._ema_settings = closing_epochs, ema or {}
        self.batches = self.dataloader.batch_sampler
        self.headline = headline_protocol(self.dataloader.dataset.metainfo["format"])
        self.clock = RunClock(max_epochs, minutes, runner.started)
        self.state = RunState()
        self._last_validation = 0.0
        self._fastest_batch: float | None = None
        self.checkpoint_to_resume: dict[str, Any] | None = None

    @property
    def epoch(self) -> int:
        return self.state.epoch

    @property
    def iter(self) -> int:
        return self.state.batches

    @property
    def epochs_done(self) -> float:
        return self._as_epochs(self.state.images)

    @property
    def middle_of_step(self) -> float:
        """In epochs. It is the same for all batches of a step, however many ranks share them."""
        step_images = self.batches_per_step * self.batches.images_per_batch
        return (self.epochs_done + self._as_epochs(self.state.images + step_images)) / 2

    def _as_epochs(self, images: int) -> float:
        return self.state.epoch + min(1.0, images / self.batches.samples)

    @property
    def progress(self) -> float:
        return self.clock.progress(self.epochs_done)

    def run(self) -> torch.nn.Module:
        self.model = unwrapped(self.runner.model)
        self.averaged = AveragedModel(self.model, **self._ema_settings)
        if self.checkpoint_to_resume is not None:
            self._restore(self.checkpoint_to_resume)
            self.checkpoint_to_resume = None
        self._guard = BufferGuard(self.model)
        self.batches_per_step = self.runner.optim_wrapper.fit_to_batch(self.batches.images_per_batch)
        self.runner.call_hook("before_train")
        with self.clock.deferring_signals():
            while not self.state.finished:
                self.run_epoch()
        self.runner.call_hook("after_train")
        return self.runner.model

    def run_epoch(self) -> None:
        state, wrapper = self.state, self.runner.optim_wrapper
        total = self.clock.total_epochs(self.epochs_done)
        if not state.images and total - state.epoch <= min(self.closing_epochs, _MAX_CLOSING_SHARE * total):
            state.closing = True
        first_batch = state.images // self.batches.images_per_batch
        self.batches.set_position(state.epoch, first_batch, state.closing)
        self.runner.message_hub.update_info("epoch", state.epoch)  # YOLOv6 chooses its assigner by it.
        self.runner.call_hook("before_train_epoch")
        self.runner.model.train()
        pending_losses = []
        for index, batch in enumerate(self.dataloader, first_batch):
            is_last = index + 1 == len(self.batches)
            wrapper.step_is_due = is_last or (index + 1) % self.batches_per_step == 0
            pending_losses.append(self._train_on(index, batch))
            if wrapper.step_is_due:
                state.images = (index + 1) * self.batches.images_per_batch
                self._after_step(pending_losses)
                pending_losses = []
                if is_last or self.progress >= 1 or self.stop_training:
                    break
                self._stop_if_asked()
        self.runner.call_hook("after_train_epoch")
        self._finish_epoch()
        if not state.finished:
            self._stop_if_asked()

    def _train_on(self, index: int, batch: dict[str, Any]) -> dict[str, Tensor]:
        # Seeded afresh for each batch, so that there is no random state to save.
        torch.manual_seed(hash((self.runner.seed, self.state.batches, get_rank())) % 2**32)
        self.runner.call_hook("before_train_iter", batch_idx=index, data_batch=batch)
        outputs = self.runner.model.train_step(batch, optim_wrapper=self.runner.optim_wrapper)
        losses = {name: value.detach() for name, value in outputs.items() if "loss" in name}
        self.runner.call_hook("after_train_iter", batch_idx=index, data_batch=batch, outputs=losses)
        self.state.batches += 1
        return losses

    def _after_step(self, losses: list[dict[str, Tensor]]) -> None:
        state, skipped = self.state, self.runner.optim_wrapper.skipped_steps
        self._guard.check(step_was_skipped=skipped > 0)
        step_seconds = -self.clock.seconds
        self.clock.tick()
        step_seconds += self.clock.seconds
        if skipped:
            self.runner.logger.warning("The loss or its gradient is not finite, so this step is skipped.")
            if skipped >= _MAX_SKIPPED_STEPS or (self.progress >= 1 and (skipped > 1 or not state.steps)):
                raise UserError(
                    f"The loss or its gradient was not finite {skipped} steps in a row, so the run stops. "
                    "No checkpoint holds such values. Lower optim_wrapper.optimizer.lr, or set "
                    "optim_wrapper.precision=float32, with --cfg-options."
                )
            return
        state.steps += 1
        self.averaged.update(state.steps)
        sums = torch.stack([torch.stack(list(batch.values())).float() for batch in losses]).sum(0).tolist()
        for name, value in zip(losses[0], sums):
            state.loss_sums[name] = (
                state.loss_sums.get(name, 0.0) + value * self.runner.optim_wrapper.share_per_image
            )
        state.loss_count += len(losses)
        self._reserve_time(step_seconds, len(losses))

    def _reserve_time(self, step_seconds: float, batches: int) -> None:
        """By the fastest batch, as one slow step would end the run. The first also holds the set-up."""
        if self._fastest_batch is None:
            self._fastest_batch = math.inf
            return
        self._fastest_batch = min(self._fastest_batch, step_seconds / batches)
        if not self.state.validation_seconds:  # Predicting takes about a third as long as training.
            relative_size = len(self.runner.val_dataloader.dataset) / len(self.dataloader.dataset)
            self._last_validation = self._fastest_batch * len(self.batches) / 3 * relative_size
        # The last step, the last epoch's validation, and the slower one of best.pth.
        self.clock.reserve = self._fastest_batch * batches + 2.5 * self._last_validation

    def _finish_epoch(self) -> None:
        state = self.state
        state.finished = self.progress >= 1 or self.stop_training
        row = {"epoch": state.epoch + 1, "lr": self.runner.optim_wrapper.optimizer.param_groups[0]["lr"]}
        row |= {name: total / state.loss_count for name, total in state.loss_sums.items()}
        state.epoch, state.images, state.loss_sums, state.loss_count = state.epoch + 1, 0, {}, 0
        is_affordable = state.validation_seconds <= _MAX_VALIDATION_SHARE * self.clock.seconds
        is_due = state.epoch % self.val_interval == 0 and (self.clock.minutes is None or is_affordable)
        if state.finished or is_due:
            row |= self._validate()
        state.history.append({**row, "seconds": self.clock.seconds})
        # best.pth goes first: if the run dies between the two, resuming repeats this epoch and both.
        if (score := row.get(f"{self.headline}/AP", -math.inf)) >= state.best_score:
            state.best_score, state.best_epoch = score, state.epoch
            self._save("best.pth")
        self._save("last.pth")
        self.runner.call_hook("after_checkpoint")

    def _validate(self) -> dict[str, float]:
        before = self.clock.seconds
        scores = self.runner.val_loop.score(self.averaged.model, self.runner.optim_wrapper.dtype)
        self.clock.tick()
        self._last_validation = self.clock.seconds - before
        self.state.validation_seconds += self._last_validation
        return scores

    def _stop_if_asked(self) -> None:
        if self.clock.stop_signal:
            self._save("last.pth")
            barrier()  # A launcher may kill every rank once one has left.
            message = f"Stopped and saved. To go on, add --resume --work-dir {self.runner.work_dir}"
            raise Interrupted(message, self.clock.stop_signal)

    def _save(self, name: str) -> None:
        if not is_main_process():
            return
        state = self.state
        state.seconds = self.clock.seconds
        runner = self.runner
        facts = {"epoch": state.epoch, "training_images": runner.training_images, "licence": runner.licence}
        checkpoint = make_checkpoint(runner.cfg, self.averaged.model.state_dict(), **facts)
        if name == "last.pth":
            checkpoint["training"] = {
                "weights": self.model.state_dict(),
                "optimiser": self.runner.optim_wrapper.state_dict(),
                "state": asdict(state),
                "length": [self.clock.max_epochs, self.clock.minutes],
            }
        save_checkpoint(checkpoint, Path(self.runner.work_dir) / name)

    def _restore(self, checkpoint: dict[str, Any]) -> None:
        training = checkpoint["training"]
        self.averaged.model.load_state_dict(checkpoint["state_dict"])
        self.model.load_state_dict(training["weights"])
        self.runner.optim_wrapper.load_state_dict(training["optimiser"])
        self.state = RunState(**training["state"])
        self.clock.carry_on_from(self.state.seconds)
        if training["length"] != [self.clock.max_epochs, self.clock.minutes]:
            self.state.finished, self.state.closing = self.progress >= 1, False
