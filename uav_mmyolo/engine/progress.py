"""What a run shows while it trains: bars, a line per epoch, curves and a sample of its batches."""

import importlib.util
import math
import time
from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from tqdm import tqdm

from uav_mmyolo.reports.training import plot_curves, save_batch_sample, write_history

_SECONDS_BETWEEN_PLOTS = 60


@HOOKS.register_module()
class ProgressHook(Hook):
    """Everything is written anew from the run's saved history, so resuming leaves no gap or repeat."""

    priority = "BELOW_NORMAL"

    def __init__(self, tensorboard: bool = True) -> None:
        self._wants_board = tensorboard and importlib.util.find_spec("tensorboard") is not None
        self._board: Any = None
        self._bar: Any = None
        self._plotted = -math.inf

    @master_only
    def before_train(self, runner: Any) -> None:
        loop, wrapper = runner.train_loop, runner.optim_wrapper
        dataset = loop.dataloader.dataset
        crop_size = getattr(dataset, "crop_size", None)
        batch = f"{loop.batches.images_per_batch} " + (f"crops of {crop_size} px" if crop_size else "images")
        runner.logger.info(
            f"Training on {len(dataset):,} images at {runner.cfg.imgsz} px, on "
            f"{runner.world_size} x {wrapper.device.type} in {str(wrapper.dtype).removeprefix('torch.')}, "
            f"summing {loop.batches_per_step} x {batch} per step. Results go to {runner.work_dir}"
        )
        if crop_size and (cached := dataset.frames.capacity(runner.cfg.imgsz)) < len(dataset):
            runner.logger.warning(
                f"Only {cached:,} frames fit into the cache, and crops of the others load ten times slower. "
                "Free disk space, or raise train_dataloader.dataset.cache_gigabytes."
            )
        if loop.state.batches:
            status = "The run has already finished" if loop.state.finished else "Resuming"
            runner.logger.info(f"{status} after {loop.epochs_done:.2f} epochs.")
        if self._wants_board:
            from torch.utils.tensorboard import SummaryWriter

            folder = Path(runner.work_dir) / "tensorboard"
            for stale in folder.glob("events.out.tfevents.*"):
                stale.unlink()
            self._board = SummaryWriter(folder)
            for row in loop.state.history:
                self._add_to_board(row)
        self._start = time.monotonic(), loop.progress

    def _open_bar(self, title: str, total: int, done: int = 0) -> None:
        self._bar = tqdm(desc=title, total=total, initial=done, unit="batch", leave=False, mininterval=1)

    @master_only
    def before_train_epoch(self, runner: Any) -> None:
        loop = runner.train_loop
        self._open_bar(
            f"Epoch {_of_total(loop, loop.epoch + 1)}", len(loop.batches), loop.batches.first_batch
        )

    @master_only
    def after_train_iter(
        self, runner: Any, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        state = runner.train_loop.state
        if state.batches == 0:
            save_batch_sample(Path(runner.work_dir) / "train_batch.jpg", data_batch, runner.cfg.classes)
        if state.loss_count:
            loss = state.loss_sums["loss"] / state.loss_count
            self._bar.set_postfix_str(f"loss {loss:.4g}, {self._time_left(runner)}", refresh=False)
        self._bar.update()

    @master_only
    def after_train_epoch(self, runner: Any) -> None:
        self._bar.close()

    @master_only
    def before_val_epoch(self, runner: Any) -> None:
        self._open_bar("Validating", len(runner.val_dataloader))

    @master_only
    def after_val_iter(
        self, runner: Any, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._bar.update()

    @master_only
    def after_val_epoch(self, runner: Any, metrics: Any = None) -> None:
        self._bar.close()

    @master_only
    def after_test_epoch(self, runner: Any, metrics: Any = None) -> None:
        runner.logger.info("  ".join(f"{name}: {value:.4f}" for name, value in metrics.items()))

    @master_only
    def after_checkpoint(self, runner: Any) -> None:
        loop = runner.train_loop
        row, protocol = loop.state.history[-1], loop.headline
        parts = [f"{name} {value:.4g}" for name, value in row.items() if "loss" in name]
        if f"{protocol}/AP" in row:
            parts.append(
                f"{protocol} AP50 {100 * row[f'{protocol}/AP50']:.1f} AP {100 * row[f'{protocol}/AP']:.1f}"
            )
        runner.logger.info(
            f"Epoch {_of_total(loop, loop.epoch)}  {'  '.join(parts)}  {self._time_left(runner)}"
        )
        self._add_to_board(row)
        write_history(Path(runner.work_dir), loop.state.history)
        if time.monotonic() > self._plotted + _SECONDS_BETWEEN_PLOTS and not loop.state.finished:
            self._plot(runner)

    @master_only
    def after_train(self, runner: Any) -> None:
        write_history(Path(runner.work_dir), runner.train_loop.state.history)
        self._plot(runner)
        if self._board:
            self._board.close()

    def _plot(self, runner: Any) -> None:
        loop = runner.train_loop
        plot_curves(Path(runner.work_dir) / "curves.png", loop.state.history, loop.headline)
        self._plotted = time.monotonic()

    def _add_to_board(self, row: dict[str, float]) -> None:
        if self._board:
            for name, value in row.items():
                self._board.add_scalar(name if "/" in name else f"train/{name}", value, row["epoch"])
            self._board.flush()

    def _time_left(self, runner: Any) -> str:
        (started, first), progress = self._start, runner.train_loop.progress
        seconds = (time.monotonic() - started) * (1 - progress) / max(progress - first, 1e-9)
        return f"{tqdm.format_interval(seconds) if progress > first else '?'} left in all"


def _of_total(loop: Any, epoch: int) -> str:
    return str(epoch) if loop.clock.minutes else f"{epoch}/{loop.max_epochs}"
