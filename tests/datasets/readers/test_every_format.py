import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.datasets.writers import SAMPLE, WRITERS, contents, write_image, write_visdrone, write_yolo
from uav_mmyolo.datasets.readers import DataProblems, read_dataset
from uav_mmyolo.errors import UserError

each_format = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@st.composite
def labelled_images(draw, fewest_boxes=0):
    width, height = draw(st.integers(8, 90)), draw(st.integers(8, 90))

    def box():
        x2, y2 = draw(st.integers(3, width)), draw(st.integers(3, height))
        return draw(st.integers(0, 2)), draw(st.integers(0, x2 - 1)), draw(st.integers(0, y2 - 1)), x2, y2

    return (width, height), [box() for _ in range(draw(st.integers(fewest_boxes, 5)))]


def splits_of(prefix):
    names = {f"{prefix}0": labelled_images(1)}
    return st.fixed_dictionaries(names, optional={f"{prefix}{n}": labelled_images() for n in (1, 2)})


@settings(max_examples=25)
@given(
    st.fixed_dictionaries({"train": splits_of("a")}, optional={"val": splits_of("b"), "test": splits_of("c")})
)
def test_the_same_boxes_read_back_equal(tmp_path_factory, splits):
    for name, write in WRITERS.items():
        root = tmp_path_factory.mktemp("set")
        write(root, splits)
        dataset = read_dataset(root)
        assert (dataset.format, contents(dataset)) == (name.removeprefix("roboflow-"), splits)


@each_format
def test_files_as_people_save_them(tmp_path, write):
    root = tmp_path / "données [2] 无人机"
    write(root / "archive" / "archive", SAMPLE)
    for path in [path for path in root.rglob("*") if path.is_file()]:
        if path.suffix != ".jpg":
            ending = " , \r\n\r\n" if path.suffix == ".txt" else " \r\n\r\n"
            path.write_bytes(("\ufeff\r\n" + path.read_text().replace("\n", ending)).encode())
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
        if path.suffix != ".jpg":
            path.rename(path.with_suffix(path.suffix.upper()))
    shutil.copytree(root / "archive", root / "__MACOSX")
    assert contents(read_dataset(root)) == SAMPLE


@each_format
def test_linked_files_are_read_and_nothing_is_written(tmp_path, write):
    write(tmp_path / "real", SAMPLE)
    shutil.copytree(
        tmp_path / "real", tmp_path / "links", copy_function=lambda old, new: Path(new).symlink_to(old)
    )
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert contents(read_dataset(tmp_path / "links", decode_images=True)) == SAMPLE
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@each_format
def test_labels_are_of_the_upright_image(tmp_path, write):
    write(tmp_path, SAMPLE)
    exif = Image.Exif()
    exif[0x0112] = 6
    write_image(next(tmp_path.rglob("a.jpg")), (48, 64), exif=exif)
    assert contents(read_dataset(tmp_path)) == SAMPLE


@each_format
def test_boxes_are_clipped_or_dropped_and_counted(tmp_path, write):
    boxes = [(0, 50, 40, 70, 52), (1, 5, 5, 20, 5), (2, 66, 5, 70, 9)]
    write(tmp_path, {"train": {"a": ((64, 48), boxes)}})
    dataset = read_dataset(tmp_path)
    assert contents(dataset) == {"train": {"a": ((64, 48), [(0, 50, 40, 64, 48)])}}
    assert dataset.notes == [
        "train: Zero-size boxes dropped: 1 (first: a.jpg)",
        "train: Boxes outside their image dropped: 1 (first: a.jpg)",
        "train: Boxes clipped to their image: 1 (first: a.jpg)",
    ]


@each_format
def test_problems_come_together_and_only_from_the_splits_read(tmp_path, write):
    write(tmp_path, SAMPLE)
    classes = read_dataset(tmp_path).classes
    next(tmp_path.rglob("a.jpg")).write_bytes(b"<html>")
    next(tmp_path.rglob("b.jpg")).unlink()
    with pytest.raises(DataProblems) as raised:
        read_dataset(tmp_path)
    assert len(raised.value.problems) == 2
    assert "a.jpg: not a readable" in str(raised.value)
    val_only = read_dataset(tmp_path, ["val"])
    assert (contents(val_only), val_only.classes) == ({"val": SAMPLE["val"]}, classes)


