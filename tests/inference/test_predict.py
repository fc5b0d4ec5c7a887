import csv
import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO

BOX = [40, 20, 100, 60]


@pytest.fixture
def predict(cli, patch_finder, monkeypatch):
    monkeypatch.setattr("uav_mmyolo.inference.detector.open_runtime", lambda *_: patch_finder)
    return lambda *words: cli("predict", "model.pth", *words)


@pytest.fixture
def save(paint, tmp_path):
    def save(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(tmp_path / name), paint((320, 200), green=[BOX]))
        return name

    return save


def write_clip(path, frames, rotation=0):
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", Fraction(25), {"crf": "0"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = "yuv444p"
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in [*(av.VideoFrame.from_ndarray(frame, "bgr24") for frame in frames), None]:
            container.mux(stream.encode(frame))


def lines(out="out"):
    return [json.loads(line) for line in Path(out, "detections.jsonl").read_text().splitlines()]


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_writes_every_format(predict, save):
    formats = ["--format", "csv", "--format", "coco", "--format", "yolo"]
    result = predict(save("=1+1.png"), "--out", "out", "--json", *formats)
    assert result.json() == {"out": "out", "frames": 1, "counts": {"=green": 1}, "problems": []}
    box = {"xyxy": BOX, "score": 0.9, "label": 1, "name": "=green"}
    assert lines() == [
        {"source": "=1+1.png", "frame": None, "width": 320, "height": 200, "detections": [box]}
    ]
    with Path("out/detections.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == [
            "'=1+1.png",
            "",
            "40.0",
            "20.0",
            "100.0",
            "60.0",
            "0.9",
            "1",
            "'=green",
        ]
    assert np.loadtxt("out/labels/=1+1.txt").tolist() == [1, 70 / 320, 0.2, 60 / 320, 0.2]
    coco = COCO("out/detections.coco.json")
    assert coco.anns[1]["bbox"] == [40, 20, 60, 40] and coco.imgs[1]["file_name"] == "=1+1.png"
    assert coco.cats[coco.anns[1]["category_id"]]["name"] == "=green"
    assert cv2.imread("out/pictures/=1+1.jpg")[45, 100].any()  # The box's right edge, on black.


def test_files_of_one_name_do_not_collide(predict, save):
    for name in ["in/a/x.jpg", "in/b/x.jpg", "in/b/x.png", "in/b/X.bmp", "in/b/x-2.jpg", "other/x.jpg"]:
        save(name)
    assert predict("in", "other/x.jpg", "in/a/x.jpg", "--out", "out", "--format", "yolo").code == 0
    assert (
        len(lines()) == len(files("out/labels")) == len({name.lower() for name in files("out/pictures")}) == 6
    )


def test_nothing_is_overwritten_or_predicted_twice(predict, save):
    save("in/x.jpg")
    original = files("in")
    assert predict("in", "--out", "in").code == 0
    first = files("in")
    assert original.items() < first.items()
    assert predict("in", "--out", "in", "--json").json()["out"] == "in-2"
    assert files("in") == first and len(lines("in-2")) == 1


def test_unreadable_files_are_reported_and_the_rest_processed(predict, save):
    save("in/b.jpg")
    for name in ("a.jpg", "a.mp4"):
        Path("in", name).write_text("not a picture")
    result = predict("in", "absent.png", "--out", "out", "--no-pictures")
    assert result.code == 1 and all(name in result.err for name in ("a.jpg", "a.mp4", "absent.png"))
    assert [line["source"] for line in lines()] == ["in/b.jpg"] and list(files("out")) == ["detections.jsonl"]


def test_no_source_at_all_leaves_no_folder(predict):
    Path("empty").mkdir()
    result = predict("empty", "--out", "out")
    assert result.code == 1 and "no images or videos" in result.err and not Path("out").exists()


def test_videos_give_a_line_for_each_frame_and_a_playable_video(predict, paint):
    for name in ("a.mp4", "b.mov"):
        write_clip(name, [paint((319, 201), [[10 * step, 120, 10 * step + 30, 160]]) for step in range(12)])
    assert predict("a.mp4", "b.mov", "--out", "out").code == 0
    seen = [(line["frame"], round(line["detections"][0]["xyxy"][0] / 10)) for line in lines()]
    assert seen == 2 * [(step, step) for step in range(12)]
    for name in "ab":
        video = cv2.VideoCapture(f"out/pictures/{name}.mp4")
        assert video.get(cv2.CAP_PROP_FPS) == pytest.approx(25)
        assert sum(video.read()[0] for _ in range(20)) == 12


def test_a_rotated_video_is_turned_as_players_turn_it(predict, paint, patch_finder):
    from uav_mmyolo import Detector

    write_clip("a.mp4", [paint((320, 200), [BOX])], rotation=90)
    assert predict("a.mp4", "--out", "out").code == 0
    shown = cv2.VideoCapture("a.mp4").read()[1]
    assert shown.shape[:2] == (320, 200)
    assert lines()[0]["detections"] == Detector(patch_finder)(shown).to_dict()["detections"]


def test_a_video_that_is_cut_short_keeps_its_first_frames_and_fails(predict):
    write_clip("a.mp4", list(np.random.default_rng(0).integers(0, 99, (60, 32, 32, 3), np.uint8)))
    whole = Path("a.mp4").read_bytes()
    Path("a.mp4").write_bytes(whole[: len(whole) // 2])
    result = predict("a.mp4", "--out", "out")
    assert result.code == 1 and "a.mp4" in result.err and 10 < len(lines()) < 40
