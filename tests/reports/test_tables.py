import csv

from uav_mmyolo.reports.tables import format_scores, markdown_table, text_table, write_table


def test_every_line_of_scores_names_its_protocol_and_the_headline_leads():
    lines = format_scores({"yolo": {"P": 0.4066}, "coco": {"AP": 0.05, "APl": None}}, "coco").splitlines()
    assert [line.split() for line in lines[1:]] == [["coco", "AP", "5.0", "APl", "-"], ["yolo", "P", "40.7"]]


def test_columns_align_also_with_wide_characters():
    assert text_table(["class", "n"], [["行人", 1200], ["car", None]]).splitlines() == [
        "class      n",
        "行人   1,200",
        "car        -",
    ]


def test_markup_stays_text():
    assert markdown_table(["name", "AP"], [["a|<b>\n_c_d", 1.25]], decimals=2).splitlines() == [
        "| name           |   AP |",
        "| -------------- | ---: |",
        r"| a\|\<b\> \_c_d | 1.25 |",
    ]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_table(tmp_path / "v1.5", ["name", "gain", "sd"], [["=1+1", -0.5, None], ['é,"x"', 1200, 0.1]])
    with (tmp_path / "v1.5.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [["'=1+1", "-0.5", ""], ['é,"x"', "1200", "0.1"]]
    assert "1,200" in (tmp_path / "v1.5.md").read_text(encoding="utf-8")
