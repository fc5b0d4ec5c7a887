import pytest

from tests.datasets.writers import SAMPLE, contents, write_visdrone, write_yolo
from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.validation import ensure_validation
from uav_mmyolo.errors import UserError

IMAGE = ((16, 16), [(0, 2, 2, 9, 9)])


def divided(root, splits=None):
    return contents(ensure_validation(read_dataset(root, splits)))


def test_training_and_scoring_get_the_same_tenth_on_any_machine(tmp_path):
    write_yolo(tmp_path, {"train": {str(number): IMAGE for number in range(20)}})
    splits = divided(tmp_path)
    # The names whose SHA-256 digests sort first: 19581e... and 2c6242...
    assert list(splits["val"]) == ["8", "9"]
    assert len(splits["train"]) == 18
    assert not splits["train"].keys() & splits["val"].keys()
    assert divided(tmp_path, ["val"]) == divided(tmp_path, ["train"]) == splits
    assert "takes 2 of the 20 train images" in ensure_validation(read_dataset(tmp_path)).notes[-1]


@pytest.mark.parametrize(("write", "name"), [(write_visdrone, "{}_{}_d"), (write_yolo, "{}_jpg.rf.{}")])
def test_images_of_one_scene_stay_together(tmp_path, write, name):
    write(tmp_path, {"train": {name.format(scene, copy): IMAGE for scene in range(5) for copy in range(4)}})
    val = divided(tmp_path)["val"]
    assert (len(val), len({stem[0] for stem in val})) == (4, 1)


def test_a_long_sequence_stays_in_train(tmp_path):
    write_visdrone(tmp_path, {"train": {"8_0": IMAGE, **{f"9_{frame}": IMAGE for frame in range(19)}}})
    assert list(divided(tmp_path)["val"]) == ["8_0"]


def test_both_parts_get_an_object(tmp_path):
    backgrounds = {str(number): ((16, 16), []) for number in range(30)}
    write_yolo(tmp_path, {"train": {"a": IMAGE, "b": IMAGE, **backgrounds}})
    assert [len(images.keys() & {"a", "b"}) for images in divided(tmp_path).values()] == [1, 1]


def test_a_val_split_that_was_not_read_still_counts(tmp_path):
    write_yolo(tmp_path, SAMPLE)
    assert divided(tmp_path, ["train"]) == {"train": SAMPLE["train"]}


def test_one_image_cannot_be_divided(tmp_path):
    write_yolo(tmp_path, {"train": {"a": IMAGE}})
    with pytest.raises(UserError, match="too few"):
        divided(tmp_path)
