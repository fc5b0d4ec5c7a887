from uav_mmyolo.datasets.listing import list_files, walk_folders


def test_litter_and_folders_are_not_images(tmp_path):
    for name in ("b.JPG", "a.png", "._a.png", "Thumbs.db", "jpg"):
        (tmp_path / name).touch()
    (tmp_path / "c.jpg").mkdir()
    assert [path.name for path in list_files(tmp_path)] == ["a.png", "b.JPG"]


def test_a_loop_of_links_is_walked_once(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "__MACOSX").mkdir()
    (tmp_path / "a" / "back").symlink_to(tmp_path)
    assert list(walk_folders(tmp_path)) == [tmp_path, tmp_path / "a"]
