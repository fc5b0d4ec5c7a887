"""Image files: Pillow reads the header, OpenCV decodes the pixels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import BmpImagePlugin, ExifTags, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, WebPImagePlugin
from PIL.Image import DecompressionBombError
from PIL.ImageFile import ImageFile

from uav_mmyolo.errors import UserError
from uav_mmyolo.geometry.resizing import fitted_size, resize

MAX_PIXELS = 175_000_000  # Just below the size at which Pillow refuses a header.
MAX_IMAGE_BYTES = 1 << 30
MAX_DECODERS = 8  # Threads, each of which may hold a whole image.

# Image.open would also parse the index of previews in a drone camera's JPEG, and warn of its faults.
_FORMATS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    BmpImagePlugin.BmpImageFile,
    TiffImagePlugin.TiffImageFile,
    WebPImagePlugin.WebPImageFile,
)
_END_OF_JPEG = b"\xff\xd9"
_REDUCTIONS = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
# EXIF orientations 5-8 start with a transposition. These are cv2.flip's codes for what remains.
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


@dataclass(frozen=True)
class _Header:
    format: str | None
    size_wh: tuple[int, int]  # Upright.
    orientation: int


def read_image(path: Path, long_side: int | None = None) -> tuple[np.ndarray, tuple[int, int]]:
    """Decode an image.

    Args:
        long_side: Scale the pixels to `fitted_size`. A JPEG is then decoded no finer than that needs.

    Returns:
        (H, W, 3) uint8 upright BGR pixels, and the (width, height) of the upright original.
    """
    with _open(path) as (file, header):
        if long_side is None:
            return _decode(path, file, header, cv2.IMREAD_COLOR), header.size_wh
        pixels = _decode(path, file, header, _coarsest_mode(header, long_side))
    return resize(pixels, fitted_size(header.size_wh, long_side)), header.size_wh


def read_thumbnail(path: Path, side: int) -> np.ndarray:
    """(side, side) mean grey levels, which hardly depend on the file's format or resolution."""
    with _open(path) as (file, header):
        pixels = _decode(path, file, header, _coarsest_mode(header, 4 * side))
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    # A JPEG that is decoded smaller ends in part of a pixel, which `cv2.resize` would take for a whole one.
    width, height = np.divide(header.size_wh, round(max(header.size_wh) / max(grey.shape)))
    return _cell_weights(side, height, grey.shape[0]) @ grey @ _cell_weights(side, width, grey.shape[1]).T


def _cell_weights(cells: int, length: float, pixels: int) -> np.ndarray:
    """(cells, pixels) bell curves over equal parts of `length`. Sharp edges would vary with resolution."""
    offsets = (np.arange(pixels) + 0.5) * cells / length - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-2 * (offsets**2 - (offsets**2).min(1, keepdims=True))).round(6)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def check_image(path: Path, decode: bool = False) -> tuple[int, int]:
    """Return the upright (width, height), or raise what `read_image` would.

    Without `decode`, only the header and a JPEG's end marker are checked.
    """
    with _open(path) as (file, header):
        if decode:
            _decode(path, file, header, _coarsest_mode(header, long_side=1))
    return header.size_wh


@contextmanager
def _open(path: Path) -> Iterator[tuple[BinaryIO, _Header]]:
    try:
        with path.open("rb") as file:
            yield file, _read_header(path, file)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Restore the image, or remove it.") from None


def _read_header(path: Path, file: BinaryIO) -> _Header:
    if file.seek(0, os.SEEK_END) > MAX_IMAGE_BYTES:
        raise UserError(
            f"{path}: the file is over the limit of {MAX_IMAGE_BYTES >> 30} GiB. Cut it into tiles."
        )
    image = _identify(path, file)
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise _too_many_pixels(path)
    if image.format == "JPEG" and not _jpeg_is_complete(file):
        raise UserError(f"{path}: the image is cut short. Copy it again, or remove it.")
    orientation = _orientation(image)
    return _Header(image.format, (height, width) if orientation >= 5 else (width, height), orientation)


def _identify(path: Path, file: BinaryIO) -> ImageFile:
    for image_format in _FORMATS:
        file.seek(0)
        try:
            return image_format(file)
        except DecompressionBombError:
            raise _too_many_pixels(path) from None
        except Exception:  # Pillow's parsers raise errors of any type on a damaged header.
            continue
    raise UserError(f"{path}: not a readable JPEG, PNG, BMP, TIFF or WebP image. Replace it, or remove it.")


def _too_many_pixels(path: Path) -> UserError:
    return UserError(f"{path}: the image is over the limit of {MAX_PIXELS:,} pixels. Cut it into tiles.")


def _jpeg_is_complete(file: BinaryIO) -> bool:
    """Look for the end marker, given a file positioned after the header and its thumbnail."""
    pixels_start = file.tell()
    file.seek(-len(_END_OF_JPEG), os.SEEK_END)
    if file.read() == _END_OF_JPEG:
        return True
    file.seek(pixels_start)  # Cameras append padding, previews and telemetry.
    return _END_OF_JPEG in file.read()


def _orientation(image: ImageFile) -> int:
    """The EXIF orientation, 1-8. A TIFF gives 1, as both libraries turn it themselves."""
    if "exif" not in image.info:
        return 1
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Viewers show such an image as it is stored.
        return 1
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1


def _coarsest_mode(header: _Header, long_side: int) -> int:
    if header.format == "JPEG":
        for factor, mode in _REDUCTIONS.items():
            if max(header.size_wh) >= factor * long_side:
                return mode
    return cv2.IMREAD_COLOR


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    """The top 8 of 16 bits, or of the 10 or 12 that many sensors store in them."""
    brightest = pixels.max()
    bits = next(bits for bits in (8, 10, 12, 16) if brightest < 2**bits)
    return (pixels >> (bits - 8)).astype(np.uint8)


def _decode(path: Path, file: BinaryIO, header: _Header, mode: int) -> np.ndarray:
    file.seek(0)
    # Which formats OpenCV turns upright depends on its version, so the header decides.
    encoded = np.frombuffer(file.read(), np.uint8)
    depth = cv2.IMREAD_ANYDEPTH if header.format in ("PNG", "TIFF") else 0
    pixels = cv2.imdecode(encoded, mode | depth | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise UserError(f"{path}: the image's pixels cannot be decoded. Replace it, or remove it.")
    if pixels.dtype == np.uint16:
        pixels = as_bytes(pixels)
    elif pixels.dtype != np.uint8:
        raise UserError(f"{path}: its pixels are {pixels.dtype}. Save it with 8 or 16 unsigned bits.")
    if header.orientation >= 5:
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[header.orientation]) if header.orientation in _FLIPS else pixels
