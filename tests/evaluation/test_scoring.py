import json

import numpy as np
import pytest

from uav_mmyolo.datasets.records import NO_CLASS, BoxKind
from uav_mmyolo.evaluation.mistakes import Verdict, find_mistakes
from uav_mmyolo.evaluation.scoring import headline_protocol, score_detections

CAR = 10, 10, 20, 20, 0, BoxKind.OBJECT
HIT = 10, 10, 20, 20, 0, 0.5


@pytest.fixture
def score(record, detected):
    return lambda truth, found, **options: (
        score_detections([record(truth)], [detected(found)], 2, **options).scores
    )


def test_300_perfect_detections_in_one_image(score):
    boxes = [(10 * (index % 20), 10 * (index // 20), 8, 8, 0) for index in range(300)]
    scores = score([(*box, BoxKind.OBJECT) for box in boxes], [(*box, 0.9) for box in boxes])
    assert scores["visdrone"]["AP"] == scores["coco"]["AP"] == 1
    assert scores["visdrone"]["AR100"] == pytest.approx(1 / 3)
    assert scores["yolo"]["AP"] == pytest.approx(0.995)  # Its curve is forced down to 0 at recall 1.


def test_finding_one_of_two_objects(score):
    scores = score([CAR, (50, 50, 20, 20, 0, BoxKind.OBJECT)], [HIT])
    assert [scores[name]["AP50"] for name in ("visdrone", "coco", "yolo")] == pytest.approx(
        [0.5, 51 / 101, 0.75]
    )


def test_a_detection_in_an_ignored_region_changes_no_visdrone_score(score):
    truth = [CAR, (100, 100, 50, 50, NO_CLASS, BoxKind.IGNORED_REGION)]
    scores = score(truth, [(110, 110, 10, 10, 0, 0.9), HIT])
    assert scores["visdrone"] == score(truth, [HIT])["visdrone"]
    assert scores["coco"]["AP"] == 0.5


@pytest.mark.parametrize(
    ("label", "kind", "visdrone", "coco"),
    [(0, BoxKind.CROWD, 1, 1), (0, BoxKind.UNSCORED, 0.5, 0.5), (NO_CLASS, BoxKind.OTHER, 0.5, 0.5)],
)
def test_two_detections_on_a_box_that_is_not_scored(score, label, kind, visdrone, coco):
    found = [(110, 110, 10, 10, 0, 0.9), (120, 110, 10, 10, 0, 0.1), HIT]
    scores = score([CAR, (100, 100, 50, 50, label, kind)], found)
    assert (scores["visdrone"]["AP"], scores["coco"]["AP"]) == (visdrone, coco)
    assert scores["yolo"] == score([CAR], found)["yolo"]


def test_a_width_ending_in_a_half_rounds_up_although_it_is_stored_as_corners(score):
    # Of columns 7-17, the region masks 7-11: under half. With the width rounded down it would be half.
    truth = [(100, 100, 20, 20, 0, BoxKind.OBJECT), (1, 1, 10, 50, NO_CLASS, BoxKind.IGNORED_REGION)]
    assert (5.58 + 10.5) - 5.58 < 10.5
    assert score(truth, [(5.58, 5, 10.5, 10, 0, 0.9), (100, 100, 20, 20, 0, 0.5)])["visdrone"]["AP"] == 0.5


def test_limits_take_the_best_rows_unless_the_order_is_kept(score):
    found = [(90, 90, 5, 5, 0, 0.1), HIT]
    assert score([CAR], found)["visdrone"]["AR1"] == 1
    assert score([CAR], found, keep_row_order=True)["visdrone"]["AR1"] == 0


def test_the_order_of_images_does_not_matter(random_split):
    _, records, detections = random_split(5, images=12)
    forward = score_detections(records, detections, 4).scores
    assert forward["coco"]["AP"] > 0
    assert score_detections(records[::-1], detections[::-1], 4).scores == forward


@pytest.mark.filterwarnings("error")
def test_flat_and_nan_detections_are_false_alarms(score):
    scores = score(
        [CAR], [(10, 10, 20, 0, 0, 0.9), (np.nan, 10, 20, 20, 0, 0.8), (20, 20, -5, 5, 0, 0.7), HIT]
    )
    assert scores["visdrone"]["AP"] == scores["coco"]["AP"] == 0.25
    json.dumps(scores, allow_nan=False)


@pytest.mark.filterwarnings("error")
def test_only_scores_of_absent_sizes_are_undefined(score):
    assert score([CAR], [HIT])["coco"] == {"AP": 1, "AP50": 1, "AP75": 1, "APs": 1, "APm": None, "APl": None}
    for scores in (score([], [HIT]), score([CAR], []), score_detections([], [], 2).scores):
        assert {value for values in scores.values() for value in values.values()} == {0, None}


def test_a_label_beyond_the_classes_is_refused(score):
    with pytest.raises(ValueError, match="2 classes"):
        score([CAR], [(10, 10, 20, 20, 2, 0.5)])


def test_headline():
    assert [headline_protocol(name) for name in ("visdrone", "voc", "yolo")] == ["visdrone", "coco", "coco"]


def test_mistakes_are_told_apart(record, detected):
    truth = [
        CAR,
        (40, 10, 20, 20, 0, BoxKind.OBJECT),
        (70, 10, 20, 20, 1, BoxKind.OBJECT),
        (10, 100, 50, 50, 0, BoxKind.CROWD),
        (100, 100, 50, 50, NO_CLASS, BoxKind.IGNORED_REGION),
    ]
    found = [
        (10, 10, 20, 20, 1, 0.9),  # A false alarm: the car goes to the detection of its own class.
        HIT,
        (40, 10, 20, 20, 1, 0.6),
        (70, 10, 20, 20, 1, 0.1),
        (20, 110, 10, 10, 0, 0.9),
        (110, 110, 10, 10, 0, 0.9),
    ]
    mistakes = find_mistakes([record([CAR]), record(truth)], [detected([HIT]), detected(found)], 2, 0.25)
    assert mistakes.confusion.tolist() == [[2, 1, 0], [0, 0, 1], [0, 1, 0]]
    assert mistakes.worst_images(5) == [1]
    assert sorted(zip(mistakes.verdicts[1].labels, mistakes.verdicts[1].xyxy[:, 0])) == [
        (Verdict.FOUND, 10),
        (Verdict.MISSED, 70),
        (Verdict.FALSE_ALARM, 10),
        (Verdict.WRONG_CLASS, 40),
    ]
