"""Pairing a model's classes with a data set's."""

from collections.abc import Sequence

import numpy as np

from uav_mmyolo.errors import UserError


def match_classes(model_classes: Sequence[str], data_classes: Sequence[str]) -> np.ndarray:
    """For each model label, the int64 data label of the same name. Both must name the same classes."""
    data_labels = {name: label for label, name in enumerate(data_classes)}
    unmatched = {
        "model": sorted(set(model_classes) - set(data_classes)),
        "data": sorted(set(data_classes) - set(model_classes)),
    }
    sides = [
        f"Only the {side} has {', '.join(map(repr, names))}." for side, names in unmatched.items() if names
    ]
    if data_labels.keys().isdisjoint(model_classes):
        raise UserError(
            f"the model and the data share no class. {' '.join(sides)} "
            "Give the data the model's names, or fine-tune the model on it with train --weights."
        )
    if sides:
        raise UserError(
            f"the model and the data name different classes. {' '.join(sides)} "
            "Correct any misspelt name. If the data has no objects of a class, add it to its list of classes."
        )
    return np.array([data_labels[name] for name in model_classes], np.int64)
