import pytest

from tests.datasets.writers import SAMPLE, contents, replace_in, write_image, write_lines, write_voc
from uav_mmyolo.datasets.readers import DataProblems, read_dataset
from uav_mmyolo.datasets.records import BoxKind

OTHER = ((32, 32), [(0, 1, 2, 13, 14)])


@pytest.fixture
def year(tmp_path):
    write_voc(tmp_path, SAMPLE)
    return tmp_path / "VOCdevkit/VOC2012"


def test_difficult_boxes_are_crowds_and_parts_are_no_objects(year):
    corners = "".join(f"<{tag}>1</{tag}>" for tag in ("xmin", "ymin", "xmax", "ymax"))
    part = f"<part><name>head</name><bndbox>{corners}</bndbox></part>"
    replace_in(year / "Annotations/c.xml", "<difficult>0</difficult>", f"<difficult>1</difficult>{part}")
    dataset = read_dataset(year)
    assert contents(dataset) == SAMPLE
    assert dataset.split("val").records[0].kinds.tolist() == [BoxKind.CROWD]


def test_two_years_neither_leak_nor_count_twice(tmp_path):
    write_voc(tmp_path / "VOCtrainval_11-May-2012", {**SAMPLE, "test": {"withheld": OTHER}})
    next(tmp_path.rglob("withheld.xml")).unlink()
    write_voc(tmp_path / "VOCtrainval_06-Nov-2007", {"train": {"a": SAMPLE["train"]["a"], "d": OTHER}}, 2007)
    write_voc(tmp_path / "VOCtest_06-Nov-2007", {"test": {"b": SAMPLE["train"]["b"]}}, 2007)
    write_lines(tmp_path / "VOCtrainval_11-May-2012/VOCdevkit/VOC2012/ImageSets/Main/trainval.txt", "abc")
    stems = {
        name: [r.image_id for r in split.records] for name, split in read_dataset(tmp_path).splits.items()
    }
    assert stems == {"train": ["a", "d"], "val": ["c"], "test": ["b"]}


def test_different_images_of_one_name_are_both_kept(year, tmp_path):
    write_voc(tmp_path, {"train": {"a": OTHER}}, 2007)
    assert len({record.image_id for record in read_dataset(tmp_path).split("train").records}) == 3


def test_trainval_stands_in_for_train(year):
    (year / "ImageSets/Main/train.txt").unlink()
    write_lines(year / "ImageSets/Main/trainval.txt", "abc")
    assert contents(read_dataset(year)) == SAMPLE


def test_unlisted_images_are_left_out_and_counted(year):
    write_image(year / "JPEGImages/z.jpg")
    assert read_dataset(year).notes == ["Images in no split, left out: 1 (first: z.jpg)"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<xmin>31<", "<xmin>x<", r":4: this <object> needs a <name>, and a <bndbox>"),
        ("<xmax>20<", "<xmax>2<", r":3: this <object> has a minimum above"),
        ("</size>", "", r":5: broken XML \(mismatched tag"),
        ("<width>64", "<width>640", r": states 640x48 for a\.jpg, which is 64x48"),
        ("64</width><height>48", "48</width><height>64", r": .*before EXIF rotation"),
        ("<annotation>", '<!DOCTYPE a [<!ENTITY e "e">]><annotation>', ":1: XML entities are not allowed"),
    ],
)
def test_bad_files(year, old, new, message):
    replace_in(year / "Annotations/a.xml", old, new)
    with pytest.raises(DataProblems, match=rf"a\.xml{message}"):
        read_dataset(year)
