import json

import pytest

from rollcall.errors import Invalid
from rollcall.training.evaluation.detection import read_boxes
from rollcall.training.evaluation.groups import read_groups
from rollcall.training.evaluation.pairs import read_pairs


@pytest.fixture
def names(album):
    return [person.name for person in sorted(album.iterdir())]


def test_a_folder_gets_every_measure(rollcall, album, names, tmp_path):
    groups, report = tmp_path / "groups.csv", tmp_path / "report.html"
    rows = [f"{name};{'<b>odd' if at % 2 else 'even'}" for at, name in enumerate(names)]
    groups.write_text("\r\n".join(["person;group", *rows]), "utf-8-sig")
    options = ["--groups", groups, "--report", report, "--json"]
    found = json.loads(rollcall(tmp_path / "data", "evaluate", album, *options).stdout)

    assert found["people"] == 60
    assert 0.85 < found["rank1"]["value"] <= found["rank1"]["high"]
    assert found["true_accepts_at_one_false_in"]["100"]["value"] > 0.85
    (whole,) = found["open_set"]
    assert whole["named_right"]["value"] > 0.6 and whole["strangers_named"]["value"] < 0.15
    widths = found["by_width_px"]
    assert widths["16"]["true_accepts"]["value"] < widths["64"]["true_accepts"]["value"] - 0.2
    for matcher in ("faiss", "svm"):
        assert found["ablation"]["as_served"][matcher]["value"] > 0.85
        assert found["ablation"]["without_input_normalization"][matcher]["value"] < 0.4
    assert {name: at["people"] for name, at in found["by_group"].items()} == {
        "<b>odd": 30,
        "even": 30,
    }
    html = report.read_text()
    assert "&lt;b&gt;odd" in html and "<b>" not in html and html.count("<img") == 3


def test_pairs_and_boxes_are_scored_alone(rollcall, album, names, tmp_path):
    same = [f"{name}\t1\t2" for name in names[:40]]
    other = [f"{name}\t1\t{names[at + 1]}\t2" for at, name in enumerate(names[:40])]
    (pairs := tmp_path / "pairs.txt").write_text(
        "\r\n".join(["40", *same, *other, ""]), "utf-8-sig"
    )
    # LFW centers its subject, so one box fits most; the corner holds no face.
    photos = [f"{name}/{name}_0001.jpg\n2\n78 64 93 123\n0 0 33 33\n" for name in names[:20]]
    (boxes := tmp_path / "boxes.txt").write_text("".join(photos))
    options = ["--pairs", pairs, "--boxes", boxes, "--json"]
    child = rollcall(tmp_path / "data", "evaluate", album, *options)
    found = json.loads(child.stdout)
    assert found["pairs"] == 80 and found["pairs_accuracy"] > 0.92 and "rank1" not in found
    assert found["detector"]["recall"]["value"] == pytest.approx(0.5, abs=0.05)
    assert found["detector"]["mean_iou"]["value"] > 0.7


def test_a_header_gives_the_folds(album, names, tmp_path):
    fold = f"{names[0]} 1 2\n{names[0]} 1 {names[1]} 2\n"
    (path := tmp_path / "pairs.txt").write_text(f"2 1\n{fold}\n{fold}", "utf-16")
    found = [(pair.same, pair.fold) for pair in read_pairs(path, album)]
    assert found == [(True, 0), (False, 0), (True, 1), (False, 1)]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_pairs, "{0} 1 2\n{0} 1 9", r"line 2: .* has no .*_0009"),
        (read_pairs, "{0} 1 2\n{0} one two", "line 2: expected"),
        (read_pairs, "{0} 1 2", "both matched and mismatched"),
        (read_pairs, "", "both matched and mismatched"),
        (read_boxes, "{0}/{0}_0001.jpg\n2\n1 2 3 4", "after line 1: expected a count"),
        (read_boxes, "gone.jpg\n0", "line 1: .* is not a file"),
        (read_groups, "nobody,a", "a column of folder names"),
        (read_groups, "{0},a\n{0},b", "row 2: .* second group"),
        (read_groups, "{0},a,b", "head that one `group`"),
    ],
)
def test_a_bad_file_gets_its_cause(album, names, tmp_path, read, text, message):
    (path := tmp_path / "file").write_text(text.format(*names))
    with pytest.raises(Invalid, match=message):
        read(path, album)


def test_groups_are_found_under_a_title_and_among_other_columns(album, names, tmp_path):
    text = "Year 10\n\nNo\tGroup\tFolder\n1\tGirls\t{}\n2\tgirls \t{}\n3\t\t{}".format(*names)
    (path := tmp_path / "groups.txt").write_text(text)
    assert read_groups(path, album) == {names[0]: "Girls", names[1]: "Girls"}


@pytest.mark.parametrize(
    ("text", "groups"),
    [
        ("No,Folder,Group\n1,3,F\n2,2,F\n3,1,M", {"3": "F", "2": "F", "1": "M"}),
        ("No,Folder,Group\n1,3,F\n2,9,F\n3,1,M", {"3": "F", "1": "M"}),
        ("1,3\n1,2\n2,1", {"3": "1", "2": "1", "1": "2"}),
        ("No,Photos,Group\n1,3,F\n2,2,F\n3,1,M", None),
    ],
)
def test_other_numbers_are_not_taken_for_numbered_folders(tmp_path, text, groups):
    for name in "123":
        (tmp_path / name).mkdir()
    (path := tmp_path / "groups.csv").write_text(text)
    if groups:
        assert read_groups(path, tmp_path) == groups
    else:
        with pytest.raises(Invalid, match="Head that one `folder`"):
            read_groups(path, tmp_path)
