from uav_mmyolo.inference.sources import find_sources


def test_raw_photos_are_reported_unless_they_have_a_jpeg(tmp_path):
    for name in ("a.JPG", "a.DNG", "b.DNG", "a.SRT"):
        (tmp_path / name).touch()
    sources, problems = find_sources([tmp_path])
    assert [source.path.name for source in sources] == ["a.JPG"]
    assert [str(problem) for problem in problems] == [
        f"{tmp_path / 'b.DNG'}: this format is not read. Convert it to JPEG."
    ]