@each_format
def test_one_split_alone(tmp_path, write):
    write(tmp_path, {"val": SAMPLE["val"]})
    dataset = read_dataset(tmp_path)
    assert contents(dataset) == {"val": SAMPLE["val"]}
    with pytest.raises(UserError, match=r"no train split\. Its splits are: val"):
        dataset.split("train")


@each_format
def test_a_train_split_without_objects_is_refused(tmp_path, write):
    write(tmp_path, {"train": {"a": ((64, 48), [])}})
    with pytest.raises(DataProblems, match=r"train split has no (object|labels)"):
        read_dataset(tmp_path)


def test_damage_behind_a_sound_header_is_found_by_decoding(tmp_path):
    write_yolo(tmp_path, SAMPLE)
    damaged = tmp_path / "images/train/d.png"
    write_image(damaged)
    damaged.write_bytes(damaged.read_bytes()[:-40])
    with pytest.raises(DataProblems, match=r"d\.png: the image's pixels cannot be decoded"):
        read_dataset(tmp_path, decode_images=True)


def test_folders_that_hold_no_single_data_set(tmp_path):
    with pytest.raises(UserError, match=r"Download the VisDrone.*--data"):
        read_dataset(tmp_path / "data" / "visdrone")
    write_image(tmp_path / "photo.jpg")
    with pytest.raises(UserError, match="found no data set"):
        read_dataset(tmp_path)
    write_yolo(tmp_path / "one", SAMPLE)
    write_visdrone(tmp_path / "two", SAMPLE)
    with pytest.raises(UserError, match="several data sets: one, two"):
        read_dataset(tmp_path)


def test_limits(tmp_path):
    write_visdrone(tmp_path, SAMPLE)
    labels = tmp_path / "VisDrone2019-DET-train/annotations"
    (labels / "a.txt").write_text("1,1,2,2,1,1,0,0\n" * 100_001)
    with (labels / "b.txt").open("wb") as file:
        file.truncate(17 << 20)
    with pytest.raises(DataProblems, match=r"(?s)100,001 boxes, over the limit.*b\.txt.*limit of 16 MiB"):
        read_dataset(tmp_path)


def test_reading_needs_no_torch():
    code = "import sys, uav_mmyolo.datasets.readers; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("name", "data_format", "classes", "counts"),
    [
        ("visdrone-mini", "visdrone", 10, {"train": (507, 31336), "val": (96, 4880)}),
        ("widerperson", "widerperson", 3, {"train": (20, 672), "val": (10, 247)}),
        ("voc", "voc", 20, {"train": (25, 49), "val": (15, 28)}),
        ("roboflow-coco", "coco", 2, {"train": (14, 87), "val": (6, 38)}),
        ("roboflow-yolo", "yolo", 2, {"train": (12, 894), "val": (6, 516), "test": (4, 344)}),
    ],
)
def test_real_samples(shared_data, name, data_format, classes, counts):
    dataset = read_dataset(shared_data / name)
    assert (dataset.format, len(dataset.classes)) == (data_format, classes)
    assert counts == {
        name: (len(split.records), sum(record.objects.sum() for record in split.records))
        for name, split in dataset.splits.items()
    }


def test_all_of_visdrone_s_train_labels(shared_data, tmp_path):
    root = tmp_path / "set"
    write_image(tmp_path / "frame.png", (2000, 1500))
    (root / "images").mkdir(parents=True)
    (root / "annotations").mkdir()
    with tarfile.open(shared_data / "visdrone-train-annotations.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (root / member.name).write_bytes(archive.extractfile(member).read())
            (root / "images" / f"{Path(member.name).stem}.png").symlink_to(tmp_path / "frame.png")
    records = read_dataset(root).split("train").records
    # One of the 343,205 object rows has no height.
    assert (len(records), sum(record.objects.sum() for record in records)) == (6471, 343_204)
