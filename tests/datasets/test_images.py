import io
import struct

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from uav_mmyolo.datasets.images import check_image, read_image
from uav_mmyolo.errors import UserError


def gradient(width=96, height=64):
    x, y = np.meshgrid(np.linspace(0, 255, width), np.linspace(0, 255, height))
    return Image.fromarray(np.dstack([x, y, np.full_like(x, 40)]).astype(np.uint8))


def difference(bgr, image):
    return np.abs(bgr[..., ::-1].astype(int) - np.asarray(image.convert("RGB"))).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_images_come_upright_as_pillow_turns_them(tmp_path, suffix, orientation):
    path, stored = tmp_path / f"無人機 [1].{suffix}", gradient()
    stored.getexif()[0x0112] = orientation
    stored.save(path, exif=stored.getexif())
    upright = ImageOps.exif_transpose(stored)
    pixels, size_wh = read_image(path)
    assert size_wh == check_image(path) == upright.size
    assert difference(pixels, upright) < 3


@pytest.mark.parametrize(
    ("mode", "suffix"), [("L", "jpg"), ("CMYK", "jpg"), ("RGBA", "png"), ("P", "png"), ("RGB", "bmp")]
)
def test_other_modes_give_bgr(tmp_path, mode, suffix):
    image = gradient().convert(mode)
    image.save(tmp_path / f"a.{suffix}")
    assert difference(read_image(tmp_path / f"a.{suffix}")[0], image) < 3


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits_become_eight(tmp_path, suffix):
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), np.full((4, 6), 100 * 257, np.uint16))
    pixels, _ = read_image(tmp_path / f"a.{suffix}")
    assert (pixels.dtype, pixels.shape, np.unique(pixels).tolist()) == (np.uint8, (4, 6, 3), [100])


@pytest.mark.parametrize(
    ("long_side", "size_wh"), [(100, (100, 60)), (250, (250, 151)), (500, (500, 301)), (1200, (1200, 723))]
)
def test_long_side(tmp_path, long_side, size_wh):
    gradient(1001, 603).save(tmp_path / "a.jpg")
    pixels, original_wh = read_image(tmp_path / "a.jpg", long_side)
    assert original_wh == (1001, 603)
    assert difference(pixels, gradient(*size_wh)) < 2


def test_a_jpeg_may_have_a_trailer_but_must_have_its_end(tmp_path):
    path, thumbnail = tmp_path / "a.jpg", io.BytesIO()
    gradient(8, 8).save(thumbnail, "JPEG")
    gradient().save(path, comment=thumbnail.getvalue())
    whole = path.read_bytes()
    path.write_bytes(whole + b"telemetry")
    assert read_image(path)[1] == (96, 64)
    path.write_bytes(whole[:-100])
    for read in (read_image, check_image):
        with pytest.raises(UserError, match=r"a\.jpg: the image is cut short"):
            read(path)


def test_a_jpeg_that_states_a_huge_size_is_refused_by_its_header(tmp_path):
    gradient().save(tmp_path / "a.jpg")
    header = (tmp_path / "a.jpg").read_bytes().replace(struct.pack(">HH", 64, 96), b"\xea\x60" * 2, 1)
    (tmp_path / "a.jpg").write_bytes(header)
    with pytest.raises(UserError, match="over the limit of 175,000,000 pixels"):
        read_image(tmp_path / "a.jpg")


def test_unusable_files_are_named(tmp_path):
    path = tmp_path / "a.bmp"
    with pytest.raises(UserError, match=r"a\.bmp: No such file"):
        read_image(path)
    path.touch()
    with pytest.raises(UserError, match=r"a\.bmp: not a readable"):
        read_image(path)
    gradient().save(path)
    whole = path.read_bytes()
    path.write_bytes(whole[:18] + struct.pack("<ii", 20000, 20000) + whole[26:])
    with pytest.raises(UserError, match=r"a\.bmp: the image is over the limit"):
        read_image(path)


@pytest.mark.parametrize("factor", [1, 4, 16, 257])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_fewer_bits_stored_in_16_give_the_same_pixels(tmp_path, suffix, factor):
    pixels = np.asarray(gradient())
    cv2.imwrite(str(tmp_path / f"deep{suffix}"), pixels.astype(np.uint16) * factor)
    assert np.array_equal(read_image(tmp_path / f"deep{suffix}")[0], pixels)
