"""Importing this registers every class of the package with MMEngine. Configs name it in `custom_imports`."""

import importlib
import pkgutil

import uav_mmyolo.models

for _found in pkgutil.walk_packages(uav_mmyolo.models.__path__, "uav_mmyolo.models."):
    importlib.import_module(_found.name)
