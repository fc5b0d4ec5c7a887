"""Quantising an exported model's convolutions to 8 bits.

The last convolutions, box decoding, attention and deformable sampling stay in floating point: they
cost little time, and tiny boxes cannot spare their precision.
"""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.inference.card import INPUT_NAME, METADATA_KEY, ModelCard
from uav_mmyolo.inference.runtimes.base import network_input

CALIBRATION_IMAGES = 64


def quantise(model: Path, card: ModelCard, images: Sequence[Path]) -> Path:
    """Write the 8-bit model beside `model`, calibrated on an even sample of `images`."""
    sample = images[:: -(-len(images) // CALIBRATION_IMAGES)]
    inputs = [network_input([read_image(path, card.imgsz)[0]], card.stride) for path in sample]
    out = model.with_stem("int8")
    (_quantise_onnx if model.suffix == ".onnx" else _quantise_openvino)(model, card, inputs, out)
    return out


def _inner_convolutions(producers: Mapping[str, Sequence[str]], convolutions: Collection[str]) -> set[str]:
    """Those whose output reaches another convolution. `producers` lists nodes in running order."""
    reaching: set[str] = set()
    for node in reversed(list(producers)):
        if node in reaching or node in convolutions:
            reaching.update(producers[node])
    return {node for node in convolutions if node in reaching and "/offsets/" not in node}


def _quantise_onnx(path: Path, card: ModelCard, inputs: list[np.ndarray], out: Path) -> None:
    import onnx
    from onnxruntime import quantization

    model = onnx.load(path)
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    made_by = {output: node.name for node in model.graph.node for output in node.output}
    producers = {node.name: [made_by.get(name, "") for name in node.input] for node in model.graph.node}
    convolutions = {node.name for node in model.graph.node if node.op_type == "Conv"}
    feeds: Iterator[dict[str, np.ndarray]] = ({INPUT_NAME: rgb} for rgb in inputs)
    quantization.quantize_static(
        model,
        out,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        nodes_to_quantize=sorted(_inner_convolutions(producers, convolutions)),
    )


def _quantise_openvino(path: Path, card: ModelCard, inputs: list[np.ndarray], out: Path) -> None:
    import nncf
    import openvino

    from uav_mmyolo.inference.runtimes.openvino_runtime import CARD_PATH, CORE

    nncf.set_log_level(logging.ERROR)
    model = CORE.read_model(path)
    types = {node.friendly_name: node.get_type_name() for node in model.get_ordered_ops()}
    producers = {
        node.friendly_name: [value.get_node().friendly_name for value in node.input_values()]
        for node in model.get_ordered_ops()
    }
    convolutions = {name for name, kind in types.items() if kind.endswith("Convolution")}
    scope = getattr(nncf, "Scope", None) or nncf.IgnoredScope  # Its name in the releases for Python 3.10.
    exact = scope(
        names=sorted(convolutions - _inner_convolutions(producers, convolutions)),
        types=sorted(
            set(types.values()) - {"Convolution", "GroupConvolution", "Constant", "Concat", "MaxPool"}
        ),
        validate=False,
    )
    quantised = nncf.quantize(
        model,
        nncf.Dataset(inputs),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(inputs),
        ignored_scope=exact,
    )
    quantised.set_rt_info(card.to_json(), CARD_PATH)
    openvino.save_model(quantised, out, compress_to_fp16=False)
