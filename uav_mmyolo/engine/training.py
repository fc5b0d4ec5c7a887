"""One training run, from a config and a user's options."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.records import DataSet, Split
from uav_mmyolo.datasets.statistics import SplitStatistics
from uav_mmyolo.datasets.validation import ensure_validation
from uav_mmyolo.engine import work_folder
from uav_mmyolo.engine.configs import find_config, load_config
from uav_mmyolo.engine.pretrained import Pretrained
from uav_mmyolo.engine.ranks import joined_ranks
from uav_mmyolo.engine.runner import UAVRunner
from uav_mmyolo.errors import UserError

# Where a config may have set a fact directly, in place of its link.
_USES = {"max_epochs": "train_cfg.max_epochs", "batch_size": "train_dataloader.batch_size"}
_MIN_FITTED_IMGSZ, _MAX_FITTED_IMGSZ = 320, 4096


@dataclass(frozen=True)
class FinishedRun:
    """`scores` are those of `best.pth` on the val split, as {protocol: {key: fraction of 1}}."""

    work_dir: Path
    epochs: int
    best_epoch: int
    headline: str
    scores: dict[str, dict[str, float]]


def run_options(
    data: Path | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    batch_size: int | None = None,
    imgsz: int | None = None,
    seed: int | None = None,
    weights: str | None = None,
) -> dict[str, Any]:
    """The config settings behind the common options."""
    options = {
        "data_root": data and str(data.absolute()),
        "max_epochs": epochs,
        "train_cfg.minutes": minutes,
        "batch_size": batch_size,
        "imgsz": imgsz,
        "randomness.seed": seed,
        "load_from": weights,
    }
    given = {key: value for key, value in options.items() if value is not None}
    given |= {use: given[fact] for fact, use in _USES.items() if fact in given}
    return {"train_cfg.minutes": None} | given if epochs else given


def train(
    config: str | Path,
    options: Mapping[str, Any] | None = None,
    work_dir: Path | None = None,
    resume: bool = False,
    launcher: str | None = None,
) -> FinishedRun:
    """Train `config` with `options`, which are as `--cfg-options`' or from `run_options`.

    A resumed run keeps the options that it started with, except those that are given again.
    """
    started = time.monotonic()
    options = dict(options or {})
    cfg = load_config(config, options)
    with joined_ranks(launcher, **cfg.env_cfg.dist_cfg) as launcher:
        resume = resume or cfg.resume
        chosen = work_dir or cfg.get("work_dir")
        folder = Path(chosen or work_folder.DEFAULT_PARENT / find_config(config).stem)
        if resume:
            folder = folder if chosen else work_folder.latest_numbered(folder)
            earlier = work_folder.read_options(folder)
            earlier |= {
                use: options[fact] for fact, use in _USES.items() if fact in options and use in earlier
            }
            options = earlier | options
            cfg = load_config(config, options)
        elif chosen:
            work_folder.refuse_earlier_run(folder)
        source = _read_data(cfg, folder)
        as_started = {"resume": False, "load_from": cfg.load_from}
        cfg.resume = resume and (folder / "last.pth").exists()
        pretrained = _read_weights(cfg, folder / "last.pth" if cfg.resume else cfg.load_from)
        if not chosen and not resume:
            folder = work_folder.create_for_all_ranks(folder)
        cfg.merge_from_dict({"classes": source.classes, "work_dir": str(folder), "launcher": launcher})
        train_split = source.split(cfg.train_dataloader.dataset.split)
        cfg.source_long_side = median_low(max(record.size_wh) for record in train_split.records)
        if cfg.get("median_object_range") and "imgsz" not in options:
            _fit_imgsz_to_objects(cfg, train_split)
        with work_folder.claimed(folder, resume):
            runner = _build_runner(cfg, config)
            runner.cfg.merge_from_dict(as_started)  # So that the saved config can start another run.
            runner.source, runner.pretrained = source, pretrained
            runner.options, runner.started = options, started
            runner.train()
    return _summary(folder, runner)


def _read_data(cfg: Config, folder: Path) -> DataSet:
    splits = [cfg.train_dataloader.dataset.split, cfg.val_dataloader.dataset.split]
    source = ensure_validation(read_dataset(Path(cfg.data_root), splits, decode_images=is_main_process()))
    for name in splits:
        source.split(name)  # Names a missing one before anything is written.
    if folder.resolve().is_relative_to(source.root.resolve()):
        raise UserError(
            f"{folder} is in the data folder, which is never written to. Give another --work-dir."
        )
    if is_main_process():
        for note in source.notes:
            print(note)
    return source


def _fit_imgsz_to_objects(cfg: Config, train: Split) -> None:
    """Large objects would waste time and exceed what a prior sees. In huge photos, tiny ones would vanish."""
    sizes = SplitStatistics.of(train, len(cfg.classes)).sizes
    if not len(sizes):
        return
    least, most = (32 * round(pixels / median_low(sizes) / 32) for pixels in cfg.median_object_range)
    least = min(least, cfg.source_long_side // 32 * 32, _MAX_FITTED_IMGSZ)
    fitted = min(max(cfg.imgsz, least), max(most, _MIN_FITTED_IMGSZ))
    if fitted != cfg.imgsz and is_main_process():
        print(
            f"To suit the objects' size, images are scaled to {fitted} px, not {cfg.imgsz}. "
            "To choose for yourself, give --imgsz or set median_object_range=None."
        )
    cfg.imgsz = fitted


def _read_weights(cfg: Config, source: str | Path | None) -> Pretrained | None:
    """Read the weights that the run starts from, and have the model normalise its input as they expect."""
    if source is None:
        return None
    pretrained = Pretrained.read(str(source))
    cfg.model.data_preprocessor.update(pretrained.normalisation or {})
    cfg.load_from = str(source)
    return pretrained


def _build_runner(cfg: Config, config: str | Path) -> UAVRunner:
    if cfg.get("ignore_regions") and cfg.model.type != "UAVDetector":
        raise UserError(f"ignore_regions needs one of our detectors, and {config} is an upstream one.")
    try:
        return UAVRunner.from_cfg(cfg)
    except (TypeError, KeyError, AssertionError) as error:
        raise UserError(f"{config} or its --cfg-options cannot be built: {error}") from error


def _summary(folder: Path, runner: UAVRunner) -> FinishedRun:
    scores: dict[str, dict[str, float]] = {}
    for name, value in runner.best_scores.items():
        protocol, _, key = name.partition("/")
        scores.setdefault(protocol, {})[key] = value
    loop = runner.train_loop
    return FinishedRun(folder, loop.state.epoch, loop.state.best_epoch, loop.headline, scores)
