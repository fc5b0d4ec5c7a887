"""MMEngine's runner, set up for our loop, loaders and checkpoints."""

import json
import logging
import os
import signal
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.dist import is_main_process
from mmengine.registry import DATASETS, FUNCTIONS, RUNNERS
from mmengine.runner import Runner
from torch import nn

from uav_mmyolo import __version__
from uav_mmyolo.compat.descriptions import stated_licence, stated_training_images
from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.datasets.fingerprints import add_fingerprints
from uav_mmyolo.datasets.records import DataSet
from uav_mmyolo.engine import memory, work_folder
from uav_mmyolo.engine.optimiser import unwrapped
from uav_mmyolo.engine.pretrained import Pretrained
from uav_mmyolo.errors import UserError
from uav_mmyolo.launch import ranks_on_this_machine
from uav_mmyolo.models.checkpoints import as_plain_data

_CPU_BATCH, _GPU_BATCH, _USUAL_CROP_SIZE, _MIN_BATCHES_PER_EPOCH = 16, 128, 256, 50


@RUNNERS.register_module()
class UAVRunner(Runner):
    """Our configs name it as their `runner_type`, so upstream's tools use it too.

    Attributes:
        source: The data folder's content, for the datasets to share, if it has been read already.
        pretrained: The content of `load_from`, likewise.
        options: What the user gave beside the config, to be remembered for resuming.
        started: When the run began, on `time.monotonic`.
        training_images: Fingerprints of the train split, and of what the starting weights had learnt from.
        licence: The terms of the starting weights, if they state any.
        best_scores: Of `best.pth`, once `train` has returned.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.source: DataSet | None = None
        self.pretrained: Pretrained | None = None
        self.started = time.monotonic()
        self.best_scores: dict[str, float] = {}
        self.training_images: str | None = None
        self.licence: str | None = None
        self.options: dict[str, Any] = {}
        self._is_training = False
        # MMEngine keeps loggers by name and second, so two quick runs would share one.
        kwargs["experiment_name"] = kwargs.get("experiment_name") or uuid.uuid4().hex[:8]
        super().__init__(*args, **kwargs)
        self._console.setLevel(self._console_level)

    def build_logger(self, *args: Any, **kwargs: Any) -> Any:
        logger = super().build_logger(*args, **kwargs)
        self._console = logger.handlers[0]
        self._console_level = self._console.level
        self._console.setLevel(max(logging.WARNING, self._console_level))  # Set-up goes to the file alone.
        return logger

    def _log_env(self, env_cfg: dict[str, Any]) -> None:
        # Upstream's report needs distutils and runs the compiler.
        self.logger.info(f"uav_mmyolo {__version__}, torch {torch.__version__}, seed {self.seed}")

    def dump_config(self) -> None:
        """Left to `train`, which first makes sure that the folder is this run's."""

    def wrap_model(self, model_wrapper_cfg: Any, model: nn.Module) -> nn.Module:
        if self.cfg.channels_last:
            model = model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return super().wrap_model(model_wrapper_cfg, model)

    def build_dataloader(self, dataloader: Any, seed: int | None = None, diff_rank_seed: bool = False) -> Any:
        settings, on_gpu = dict(dataloader), get_device() == "cuda"
        if settings.get("num_workers") == "auto":
            cores = torch.get_num_threads() if not self.distributed else os.cpu_count() or 1
            cores //= ranks_on_this_machine()
            # Loading is a twentieth of a CPU's work, and a worker would stall its threads.
            settings["num_workers"] = min(8, max(1, cores - 1)) if on_gpu else cores // 8
        settings.setdefault("pin_memory", on_gpu)
        settings.setdefault("persistent_workers", settings.get("num_workers", 0) > 0)
        settings.setdefault("worker_init_fn", {"type": "outlast_stop_signals"})
        if settings["dataset"]["type"] == "DetectionDataset":
            is_our_data = settings["dataset"]["data_root"] == self.cfg.data_root
            cache = Path(self.work_dir, work_folder.FRAME_CACHE) if self._is_training else None
            shared = {"source": self.source if is_our_data else None, "cache_folder": cache}
            settings["dataset"] = DATASETS.build(settings["dataset"], default_args=shared)
            if settings["batch_size"] == "auto":
                settings["batch_size"] = _automatic_batch_size(settings["dataset"], self.cfg.imgsz, on_gpu)
        return Runner.build_dataloader(settings, seed, diff_rank_seed)

    def _init_model_weights(self) -> None:
        self._console.setLevel(max(logging.WARNING, self._console_level))  # It lists every parameter.
        super()._init_model_weights()
        self._console.setLevel(self._console_level)

    def load_or_resume(self) -> None:
        if not self._is_training:
            return super().load_or_resume()
        last = Path(self._load_from or Path(self.work_dir) / "last.pth")
        if self._resume and (self._load_from or last.exists()):
            self.train_loop.checkpoint_to_resume = checkpoint = self._read_for_resuming(last)
            self.training_images = stated_training_images(checkpoint["meta"])
            self.licence = stated_licence(checkpoint["meta"])
        elif self._load_from is not None:
            pretrained = self.pretrained or Pretrained.read(self._load_from)
            self.logger.info(pretrained.load_into(unwrapped(self.model), self.cfg.classes))
            self.training_images, self.licence = pretrained.training_images, pretrained.licence
        if self.optim_wrapper.device.type == "cpu":
            memory.keep_freed_memory()
            batches, side = self.train_loop.batches, getattr(self.train_dataloader.dataset, "crop_size", None)
            pixels = min(batches.batch_size, batches.samples) * (side or self.cfg.imgsz) ** 2
            memory.refuse_batch_beyond_ram(unwrapped(self.model), pixels, self.optim_wrapper.dtype)
        if is_main_process():
            work_folder.write_settings(Path(self.work_dir), self.cfg, self.options)
            paths = [record.path for record in self.train_dataloader.dataset.records]
            self.training_images = add_fingerprints(self.training_images, paths)

    def _read_for_resuming(self, path: Path) -> dict[str, Any]:
        checkpoint = load_plain_data(path)
        if "training" not in checkpoint:
            raise UserError(
                f"{path} holds weights alone. Resume from last.pth, or start from it with --weights."
            )
        meta = checkpoint["meta"]
        saved = meta["model"], tuple(meta["dataset_meta"]["classes"]), meta["imgsz"]
        current = as_plain_data(self.cfg.model), self.cfg.classes, self.cfg.imgsz
        if json.dumps(saved, sort_keys=True) != json.dumps(current, sort_keys=True):  # A tuple equals a list.
            raise UserError(
                f"{path} was trained with another model, other classes or another image size. Resume with "
                "the config that started the run, or start a new run from it with --weights."
            )
        return checkpoint

    def train(self) -> nn.Module:
        folder = Path(self.work_dir)
        with work_folder.claimed(folder, self._resume), memory.naming_the_remedy(), self._loaders_closed():
            self._is_training = True
            model = super().train()
            self.best_scores = self._score_best()
        return model

    def _score_best(self) -> dict[str, float]:
        """In float32, so that the run reports what `test` will."""
        model, best = self.train_loop.averaged.model, Path(self.work_dir) / "best.pth"
        if is_main_process() and best.exists():
            model.load_state_dict(load_plain_data(best)["state_dict"])
        return self.val_loop.score(model, torch.float32)

    @contextmanager
    def _loaders_closed(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._is_training = False
            for loop in (self._train_loop, self._val_loop):
                if workers := getattr(getattr(loop, "dataloader", None), "_iterator", None):
                    workers._shutdown_workers()


def _automatic_batch_size(dataset: Any, imgsz: int, on_gpu: bool) -> int:
    """A CPU's step takes time in proportion to its batch. A GPU's takes about as long for a large one."""
    affordable = len(dataset) * dataset.samples_per_image // _MIN_BATCHES_PER_EPOCH
    size = max(_CPU_BATCH, min(_GPU_BATCH, affordable)) if on_gpu else _CPU_BATCH
    return max(2, int(size * min(1, _USUAL_CROP_SIZE / (dataset.crop_size or imgsz)) ** 2))


@FUNCTIONS.register_module()
def outlast_stop_signals(worker_id: int) -> None:
    """Ctrl-C and schedulers signal every process, but the run needs its workers until it has saved."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
