import pytest

from uav_mmyolo.datasets.classes import match_classes
from uav_mmyolo.errors import UserError


def test_classes_are_matched_by_name():
    assert match_classes(["car", "van", "bus"], ["bus", "car", "van"]).tolist() == [1, 2, 0]


def test_a_mismatch_names_both_sides():
    with pytest.raises(UserError, match=r"Only the model has 'car'\. Only the data has 'cra'\."):
        match_classes(["car", "van"], ["van", "cra"])
