"""Exported models in ONNX Runtime."""

import threading
from pathlib import Path

import numpy as np
import onnxruntime

from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.card import INPUT_NAME, METADATA_KEY, ModelCard
from uav_mmyolo.inference.runtimes.base import DenseRuntime
from uav_mmyolo.inference.workers import count_workers


class OnnxRuntime(DenseRuntime):
    name = "onnx"

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}
        metadata = self._session(threads=1).get_modelmeta().custom_metadata_map
        self.card = ModelCard.from_json(metadata.get(METADATA_KEY), path)
        self.precision = "int8" if self.card.int8 else "float32"

    def run(self, rgb: np.ndarray, alone: bool) -> list[np.ndarray]:
        return self._session(count_workers() if alone else 1).run(None, {INPUT_NAME: rgb})

    def _session(self, threads: int) -> onnxruntime.InferenceSession:
        with self._lock:
            if threads not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.add_session_config_entry("session.force_spinning_stop", "1")  # Between calls.
                try:
                    session = onnxruntime.InferenceSession(self._path, options, ["CPUExecutionProvider"])
                except Exception as error:  # Its errors share no base class.
                    raise UserError(f"{self._path} cannot be opened. Export it again. ({error})") from None
                self._sessions[threads] = session
            return self._sessions[threads]
