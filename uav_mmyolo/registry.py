"""Importing this registers every class of the package with MMEngine. Configs name it in `custom_imports`."""

import importlib
import pkgutil

from uav_mmyolo import models
from uav_mmyolo.datasets import batching, dataset, transforms  # noqa: F401
from uav_mmyolo.engine import muon, optimiser, progress, runner, schedule, train_loop, val_loop  # noqa: F401
from uav_mmyolo.evaluation import metric  # noqa: F401

for _package in (models, transforms):
    for _found in pkgutil.walk_packages(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_found.name)
