"""Opening a checkpoint as a config describes it, which is how OpenMMLab's tools do it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from uav_mmyolo.compat.descriptions import stated_facts, stated_normalisation
from uav_mmyolo.compat.torch_files import load_plain_data
from uav_mmyolo.engine.configs import find_config, load_config
from uav_mmyolo.errors import UserError
from uav_mmyolo.inference.runtimes.pytorch import TorchRuntime, open_checkpoint
from uav_mmyolo.paths import shipped_configs


def open_with_config(
    config: str | Path, options: Mapping[str, Any], checkpoint: Path, float32: bool, device: str | None
) -> TorchRuntime:
    """`train` takes some facts from its options, data and weights, so those come from the checkpoint.

    A user's own config keeps the `imgsz` and `data_root` that its own file sets, and `options` outrank both.
    """
    if loaders := [name for name in options if name.startswith(("test_dataloader", "val_dataloader"))]:
        raise UserError(f"--cfg-options {loaders[0]} would have no effect. Use --data, --split or --imgsz.")
    meta = load_plain_data(checkpoint).get("meta", {})
    if "format_version" in meta:
        facts = stated_facts(meta)
    else:  # Stock MMYOLO's.
        classes = meta.get("dataset_meta", {}).get("classes")
        facts = {"classes": tuple(map(str, classes))} if classes else {}
    if (file := find_config(config).resolve()) not in {path.resolve() for path in shipped_configs().values()}:
        own, text = load_config(file), file.read_text("utf-8")
        facts |= {name: own[name] for name in re.findall(r"^(imgsz|data_root) *[=:]", text, re.MULTILINE)}
    facts |= {f"model.data_preprocessor.{key}": value for key, value in stated_normalisation(meta).items()}
    return open_checkpoint(checkpoint, load_config(config, {**facts, **options}), float32, device)
