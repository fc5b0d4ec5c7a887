"""Exported models in OpenVINO, compiled for each input size, which is faster than one that fits all."""

import functools
import queue
import threading
from pathlib import Path

import numpy as np
import openvino

from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.card import METADATA_KEY, ModelCard
from uav_mmyolo.inference.runtimes.base import DenseRuntime
from uav_mmyolo.inference.workers import count_workers

CARD_PATH = ["framework", METADATA_KEY]  # Where OpenVINO keeps an ONNX file's metadata.
SIZES_KEPT = 32
_PRECISIONS = {"f32": "float32", "bf16": "bfloat16"}
# One for the process. Each core swaps the signal stack, so two that are freed in the order of their making
# leave a dangling one, and the next Ctrl-C or finished child process is a segmentation fault.
CORE = openvino.Core()


class OpenVinoRuntime(DenseRuntime):
    """Opens an .xml with its .bin, or an .onnx."""

    name = "openvino"

    def __init__(self, path: Path, float32: bool = False) -> None:
        self._lock = threading.Lock()
        try:
            self._model = CORE.read_model(path)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise UserError(
                f"{path} cannot be opened. Keep its .bin beside it, or export again. ({cause})"
            ) from None
        has_card = self._model.has_rt_info(CARD_PATH)
        self.card = ModelCard.from_json(
            self._model.get_rt_info(CARD_PATH).astype(str) if has_card else None, path
        )
        fastest = CORE.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
        # Float16, the default on ARM, is too coarse for box coordinates.
        self._hint = "bf16" if fastest == "bf16" and not float32 else "f32"
        self.precision = "int8" if self.card.int8 else _PRECISIONS[self._hint]
        self._idle_requests = functools.lru_cache(SIZES_KEPT)(self._compile)

    def run(self, rgb: np.ndarray, alone: bool) -> list[np.ndarray]:
        with self._lock:
            idle = self._idle_requests(rgb.shape, alone)
        request = idle.get()
        try:
            return list(request.infer([rgb], share_inputs=True).values())
        finally:
            idle.put(request)

    def _compile(self, shape: tuple[int, ...], alone: bool) -> "queue.SimpleQueue[openvino.InferRequest]":
        model, streams = self._model.clone(), 1 if alone else count_workers()
        model.reshape(list(shape))
        settings = {
            "INFERENCE_PRECISION_HINT": self._hint,
            "INFERENCE_NUM_THREADS": count_workers(),
            "NUM_STREAMS": str(streams),
            "ENABLE_CPU_PINNING": False,  # The same threads decode images.
        }
        compiled = CORE.compile_model(model, "CPU", settings)
        idle: queue.SimpleQueue[openvino.InferRequest] = queue.SimpleQueue()
        for _ in range(streams):
            idle.put(compiled.create_infer_request())
        return idle
