"""Exporting a checkpoint to ONNX or OpenVINO. A file appears only once it has matched the checkpoint."""

import copy
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch

from uav_mmyolo.errors import UserError
from uav_mmyolo.files import numbered_names
from uav_mmyolo.inference.card import INPUT_NAME, METADATA_KEY, ModelCard
from uav_mmyolo.inference.folding import fold_batch_norms
from uav_mmyolo.inference.network import DenseNetwork, describe
from uav_mmyolo.inference.runtimes import Runtime, needing_extra, open_runtime
from uav_mmyolo.models.checkpoints import load_detector
from uav_mmyolo.models.detector import UAVDetector
from uav_mmyolo.weights import FOLDER as SHIPPED_FOLDER

SUFFIXES = {"onnx": ".onnx", "openvino": ".xml"}
OPSET = 17
# (B, H, W). No side repeats, so that a size frozen into the graph fails the check.
TRACED_SHAPE, CHECKED_SHAPES = (2, 160, 224), ((1, 192, 320), (3, 128, 96))
BOX_TOLERANCE, LOGIT_TOLERANCE = 0.1, 0.01


class NotExportable(UserError):
    """The model is not one of ours."""


@dataclass(frozen=True)
class Export:
    """The errors are the largest differences from the checkpoint, in float32 and before any quantising."""

    path: Path
    box_error: float
    logit_error: float


def export_model(
    checkpoint: Path, format: str, out: Path | None = None, calibration: Sequence[Path] = ()
) -> Export:
    """Export for any batch and any size that is a multiple of the stride.

    Args:
        out: By default beside the checkpoint, or in the current folder for the shipped weights.
            No file is ever replaced.
        calibration: Images from which to quantise to 8 bits.
    """
    out = choose_path(checkpoint, format, out, int8=bool(calibration))
    model, config = load_detector(checkpoint)
    if not isinstance(model, UAVDetector):
        raise NotExportable(
            f"{checkpoint} holds upstream's {type(model).__name__}, which selects its boxes in Python. "
            "Predict with the checkpoint itself, or export it with MMDeploy."
        )
    network, card = DenseNetwork(model).eval(), describe(config)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=out.parent) as folder, needing_extra(format):
        draft = Path(folder, "model.onnx")
        _write_onnx(network, card, draft)
        if format == "openvino":
            draft = _convert_to_openvino(draft)
        box_error, logit_error = measure_parity(network, open_runtime(draft, float32=True))
        if not (box_error <= BOX_TOLERANCE and logit_error <= LOGIT_TOLERANCE):
            raise UserError(
                f"The export of {checkpoint} differs from it by {box_error:.3g} px and {logit_error:.3g} in "
                "class logits, so nothing was written. Check that its weights are finite, and that no layer "
                "of your own turns a size or a value into a Python number."
            )
        if calibration:
            from uav_mmyolo.inference.quantising import quantise

            draft = quantise(draft, replace(card, int8=True), calibration)
        for part, target in zip(_parts(draft), _parts(out)):
            part.rename(target)
    return Export(out, box_error, logit_error)


def measure_parity(network: DenseNetwork, runtime: Runtime) -> tuple[float, float]:
    """The largest difference over all priors: of corners in pixels, and of class logits."""
    errors = []
    for shape in CHECKED_SHAPES:
        rgb = _patterned_images(*shape)
        with torch.no_grad():
            xyxy, scores = network(torch.from_numpy(rgb))
        try:
            its_xyxy, its_scores = map(
                torch.from_numpy, runtime.forward(list(rgb[..., ::-1]), runtime.card.scoring, alone=True)
            )
            # Confidences on such images are near 0, where any difference would look small.
            logit_errors = scores.logit(1e-4) - its_scores.logit(1e-4)
            errors.append([(xyxy - its_xyxy).abs().max().item(), logit_errors.abs().max().item()])
        except Exception as error:  # The runtimes' errors share no base class.
            raise UserError(
                f"The exported model fails at another size, so nothing was written: {error}"
            ) from error
    box_error, logit_error = np.max(errors, 0).tolist()
    return box_error, logit_error


def _patterned_images(count: int, height: int, width: int) -> np.ndarray:
    patches = np.random.default_rng(0).integers(64, 192, (count, height // 8, width // 8, 3), np.uint8)
    return np.stack([cv2.resize(image, (width, height)) for image in patches])


def _write_onnx(network: DenseNetwork, card: ModelCard, path: Path) -> None:
    import onnx

    folded = copy.deepcopy(network)
    fold_batch_norms(folded)
    rows = {0: "batch", 1: "priors"}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # What the tracer warns of, the parity check measures.
        torch.onnx.export(
            folded,
            (torch.from_numpy(_patterned_images(*TRACED_SHAPE)),),
            str(path),
            input_names=[INPUT_NAME],
            output_names=["xyxy", "scores"],
            dynamic_axes={INPUT_NAME: {0: "batch", 1: "height", 2: "width"}, "xyxy": rows, "scores": rows},
            opset_version=OPSET,
            dynamo=False,  # Tracing takes a second, and needs no further library.
        )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    onnx.save(model, path)


def _convert_to_openvino(onnx_path: Path) -> Path:
    import openvino

    from uav_mmyolo.inference.runtimes.openvino_runtime import CORE

    path = onnx_path.with_suffix(".xml")
    openvino.save_model(CORE.read_model(onnx_path), path, compress_to_fp16=False)
    return path


def _parts(model: Path) -> list[Path]:
    return [model.with_suffix(".bin"), model] if model.suffix == ".xml" else [model]


def choose_path(checkpoint: Path, format: str, out: Path | None, int8: bool) -> Path:
    suffix = SUFFIXES[format]
    if checkpoint.suffix.lower() in SUFFIXES.values():
        raise UserError(f"{checkpoint} is exported already. Give the checkpoint (.pth) that it came from.")
    if out is None:
        stem = f"{checkpoint.stem}-int8" if int8 else checkpoint.stem
        folder = Path() if checkpoint.absolute().parent == SHIPPED_FOLDER else checkpoint.parent
        paths = (Path(f"{name}{suffix}") for name in numbered_names(folder / stem))
        return next(path for path in paths if not any(part.exists() for part in _parts(path)))
    if out.suffix != suffix:
        raise UserError(f"--out {out} must end in {suffix} for the format {format}.")
    for part in _parts(out):
        if part.exists():
            raise UserError(f"{part} exists, and is never replaced. Remove it, or choose another --out.")
    return out
