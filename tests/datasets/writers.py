"""Writes the same labelled images in each format, independently of the readers.

A data set is `{split: {stem: (size_wh, boxes)}}`, and a box is `(label, x1, y1, x2, y2)` in whole pixels.
"""

import json

from PIL import Image

NAMES = ["bus", "car", "van"]
SAMPLE = {
    "train": {"a": ((64, 48), [(0, 4, 6, 20, 30), (2, 30, 8, 64, 48)]), "b": ((40, 56), [(1, 0, 0, 9, 7)])},
    "val": {"c": ((48, 48), [(1, 10, 12, 22, 40)])},
}


def write_image(path, size_wh=(64, 48), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size_wh, (90, 120, 150)).save(path, **options)


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_visdrone(root, splits):
    for split, images in splits.items():
        folder = root / f"VisDrone2019-DET-{split}"
        for stem, (size, boxes) in images.items():
            write_image(folder / "images" / f"{stem}.jpg", size)
            rows = [f"{x1},{y1},{x2 - x1},{y2 - y1},1,{label + 1},0,0" for label, x1, y1, x2, y2 in boxes]
            write_lines(folder / "annotations" / f"{stem}.txt", rows)


def write_widerperson(root, splits):
    for split, images in splits.items():
        write_lines(root / f"{split}.txt", images)
        for stem, (size, boxes) in images.items():
            write_image(root / "Images" / f"{stem}.jpg", size)
            rows = [f"{label + 1} {x1} {y1} {x2} {y2}" for label, x1, y1, x2, y2 in boxes]
            write_lines(root / "Annotations" / f"{stem}.jpg.txt", [len(rows), *rows])


def voc_lines(size, boxes):
    objects = [
        f"<object><name>{NAMES[label]}</name><difficult>0</difficult><bndbox><xmin>{x1 + 1}</xmin>"
        f"<ymin>{y1 + 1}</ymin><xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>"
        for label, x1, y1, x2, y2 in boxes
    ]
    stated = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return ["<annotation>", stated, *objects, "</annotation>"]


def write_voc(root, splits, year=2012):
    folder = root / "VOCdevkit" / f"VOC{year}"
    for split, images in splits.items():
        write_lines(folder / "ImageSets" / "Main" / f"{split}.txt", images)
        for stem, (size, boxes) in images.items():
            write_image(folder / "JPEGImages" / f"{stem}.jpg", size)
            write_lines(folder / "Annotations" / f"{stem}.xml", voc_lines(size, boxes))


def write_roboflow_voc(root, splits):
    for split, images in splits.items():
        for stem, (size, boxes) in images.items():
            write_image(root / split / f"{stem}.jpg", size)
            write_lines(root / split / f"{stem}.xml", voc_lines(size, boxes))


def write_coco(root, splits, images_at="{}2017", json_at="annotations/instances_{}2017.json"):
    for split, images in splits.items():
        categories = [{"id": 10 * (label + 1), "name": name} for label, name in enumerate(NAMES)]
        document = {"images": [], "annotations": [], "categories": categories}
        for number, (stem, (size, boxes)) in enumerate(images.items(), 100):
            write_image(root / images_at.format(split) / f"{stem}.jpg", size)
            document["images"].append(
                {"id": number, "file_name": f"{stem}.jpg", "width": size[0], "height": size[1]}
            )
            document["annotations"] += [
                {"image_id": number, "category_id": 10 * (label + 1), "bbox": [x1, y1, x2 - x1, y2 - y1]}
                for label, x1, y1, x2, y2 in boxes
            ]
        write_lines(root / json_at.format(split), [json.dumps(document)])


def write_roboflow_coco(root, splits):
    write_coco(root, splits, "{}", "{}/_annotations.coco.json")


def write_yolo(root, splits, layout="{kind}/{split}", polygons=False):
    for split, images in splits.items():
        for stem, ((width, height), boxes) in images.items():
            write_image(root / layout.format(kind="images", split=split) / f"{stem}.jpg", (width, height))
            rows = []
            for label, *corners in boxes:
                x1, y1, x2, y2 = (value / side for value, side in zip(corners, (width, height) * 2))
                values = (
                    (x1, y1, x2, y1, x1, y2) if polygons else ((x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1)
                )
                rows.append(" ".join(map(str, [label, *values])))
            write_lines(root / layout.format(kind="labels", split=split) / f"{stem}.txt", rows)
    sources = [f"{split}: {layout.format(kind='images', split=split)}" for split in splits]
    write_lines(root / "data.yaml", [*sources, f"names: {NAMES}"])


def write_roboflow_yolo(root, splits):
    write_yolo(root, splits, "{split}/{kind}", polygons=True)
    write_lines(root / "data.yaml", [*(f"{split}: ../{split}/images" for split in splits), f"names: {NAMES}"])


WRITERS = {
    "visdrone": write_visdrone,
    "widerperson": write_widerperson,
    "voc": write_voc,
    "roboflow-voc": write_roboflow_voc,
    "coco": write_coco,
    "roboflow-coco": write_roboflow_coco,
    "yolo": write_yolo,
    "roboflow-yolo": write_roboflow_yolo,
}


def contents(dataset):
    """A data set that was read, in the form that the writers take."""
    by_name = dataset.format in ("voc", "coco")
    labels = [NAMES.index(name) if by_name else label for label, name in enumerate(dataset.classes)]
    return {
        name: {
            record.path.stem: (
                record.size_wh,
                [(labels[label], *xyxy) for label, xyxy in zip(record.labels, record.xyxy.round(6).tolist())],
            )
            for record in split.records
        }
        for name, split in dataset.splits.items()
    }


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
