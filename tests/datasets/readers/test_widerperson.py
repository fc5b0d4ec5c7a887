import pytest

from tests.datasets.writers import SAMPLE, write_image, write_lines, write_widerperson
from uav_mmyolo.datasets.readers import DataProblems, read_dataset
from uav_mmyolo.datasets.records import BoxKind


@pytest.fixture(autouse=True)
def _sample(tmp_path):
    write_widerperson(tmp_path, SAMPLE)


@pytest.mark.parametrize("category", [4, 5])
def test_ignore_regions_and_crowds_shield_every_class(tmp_path, category):
    write_lines(tmp_path / "Annotations/a.jpg.txt", [2, f"{category} 1 2 30 40", "2 5 6 7 8"])
    record = read_dataset(tmp_path).split("train").records[0]
    assert record.labels.tolist() == [1, 0, 1, 2]
    assert record.kinds.tolist() == [BoxKind.OBJECT, *[BoxKind.CROWD] * 3]
    assert record.xyxy.tolist() == [[5, 6, 7, 8], *[[1, 2, 30, 40]] * 3]


def test_the_test_split_is_unlabelled(tmp_path):
    write_image(tmp_path / "Images/z.jpg")
    write_lines(tmp_path / "test.txt", ["z"])
    assert not read_dataset(tmp_path).split("test").labelled


def test_a_file_cut_short_is_told_by_its_count(tmp_path):
    write_lines(tmp_path / "Annotations/a.jpg.txt", [2, "1 5 6 7 8"])
    with pytest.raises(DataProblems, match=r"a\.jpg\.txt:1: this line should count the 1 rows"):
        read_dataset(tmp_path)


def test_an_empty_train_list_is_a_problem(tmp_path):
    write_lines(tmp_path / "train.txt", [])
    with pytest.raises(DataProblems, match=r"train\.txt: lists no image"):
        read_dataset(tmp_path)


def test_an_image_in_two_lists_is_not_trained_on(tmp_path):
    write_lines(tmp_path / "train.txt", ["a", "b", "a", "c"])
    dataset = read_dataset(tmp_path, ["train"])
    assert [record.image_id for record in dataset.split("train").records] == ["a", "b"]
    assert dataset.notes == [
        "train: Images listed twice, read once: 1",
        "train: Images also in val, left out: 1",
    ]
