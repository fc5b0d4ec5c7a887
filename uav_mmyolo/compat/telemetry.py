"""OpenVINO, NNCF and ONNX Runtime report their use to their makers, from the moment they are imported."""

import os

_OPT_OUTS = ("OPENVINO_TELEMETRY_OPTOUT", "NNCF_CI", "ORT_DISABLE_TELEMETRY")


def opt_out_of_telemetry() -> None:
    """Call this before importing any of them."""
    for variable in _OPT_OUTS:
        os.environ[variable] = "1"
