"""Drawn aerial scenes in YOLO's format, for the demo and the tests."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
import yaml

CLASSES = ("car", "bus", "person")
_SIZES_WH = ((22, 12), (42, 16), (11, 11))
_SIDE = 160
_ROAD_WIDTH = 44


def draw_dataset(root: Path, image_counts: Mapping[str, int], seed: int = 0) -> None:
    """Write `image_counts[split]` scenes for each split into the new folder `root`."""
    generator = np.random.default_rng(seed)
    for split, count in image_counts.items():
        for kind in ("images", "labels"):
            (root / kind / split).mkdir(parents=True)
        for number in range(count):
            image, rows = _draw_scene(generator)
            (root / "images" / split / f"{split}{number:04}.jpg").write_bytes(
                cv2.imencode(".jpg", image)[1].tobytes()
            )
            (root / "labels" / split / f"{split}{number:04}.txt").write_text("".join(rows))
    description = {"names": list(CLASSES), **{split: f"images/{split}" for split in image_counts}}
    (root / "data.yaml").write_text(yaml.safe_dump(description))


def _draw_scene(generator: np.random.Generator) -> tuple[np.ndarray, list[str]]:
    image = _draw_ground(generator)
    taken = np.zeros((_SIDE, _SIDE), bool)
    rows = []
    for label in generator.choice(len(CLASSES), 12, p=(0.5, 0.2, 0.3)):
        length, breadth = (np.array(_SIZES_WH[label]) * generator.uniform(0.85, 1.2)).astype(int)
        turns = int(generator.integers(4))
        width, height = (breadth, length) if turns % 2 else (length, breadth)
        x, y = generator.integers(2, (_SIDE - width - 2, _SIDE - height - 2))
        surroundings = taken[y - 2 : y + height + 2, x - 2 : x + width + 2]
        if surroundings.any():
            continue
        surroundings[:] = True
        patch = image[y : y + height, x : x + width]
        colour = generator.integers(40, 256, 3).tolist()
        patch[:] = np.rot90(_draw_object(CLASSES[label], np.rot90(patch, -turns).copy(), colour), turns)
        shares = np.array([x + width / 2, y + height / 2, width, height]) / _SIDE
        rows.append(f"{label} {' '.join(f'{share:.6f}' for share in shares)}\n")
    return image, rows


def _draw_ground(generator: np.random.Generator) -> np.ndarray:
    """Mottled grass, crossed by two roads."""
    grass = generator.normal((70, 125, 90), 12, (6, 6, 3))
    image = cv2.resize(grass, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
    for view in (image, image.transpose(1, 0, 2)):
        top = generator.integers(_SIDE - _ROAD_WIDTH)
        view[top : top + _ROAD_WIDTH] = generator.uniform(85, 110)
        view[top + _ROAD_WIDTH // 2, np.arange(_SIDE) % 14 < 7] = 215
    return (image + generator.normal(0, 3, image.shape)).clip(0, 255).astype(np.uint8)


def _draw_object(name: str, ground: np.ndarray, colour: list[int]) -> np.ndarray:
    """Paint an object that faces right and fills `ground`."""
    breadth, length = ground.shape[:2]
    dark = (35, 30, 25)
    if name == "person":
        centre = length // 2, breadth // 2
        cv2.circle(ground, centre, length // 2, colour, cv2.FILLED)
        cv2.circle(ground, centre, length // 4, dark, cv2.FILLED)
        return ground
    ground[:] = dark
    ground[1:-1, 1:-1] = colour
    if name == "car":
        for start, stop in ((0.15, 0.27), (0.58, 0.76)):
            ground[2:-2, int(start * length) : int(stop * length)] = dark
    else:
        ground[breadth // 3 : -breadth // 3, np.arange(length) % 10 > 4] = 235
    return ground
