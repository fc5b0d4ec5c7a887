import pytest

from tests.datasets.writers import NAMES, SAMPLE, contents, replace_in, write_lines, write_yolo
from uav_mmyolo.datasets.readers import DataProblems, read_dataset


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}", "{split}"])
def test_without_data_yaml(tmp_path, layout):
    write_yolo(tmp_path, SAMPLE, layout)
    (tmp_path / "data.yaml").unlink()
    assert contents(read_dataset(tmp_path)) == SAMPLE
    assert read_dataset(tmp_path, ["val"]).classes == ("class0", "class1", "class2")
    write_lines(tmp_path / layout.format(kind="labels", split="train") / "classes.txt", NAMES)
    assert list(read_dataset(tmp_path).classes) == NAMES


@pytest.mark.parametrize("old_place", ["/elsewhere/set/", "C:\\Users\\me\\set\\", "../", "./"])
def test_stale_paths(tmp_path, old_place):
    write_yolo(tmp_path, SAMPLE, "{split}-2/{kind}")
    sources = [f"{split}: {old_place}{split}-2/images" for split in ("train", "val", "test")]
    write_lines(tmp_path / "data.yaml", ["path: ../datasets/old", *sources, f"names: {NAMES}"])
    assert contents(read_dataset(tmp_path)) == SAMPLE


def test_the_given_folder_wins_over_the_copy_that_data_yaml_names(tmp_path):
    write_yolo(tmp_path / "old", {"train": SAMPLE["val"]})
    write_yolo(tmp_path / "new", SAMPLE)
    replace_in(tmp_path / "new/data.yaml", "train: ", f"train: {tmp_path}/old/")
    assert contents(read_dataset(tmp_path / "new")) == SAMPLE


@pytest.mark.parametrize("sources", [["train: train.txt", "val: [valid.txt]"], []])
def test_splits_from_lists(tmp_path, sources):
    write_yolo(tmp_path, SAMPLE, "{kind}")
    write_lines(tmp_path / "train.txt", ["./images/a.jpg", "/elsewhere/images/b.jpg"])
    write_lines(tmp_path / "valid.txt", ["images\\c.jpg"])
    write_lines(tmp_path / "data.yaml", [*sources, f"names: {NAMES}"])
    assert contents(read_dataset(tmp_path)) == SAMPLE


def test_a_val_split_that_is_the_train_split_is_left_out(tmp_path):
    write_yolo(tmp_path, SAMPLE, "{kind}")
    dataset = read_dataset(tmp_path)
    assert list(dataset.splits) == ["train"]
    assert dataset.notes == ["The val split holds all the train images, so it is left out."]


def test_names_stay_text(tmp_path):
    write_yolo(tmp_path, SAMPLE)
    write_lines(tmp_path / "data.yaml", ["names: {1: 007, 0: no, 2: !!python/name:os.getcwd 1.10}"])
    assert read_dataset(tmp_path).classes == ("no", "007", "1.10")


def test_box_polygon_and_pose_rows(tmp_path):
    write_yolo(tmp_path, SAMPLE)
    labels, expected = tmp_path / "labels/val/c.txt", [(1, 12, 18, 36, 30)]
    write_lines(labels, ["1 0.5 0.5 0.5 0.25", "1 0.25 0.5 0.5 0.375 0.75 0.625"])
    assert contents(read_dataset(tmp_path))["val"]["c"][1] == expected * 2
    write_lines(labels, ["1 0.5 0.5 0.5 0.25 0.9 0.9"])
    replace_in(tmp_path / "data.yaml", "names", "kpt_shape: [1, 2]\nnames")
    assert contents(read_dataset(tmp_path))["val"]["c"][1] == expected


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("labels/val/c.txt", "1 24 24 10 10", ":1: .*look like pixels"),
        ("labels/val/c.txt", "3 0.5 0.5 0.1 0.1", r":1: .*0 to 2, as data\.yaml names 3"),
        ("labels/val/c.txt", "1 0,1 0,1 0,1 0,1", ":1: .*Write a class"),
        ("labels/val/c.txt", "1 0.5 0.5 0.1 0.1 0.9", ":1: .*Write a class"),
        ("labels/val/z.txt", "1 0.5 0.5 0.1 0.1", ": matches no image"),
        ("labels/val/day2/z.txt", "1 0.5 0.5 0.1 0.1", ": matches no image"),
        ("data.yaml", "nc: 2\nnames: [a, b, c]", ": `nc` is 2"),
        ("data.yaml", "names: [a, b, a]", ": names 'a' twice"),
        ("data.yaml", "names: {1: a, 2: b, 3: c}", ": `names` must number its classes from 0"),
        ("data.yaml", "names: [&a [x, x], *a]", ": `names` must be text"),
        ("data.yaml", "nc: 3\n\tnames: [a]", ":2: broken YAML"),
        ("data.yaml", "train: [images/train, more]\nnames: [a, b, c]", ": cannot find 'more'"),
    ],
)
def test_bad_files(tmp_path, file, text, message):
    write_yolo(tmp_path, SAMPLE)
    write_lines(tmp_path / file, [text])
    with pytest.raises(DataProblems, match=(tmp_path / file).name + message):
        read_dataset(tmp_path)
