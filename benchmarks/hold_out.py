"""Split VisDrone's train images by sequence, so that designs can be chosen without looking at val."""

import argparse
import random
from itertools import groupby
from pathlib import Path

HELD_OUT_SHARE = 0.2


def sequence_of(image: Path) -> str:
    return image.name.partition("_")[0]


def hold_out(data: Path, out: Path) -> None:
    source = data.absolute() / "VisDrone2019-DET-train"
    images = sorted((source / "images").glob("*.jpg"))
    sequences = [list(frames) for _, frames in groupby(images, sequence_of)]
    random.Random(0).shuffle(sequences)
    held_out = 0
    for frames in sequences:
        split = "val" if held_out < HELD_OUT_SHARE * len(images) else "train"
        held_out += len(frames)
        for image in frames:
            for file in (image, source / "annotations" / f"{image.stem}.txt"):
                link = out / f"VisDrone2019-DET-{split}" / file.parent.name / file.name
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    hold_out(**vars(parser.parse_args()))
