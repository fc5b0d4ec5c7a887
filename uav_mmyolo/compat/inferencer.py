"""`DetInferencer(weights=...)` without a config executes the config text stored in the checkpoint."""

from pathlib import Path
from types import ModuleType
from typing import Any

from uav_mmyolo.compat.descriptions import described_config
from uav_mmyolo.compat.torch_files import load_plain_data


def never_execute_checkpoint_configs(infer: ModuleType) -> None:
    build_model = infer.BaseInferencer._init_model

    def build_described_model(self: Any, cfg: Any, weights: str | None, *args: Any, **kwargs: Any) -> Any:
        if not cfg and weights is not None:
            cfg.update(described_config(load_plain_data(Path(weights)), str(weights))._cfg_dict)
        return build_model(self, cfg, weights, *args, **kwargs)

    infer.BaseInferencer._init_model = build_described_model
