"""Time the first reading of a data set beside Ultralytics' label scan, and at ten times the size.

    python benchmarks/indexing.py --data VISDRONE

The images and labels of VISDRONE's train split are linked over and over to reach the wanted count. Each
contender reads them in a fresh process, with no cache of its own; imports are not timed.
"""

import argparse
import itertools
import multiprocessing
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from uav_mmyolo.datasets.readers import read_dataset
from uav_mmyolo.datasets.readers.visdrone import CLASSES
from uav_mmyolo.datasets.records import DataSet
from uav_mmyolo.reports.tables import markdown_table

VISDRONE_TRAIN_IMAGES = 6471


def link_copies(source: DataSet, count: int, root: Path) -> None:
    """Lay out `count` images, with the same objects, as `root`/visdrone and as `root`/yolo."""
    for folder in ("visdrone/images", "visdrone/annotations", "yolo/images", "yolo/labels"):
        (root / folder).mkdir(parents=True)
    originals = []
    for record in source.split("train").records:
        xyxy = record.xyxy[record.objects] / (record.size_wh * 2)
        rows = np.c_[
            record.labels[record.objects], (xyxy[:, :2] + xyxy[:, 2:]) / 2, xyxy[:, 2:] - xyxy[:, :2]
        ]
        yolo_labels = root / f"{record.path.stem}.txt"
        np.savetxt(yolo_labels, rows, "%d %.6f %.6f %.6f %.6f")
        annotations = record.path.parents[1] / "annotations" / yolo_labels.name
        originals.append((record.path, annotations, yolo_labels))
    for number, (image, annotations, yolo_labels) in zip(range(count), itertools.cycle(originals)):
        (root / f"visdrone/images/{number}.jpg").symlink_to(image)
        (root / f"visdrone/annotations/{number}.txt").symlink_to(annotations)
        (root / f"yolo/images/{number}.jpg").symlink_to(image)
        (root / f"yolo/labels/{number}.txt").symlink_to(yolo_labels)
    (root / "yolo/data.yaml").write_text(f"train: images\nnames: {list(CLASSES)}\n")


def time_ours(root: Path, decode_images: bool = False) -> tuple[float, int]:
    start = time.perf_counter()
    dataset = read_dataset(root, decode_images=decode_images)
    return time.perf_counter() - start, len(dataset.split("train").records)


def time_ultralytics(root: Path) -> tuple[float, int]:
    """Its listing and its scan alone, without building the rest of its data set."""
    os.environ.update(YOLO_OFFLINE="1", YOLO_VERBOSE="false")
    from ultralytics.data.dataset import YOLODataset

    class ScanOnly(YOLODataset):
        seconds = 0.0

        def get_img_files(self, *args: object) -> list[str]:
            self.start = time.perf_counter()
            return super().get_img_files(*args)

        def cache_labels(self, *args: object) -> dict:
            labels = super().cache_labels(*args)
            self.seconds = time.perf_counter() - self.start
            return labels

    scan = ScanOnly(str(root / "images"), data={"names": dict(enumerate(CLASSES))}, augment=False)
    (root / "labels.cache").unlink()
    return scan.seconds, len(scan.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a VisDrone folder")
    parser.add_argument("--images", type=int, default=VISDRONE_TRAIN_IMAGES)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    source = read_dataset(args.data, ["train"])
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        link_copies(source, args.images, small)
        link_copies(source, 10 * args.images, large)
        contenders = [
            ("Ultralytics' scan, YOLO labels", args.repeats, time_ultralytics, [small / "yolo"]),
            ("Ours, YOLO labels", args.repeats, time_ours, [small / "yolo"]),
            ("Ours, VisDrone labels", args.repeats, time_ours, [small / "visdrone"]),
            ("Ours, VisDrone labels, ten times over", 1, time_ours, [large / "visdrone"]),
            ("Ours, also decoding every image", 1, time_ours, [small / "visdrone", True]),
        ]
        results = []
        for name, repeats, function, arguments in contenders:
            runs = []
            for _ in range(repeats):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    runs.append(process.submit(function, *arguments).result())
            results.append((name, runs[0][1], statistics.median(seconds for seconds, _ in runs)))
    peer = results[0][2] / results[0][1]
    rows = [
        [name, count, seconds, round(1e6 * seconds / count), seconds / count / peer]
        for name, count, seconds in results
    ]
    print(
        markdown_table(
            ["Reader", "Images", "Seconds", "Microseconds an image", "Share of Ultralytics' time"], rows, 2
        )
    )


if __name__ == "__main__":
    main()
