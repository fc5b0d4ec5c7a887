import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_mmyolo.datasets.fingerprints import add_fingerprints, find_seen, fingerprint_images
from uav_mmyolo.errors import UserError


def scene(seed, size_wh=(1001, 765)):
    patches = np.random.default_rng(seed).integers(40, 200, (18, 32, 3), np.uint8)
    return cv2.resize(patches, size_wh, interpolation=cv2.INTER_CUBIC)


def saved(path, image, *settings):
    cv2.imwrite(str(path), image, settings)
    return path


def test_copies_are_recognised_and_other_pictures_are_not(tmp_path):
    image = scene(0)
    stored = add_fingerprints(None, [saved(tmp_path / "a.jpg", image), saved(tmp_path / "b.jpg", scene(1))])
    copies = [
        saved(tmp_path / "lossy.jpg", image, cv2.IMWRITE_JPEG_QUALITY, 60),
        saved(tmp_path / "lossless.png", image),
        saved(tmp_path / "stretched.jpg", cv2.resize(image, (640, 640))),
    ]
    others = [saved(tmp_path / "new.jpg", scene(2)), saved(tmp_path / "moved.jpg", np.roll(image, 6, 1))]
    assert find_seen(stored, copies + others).tolist() == [True, True, True, False, False]


def test_adding_keeps_the_earlier_images_and_each_once(tmp_path):
    first, second = (saved(tmp_path / f"{seed}.jpg", scene(seed)) for seed in range(2))
    both = add_fingerprints(add_fingerprints(None, [first]), [second])
    assert both == add_fingerprints(both, [first, second]) == add_fingerprints(None, [second, first])
    assert find_seen(both, [first, second]).all()


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 200))
def test_the_distance_is_about_the_difference_in_grey_levels(tmp_path_factory, width, height, grey):
    folder = tmp_path_factory.getbasetemp()
    paths = [saved(folder / f"{n}.png", np.full((height, width), grey + n, np.uint8)) for n in (0, 50)]
    darker, brighter = fingerprint_images(paths).astype(float)
    assert np.linalg.norm(brighter - darker) == pytest.approx(50, rel=0.25)


def test_stored_fingerprints_keep_their_meaning(tmp_path):
    """Checkpoints hold such text, so it must never be regenerated."""
    stored = "OENgzSVKf8wAv0LR0EryOypOvcUuyLdHp0yayqJBR0g1y4NNmVC5xc/Ni8S7RSrNYFCKTt1FdcxEUUpR+8ZKNg=="
    y, x = np.mgrid[:300, :500]
    assert find_seen(stored, [saved(tmp_path / "a.png", ((x * x + 7 * x * y) // 900 % 256).astype(np.uint8))])


@pytest.mark.parametrize("damaged", ["abc", "AAAA", "not base 64"])
def test_damaged_fingerprints_are_named(tmp_path, damaged):
    with pytest.raises(UserError, match="training images is damaged"):
        find_seen(damaged, [saved(tmp_path / "a.jpg", scene(0))])


def test_no_real_val_image_is_taken_for_a_train_image(shared_data):
    train, val = (sorted(shared_data.glob(f"visdrone-mini/*-{split}/images/*")) for split in ("train", "val"))
    seen = find_seen(add_fingerprints(None, train), [train[7], *val])
    assert seen.tolist() == [True] + [False] * 96
