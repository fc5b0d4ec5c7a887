import json
import shutil

import pytest

from tests.datasets.writers import NAMES, SAMPLE, contents, replace_in, write_coco, write_lines
from uav_mmyolo.datasets.readers import DataProblems, read_dataset
from uav_mmyolo.datasets.records import BoxKind


@pytest.fixture
def train_json(tmp_path):
    write_coco(tmp_path, SAMPLE)
    return tmp_path / "annotations/instances_train2017.json"


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def test_ids_crowds_and_areas_are_the_file_s(tmp_path, train_json):
    edit(train_json, lambda document: document["annotations"][0].update(iscrowd=1, area=99.5))
    dataset = read_dataset(tmp_path)
    record = dataset.split("train").records[0]
    assert (dataset.category_ids, record.image_id) == ((10, 20, 30), 100)
    assert record.kinds.tolist() == [BoxKind.CROWD, BoxKind.OBJECT]
    assert record.areas.tolist() == [99.5, 34 * 40]


def test_categories_are_matched_by_name_whatever_their_order_and_ids(tmp_path, train_json):
    def renumber(document):
        document["categories"] = [{**item, "id": 40 - item["id"]} for item in document["categories"]]
        for annotation in document["annotations"]:
            annotation["category_id"] = 40 - annotation["category_id"]

    edit(train_json, renumber)
    dataset = read_dataset(tmp_path)
    assert (contents(dataset), list(dataset.classes)) == (SAMPLE, NAMES)


def test_a_misspelt_class_is_named(tmp_path, train_json):
    replace_in(train_json, '"car"', '"cra"')
    with pytest.raises(DataProblems, match=r"\['car'\].*\['cra'\]"):
        read_dataset(tmp_path, ["val"])


def test_roboflow_s_placeholder_is_no_class(tmp_path):
    def add_placeholder(document):
        real = [{**item, "supercategory": "car"} for item in document["categories"]]
        document["categories"] = [{"id": 0, "name": "car", "supercategory": "none"}, *real]

    write_coco(tmp_path, SAMPLE, "{}", "{}/_annotations.coco.json")
    for path in tmp_path.rglob("*.json"):
        edit(path, add_placeholder)
    assert list(read_dataset(tmp_path).classes) == NAMES


@pytest.mark.parametrize(
    ("images_at", "json_at"),
    [("images", "{}.json"), ("images/{}", "annotations/{}.json"), ("{}/data", "{}/labels.json")],
)
def test_other_layouts_and_stale_paths(tmp_path, images_at, json_at):
    write_coco(tmp_path, SAMPLE, images_at, json_at)
    replace_in(tmp_path / json_at.format("train"), '"a.jpg"', r'"C:\\old\\a.jpg"')
    assert contents(read_dataset(tmp_path)) == SAMPLE


def test_coco_s_own_download_with_only_the_val_images(tmp_path, train_json):
    shutil.rmtree(tmp_path / "train2017")
    write_lines(train_json.with_name("captions_val2017.json"), ['{"images": []}'])
    dataset = read_dataset(tmp_path)
    assert contents(dataset) == {"val": SAMPLE["val"]}
    assert "instances_train2017.json is left out" in dataset.notes[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"image_id": 101', '"image_id": 7', r"annotations\[2\].*image_id 7, which no image has"),
        ('"category_id": 20', '"category_id": 7', r"annotations\[2\].*category_id 7"),
        ("[0, 0, 9, 7]", "[0, 0, NaN, 7]", r"annotations\[2\].*needs a bbox"),
        ("[0, 0, 9, 7]", "[0, 0, -9, 7]", r"annotations\[2\].*needs a bbox"),
        ('"id": 101', '"id": 100', r"images\[1\].*an id of its own"),
        ('"b.jpg"', '"a.jpg"', "is the same file as image id 100"),
        (".jpg", ".png", "matches no image"),
        ('"categories"', '\n"categories', ":2: broken JSON"),
    ],
)
def test_bad_files(tmp_path, train_json, old, new, message):
    replace_in(train_json, old, new)
    with pytest.raises(DataProblems, match=rf"instances_train2017\.json.*{message}"):
        read_dataset(tmp_path)


def test_a_split_that_lost_its_file_is_not_passed_over(tmp_path, train_json):
    (tmp_path / "annotations/instances_val2017.json").unlink()
    with pytest.raises(DataProblems, match="val split has no labels"):
        read_dataset(tmp_path)
    (tmp_path / "val2017").rename(tmp_path / "test2017")
    test = read_dataset(tmp_path).split("test")
    assert (test.labelled, len(test.records)) == (False, len(SAMPLE["val"]))


def test_cvat_s_layout(tmp_path):
    train = {"train": SAMPLE["train"]}
    write_coco(tmp_path, train, images_at="images/default", json_at="annotations/instances_default.json")
    assert contents(read_dataset(tmp_path)) == train
