"""Training several configs and seeds on one budget, and summing them up."""

import contextlib
import json
import multiprocessing
import signal
import statistics
import sys
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from uav_mmyolo.engine.configs import find_config, load_config
from uav_mmyolo.engine.testing import score_model
from uav_mmyolo.engine.training import train
from uav_mmyolo.errors import UserError
from uav_mmyolo.files import atomic_write
from uav_mmyolo.inference.timing import measure_latency
from uav_mmyolo.models.checkpoints import as_plain_data, load_detector
from uav_mmyolo.models.cost import measure_cost


@dataclass(frozen=True)
class Trial:
    """One config with one seed. Its folder is an ordinary run's, with a few more files."""

    config: Path
    seed: int
    options: dict[str, Any]
    folder: Path

    @property
    def result(self) -> dict[str, Any] | None:
        """Scores, cost and latency, once the run has finished."""
        path = self.folder / "result.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    @property
    def error(self) -> str:
        path = self.folder / "error.txt"
        return path.read_text("utf-8").strip() if path.exists() else ""


def plan_trials(
    configs: Sequence[str], seeds: Sequence[int], options: Mapping[str, Any], folder: Path
) -> list[Trial]:
    """Seed by seed, so that a table with every row exists early. Refuses to mix with other settings."""
    paths = list(dict.fromkeys(find_config(config).resolve() for config in configs))
    names = [path.stem for path in paths]
    if twice := {name for name in names if names.count(name) > 1}:
        raise UserError(f"Two configs are called {twice.pop()}, and the table goes by name. Rename one.")
    trials = [
        Trial(path, seed, {**options, "randomness.seed": seed}, folder / path.stem / f"seed-{seed}")
        for seed in dict.fromkeys(seeds)
        for path in paths
    ]
    for trial in trials:
        _pin_settings(trial)
    return trials


def _pin_settings(trial: Trial) -> None:
    try:
        settings = json.dumps(as_plain_data(load_config(trial.config, trial.options).to_dict()), default=str)
    except UserError:
        if trial.result is None:
            return  # It fails in its turn, and the others still run.
        raise
    path = trial.folder / "settings.json"
    if (trial.result or any(trial.folder.glob("*.pth"))) and path.exists():
        before, now = json.loads(path.read_bytes()), json.loads(settings)
        if changed := sorted(name for name in {*before, *now} if before.get(name) != now.get(name)):
            raise UserError(
                f"{trial.folder} was trained with other settings ({', '.join(changed)}), so its scores "
                "do not belong in this table. Choose another --work-dir, or remove that folder."
            )
        return
    trial.folder.mkdir(parents=True, exist_ok=True)
    _write(path, settings)


def run_trial(trial: Trial) -> None:
    """Train or resume in a process of its own, so that not even a crash ends the other trials."""
    trial.folder.mkdir(parents=True, exist_ok=True)
    (trial.folder / "error.txt").unlink(missing_ok=True)
    process = multiprocessing.get_context("spawn").Process(target=_train_and_measure, args=(trial,))
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        process.start()
        process.join()
    except KeyboardInterrupt:
        process.terminate()  # It saves first.
        process.join()
        raise KeyboardInterrupt("Stopped. The same command goes on from here.") from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if trial.result is None and not trial.error:
        _write(trial.folder / "error.txt", f"The process ended with code {process.exitcode}.")


def _train_and_measure(trial: Trial) -> None:
    multiprocessing.set_start_method(None, force=True)  # The config chooses how loader workers start.
    try:
        with contextlib.redirect_stdout(sys.stderr):
            run = train(trial.config, trial.options, trial.folder, resume=any(trial.folder.glob("*.pth")))
            checkpoint = run.work_dir / "best.pth"
            model, config = load_detector(checkpoint)
            scored = score_model(checkpoint)
            result = {
                "headline": run.headline,
                "scores": scored.scores,
                "imgsz": config.imgsz,
                **asdict(measure_cost(model, config.imgsz)),
                "latency_ms": measure_latency(checkpoint, scored.split.records[0].path).total_ms,
            }
        _write(trial.folder / "result.json", json.dumps(result, indent=1))
    except KeyboardInterrupt:
        pass
    except Exception as error:
        _write(
            trial.folder / "error.txt", str(error) if isinstance(error, UserError) else traceback.format_exc()
        )


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())


def summarise(trials: Sequence[Trial], protocol: str | None) -> list[dict[str, Any]]:
    """One row per config. Scores are means over its finished seeds, `*_sd` their standard deviations.

    Args:
        protocol: Of AP50 and AP; by default the data's headline. Only `yolo` defines P and R.
    """
    rows = []
    for config in dict.fromkeys(trial.config for trial in trials):
        own = [trial for trial in trials if trial.config == config]
        results = [result for trial in own if (result := trial.result)]
        row: dict[str, Any] = {
            "config": config.stem,
            "seeds": len(results),
            "unfinished": len(own) - len(results),
        }
        if results:
            row["protocol"] = protocol or results[0]["headline"]
            for key in ("P", "R", "AP50", "AP"):
                scores = [r["scores"]["yolo" if key in ("P", "R") else row["protocol"]][key] for r in results]
                row[key] = statistics.mean(scores)
                row[f"{key}_sd"] = statistics.stdev(scores) if len(scores) > 1 else None
            row |= {key: results[0][key] for key in ("params", "imgsz", "gflops", "gflops_full")}
            row["latency_ms"] = statistics.median(result["latency_ms"] for result in results)
        rows.append(row)
    return rows
