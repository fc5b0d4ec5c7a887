import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uav_mmyolo.datasets.records import BoxKind, DataSet, Split
from uav_mmyolo.errors import UserError
from uav_mmyolo.evaluation.results import score_results, write_results
from uav_mmyolo.evaluation.scoring import score_detections
from uav_mmyolo.geometry.detections import Detections

GOOD_LINE = "10,10,20,20,0.5,1,-1,-1\n"
GOOD_ENTRY = {"image_id": "007", "category_id": 1, "bbox": [10, 10, 20, 20], "score": 0.5}


def data_set(records, format="visdrone", category_ids=(1, 2, 3, 4)):
    split = Split("val", records)
    return DataSet(Path("data"), format, ("car", "van", "bus", "cart"), category_ids, {"val": split}), split


@pytest.fixture
def one_car(record):
    return data_set([record([(10, 10, 20, 20, 0, BoxKind.OBJECT)], "007"), record([], "b")])


@pytest.fixture
def score_files(tmp_path, one_car):
    def score(text, others=("b.txt",)):
        (tmp_path / "007.txt").write_bytes(text.encode())
        for name in others:
            (tmp_path / name).touch()
        return score_results(tmp_path, *one_car).scores["visdrone"]

    return score


@pytest.fixture
def score_json(tmp_path, one_car):
    def score(value):
        (tmp_path / "r.json").write_text(value if isinstance(value, str) else json.dumps(value))
        return score_results(tmp_path / "r.json", *one_car).scores["coco"]

    return score


@settings(max_examples=15)
@given(seed=st.integers(0, 2**32), dtype=st.sampled_from([np.float32, np.float64]))
def test_written_files_score_exactly_as_the_detections(random_split, tmp_path_factory, seed, dtype):
    _, records, detections = random_split(seed, images=10)
    detections = [
        Detections((d.xyxy + 1 / 3).astype(dtype), d.scores.astype(dtype), d.labels) for d in detections
    ]
    dataset, split = data_set(records)
    paths = write_results(tmp_path_factory.mktemp("out"), dataset, split, detections)
    expected = score_detections(records, detections, 4).scores
    assert [score_results(path, dataset, split).scores for path in paths] == [expected, expected]


def test_what_is_written_for_an_unlabelled_split(tmp_path, record, detected):
    dataset, split = data_set([record([], "a"), record([], "b")])
    found = [detected([(1, 2, 3, 4, 0, 0.25), (0.1, 6, 7.2, 8, 3, 0.5)]), Detections.empty()]
    write_results(tmp_path, dataset, replace(split, labelled=False), found)
    assert (
        tmp_path / "results/a.txt"
    ).read_text() == "0.1,6.0,7.2,8.0,0.5,4,-1,-1\n1.0,2.0,3.0,4.0,0.25,1,-1,-1\n"
    assert (tmp_path / "results/b.txt").read_text() == ""
    with pytest.raises(UserError, match="no labelled objects"):
        score_results(tmp_path / "results", dataset, split)


def test_other_data_gets_json_with_its_own_ids(tmp_path, record, detected):
    dataset, split = data_set([replace(record([]), image_id=12)], "coco", (90, 7, 3, 0))
    (path,) = write_results(tmp_path, dataset, split, [detected([(1, 2, 3, 4, 1, 0.25)])])
    assert json.loads(path.read_text()) == [
        {"image_id": 12, "category_id": 7, "bbox": [1, 2, 3, 4], "score": 0.25}
    ]


@pytest.mark.parametrize(
    "text",
    ["\ufeff10, 10, 20, 20, 0.5, 1, -1, -1,\r\n\r\n", "10,10,20,20,0.5,1", "1e1,10.0,20,20,.5,1.0,0,0"],
)
def test_lines_as_people_save_them(score_files, text):
    assert score_files(text, ["b.TXT", "._007.txt"])["AP"] == 1


def test_rows_of_unscored_categories_only_use_up_the_limits(score_files):
    scores = score_files(f"10,10,20,20,0.9,11,-1,-1\n10,10,20,20,0.9,0,-1,-1\n{GOOD_LINE}")
    assert (scores["AP"], scores["AR1"], scores["AR10"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("10,10,20", r"007\.txt:2: .*8 numbers"),
        ("10,10,nan,20,0.5,1,-1,-1", r"007\.txt:2: "),
        ("10,10,-2,20,0.5,1,-1,-1", r"007\.txt:2: .*negative"),
        ("10,10,20,20,50,1,-1,-1", r"007\.txt:2: .*0 to 1"),
        ("10,10,20,20,0.5,12,-1,-1", r"007\.txt:2: .*1 car, 2 van"),
        ("10,10,20,20,0.5,0,-1,-1", "count classes from 0"),
    ],
)
def test_bad_lines(score_files, line, message):
    with pytest.raises(UserError, match=message):
        score_files(GOOD_LINE + line)


@pytest.mark.parametrize(
    ("others", "message"),
    [([], r"no result file \(first: b"), (["b.txt", "c.txt"], r"match no image.*c\.txt")],
)
def test_missing_and_unknown_files(score_files, others, message):
    with pytest.raises(UserError, match=message):
        score_files(GOOD_LINE, others)


@pytest.mark.parametrize("change", [{"image_id": 7}, {"image_id": "007.jpg"}, {"category_id": 1.0}])
def test_ids_as_other_tools_write_them(score_json, change):
    assert score_json([GOOD_ENTRY | change])["AP"] == 1


def test_an_empty_list_scores_zero(score_json):
    assert score_json([])["AP"] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image_id": 8}, "no such image"),
        ({"category_id": 0}, "1 car, 2 van"),
        ({"bbox": [1, 2, 3]}, "Write"),
        ({"bbox": "1234"}, "Write"),
        ({"bbox": [1, 2, 3, float("inf")]}, "A box"),
        ({"score": None}, "score"),
    ],
)
def test_bad_entries(score_json, change, message):
    with pytest.raises(UserError, match=rf"r\.json: entry 2: .*{message}"):
        score_json([GOOD_ENTRY, GOOD_ENTRY | change])


@pytest.mark.parametrize(("text", "message"), [("[\n{", "line 2"), ('{"annotations": []}', "not a list")])
def test_files_that_are_not_results(score_json, text, message):
    with pytest.raises(UserError, match=message):
        score_json(text)
