import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from uav_mmyolo.geometry.boxes import xywh_to_xyxy, xyxy_to_xywh


def test_corners():
    assert xywh_to_xyxy(np.array([[1, 2, 3, 4]])).tolist() == [[1, 2, 4, 6]]


@given(st.lists(st.integers(0, 10**8), min_size=4, max_size=4))
def test_decimals_survive_the_round_trip_exactly(values):
    xywh = np.array([values]) / 10**4
    assert (xyxy_to_xywh(xywh_to_xyxy(xywh)) == xywh).all()
