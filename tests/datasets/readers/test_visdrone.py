import shutil

import pytest

from tests.datasets.writers import SAMPLE, contents, write_image, write_lines, write_visdrone, write_yolo
from uav_mmyolo.datasets.readers import DataProblems, read_dataset
from uav_mmyolo.datasets.records import NO_CLASS, BoxKind


@pytest.fixture
def train(tmp_path):
    write_visdrone(tmp_path, SAMPLE)
    return tmp_path / "VisDrone2019-DET-train"


def test_kinds_of_row(train):
    rows = ["-1,2,70,0,0,0,0,0", "1,2,3,4,0,11,0,0", "1,2,3,4,0,4,0,0", "1,2,3,4,1,10,0,0,"]
    write_lines(train / "annotations/a.txt", rows)
    record = read_dataset(train).split("train").records[0]
    assert record.kinds.tolist() == [BoxKind.IGNORED_REGION, BoxKind.OTHER, BoxKind.UNSCORED, BoxKind.OBJECT]
    assert record.labels.tolist() == [NO_CLASS, NO_CLASS, 3, 9]
    assert record.xyxy.tolist() == [[-1, 2, 69, 2], *[[1, 2, 4, 6]] * 3]


@pytest.mark.parametrize("row", ["0;0;9;7;1;2;0;0", "0\t0\t9\t7\t1\t2\t0\t0", '"0","0","9","7",1,2,0,0'])
def test_rows_saved_by_a_spreadsheet(train, row):
    write_lines(train / "annotations/b.txt", [row])
    assert contents(read_dataset(train.parent)) == SAMPLE


def test_test_dev_and_the_unlabelled_challenge(tmp_path):
    write_visdrone(tmp_path, {**SAMPLE, "test-dev": SAMPLE["val"]})
    write_image(tmp_path / "VisDrone2019-DET-test-challenge/images/z.JPG")
    labelled = {name: split.labelled for name, split in read_dataset(tmp_path).splits.items()}
    assert labelled == {"train": True, "val": True, "test": True, "challenge": False}
    for folder, name in [("val", "val"), ("test-dev", "test"), ("test-challenge", "challenge")]:
        assert list(read_dataset(tmp_path / f"VisDrone2019-DET-{folder}").splits) == [name]


def test_an_archive_unzipped_into_a_folder_of_its_name(train):
    moved = train.rename(train.with_name("moved"))
    train.mkdir()
    moved.rename(train / train.name)
    assert contents(read_dataset(train.parent)) == SAMPLE


def test_a_converted_copy_does_not_replace_the_annotations(train):
    write_yolo(train.parent, SAMPLE, "VisDrone2019-DET-{split}/{kind}")
    assert read_dataset(train.parent).format == "visdrone"
    for annotations in train.parent.glob("*/annotations"):
        shutil.rmtree(annotations)
    assert read_dataset(train.parent).format == "yolo"


def test_an_image_without_a_label_file_is_background(train):
    (train / "annotations/b.txt").unlink()
    dataset = read_dataset(train)
    assert contents(dataset)["train"]["b"] == ((40, 56), [])
    assert "read as background: 1 (first: b.jpg)" in dataset.notes[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,3,4,1,1,0", "Write 8 numbers"),
        ("1,2,,4,1,1,0,0", "Write 8 numbers"),
        ("1,2,nan,4,1,1,0,0", "Write 8 numbers"),
        ("1,2,-3,4,1,1,0,0", "negative"),
        ("1,2,3,4,0.9,1,-1,-1", "result file"),
        ("1,2,3,4,1,12,0,0", "category, 0 to 11"),
        ("1,2,3,4,1,1.5,0,0", "category, 0 to 11"),
    ],
)
def test_a_bad_row_is_named_by_its_line(train, row, cause):
    write_lines(train / "annotations/a.txt", ["1,2,3,4,1,1,0,0", "", row, row])
    with pytest.raises(DataProblems, match=rf"a\.txt:3: .*{cause}.* Likewise line 4\.$"):
        read_dataset(train)


def test_ambiguous_folders(train):
    write_image(train / "images/a.png")
    with pytest.raises(DataProblems, match=r"a\.txt: fits both a\.jpg and a\.png"):
        read_dataset(train)
    shutil.copytree(train.with_name("VisDrone2019-DET-val"), train.with_name("VisDrone2018-DET-val"))
    with pytest.raises(DataProblems, match="both read as the val split"):
        read_dataset(train.parent, ["val"])


def test_fractions_in_place_of_pixels(train):
    for stem in "ab":
        write_lines(train / f"annotations/{stem}.txt", ["0.5,0.5,0.1,0.1,1,1,0,0"])
    with pytest.raises(DataProblems, match="takes pixels, not fractions"):
        read_dataset(train)
