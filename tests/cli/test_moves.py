import json

import cv2
import pytest

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files import write_npz
from eightcount.music.labels import labels_text

GRID = count_grid()
MARKS = [("Punch [b]", 1, 5), ("Robot", 9, 13)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_npz(tmp_path / "teacher.npz", teacher_motion())
    write_npz(tmp_path / "pupil.npz", faults.wrong_arm(teacher_motion(), faults.LEFT_ARM, *map(GRID.time_s, (9, 13))))
    (tmp_path / "counts.txt").write_text(labels_text(GRID))
    rows = [
        f"{who}.npz,{name},{GRID.time_s(first)},{GRID.time_s(end)},{who}"
        for who in ("teacher", "pupil")
        for name, first, end in MARKS
    ]
    (tmp_path / "marks.csv").write_text("\n".join(["file,move,start_s,end_s,dancer", *rows]))
    return tmp_path


@pytest.fixture
def moves(eightcount):
    """Runs a step twice, for its summary and its JSON."""

    def run(*arguments):
        status, summary, _ = eightcount("moves", *arguments)
        assert status == 0
        return summary, json.loads(eightcount("moves", *arguments, "--json", "-")[1])

    return run


def test_learn_then_find_then_review(folder, moves):
    summary, learnt = moves("learn", "marks.csv", "-o", "moves.npz")
    assert learnt["moves"] == [{"name": "Punch [b]", "examples": 2}, {"name": "Robot", "examples": 2}]
    assert "Punch [b]" in summary

    summary, found = moves("find", "moves.npz", "pupil.npz", "--counts", "counts.txt")
    spans = found["dancers"][0]["spans"]
    assert [span["name"] for span in spans] == ["unknown", "Punch [b]", "unknown", "Robot", "unknown"]
    assert spans[3]["counts"] == [9, 12]
    assert "9 to 12" in summary

    summary, review = moves("review", "moves.npz", "teacher.npz", "pupil.npz", "--counts", "counts.txt")
    punch, robot = review["moves"]
    assert robot["scores"]["accuracy"] < punch["scores"]["accuracy"] - 1
    assert (punch["findings"], robot["findings"][0]["body_part"]) == ([], "left_arm")
    assert "left arm" in summary


def test_poses(folder, moves):
    summary, result = moves("poses", "teacher.npz", "--counts", "counts.txt", "--thumbnails", "3")
    assert result["measured_by"] == "joint_speed"
    assert result["key_poses"][0]["count"] == pytest.approx(1, abs=0.25)
    assert sum(pose["thumbnail"] for pose in result["key_poses"]) == 3
    assert f"{len(result['key_poses'])} key poses" in summary


def test_evaluating_never_learns_from_the_dancer_who_is_tested(folder, moves):
    with (folder / "marks.csv").open("a") as sheet:
        sheet.write(f"\npupil.npz,Box step,{GRID.time_s(25)},{GRID.time_s(29)},pupil")
    summary, result = moves("evaluate", "marks.csv")
    assert [result[key] for key in ("taught", "right", "untaught", "untaught_unknown")] == [4, 4, 1, 1]
    assert "4 of 4" in summary


def test_a_sheet_as_a_european_spreadsheet_saves_it(folder, eightcount):
    text = "Moves\r\nFile;Move;Start (s);End (s)\r\nteacher.npz;Glissé;2,7;4,9\r\npupil.npz; GLISSÉ ;0:02,7;0:04,9\r\n"
    (folder / "marks.csv").write_bytes(text.encode("utf-8-sig"))
    learnt = json.loads(eightcount("moves", "learn", "marks.csv", "-o", "moves.npz", "--json", "-")[1])
    assert learnt["moves"] == [{"name": "Glissé", "examples": 2}]
    spans = json.loads(eightcount("moves", "find", "moves.npz", "teacher.npz", "--json", "-")[1])["dancers"][0]["spans"]
    assert (spans[1]["start_s"], spans[1]["end_s"]) == pytest.approx((2.7, 4.9), abs=0.1)


@pytest.mark.parametrize(
    ("sheet", "command", "words"),
    [
        ("file,move\ngone.mp4,a", "learn s.csv -o m.npz", "line 2"),
        ("file,name\nteacher.npz,a", "learn s.csv -o m.npz", "no column `move`"),
        ("file,move", "learn s.csv -o m.npz", "s.csv"),
        ("file,move,start_s,end_s\nteacher.npz,a,3,soon", "learn s.csv -o m.npz", "Write it in seconds"),
        ("file,move,start_s,end_s\nteacher.npz,a,30,33", "learn s.csv -o m.npz", "line 2: it lies outside"),
        ("file,move,start_s,stop_s\nteacher.npz,a,3,5", "learn s.csv -o m.npz", "end_s"),
        ("", "learn marks.csv -o teacher.npz", "something other than moves"),
        ("file,move,dancer\nteacher.npz,a,x\npupil.npz,a,X", "evaluate s.csv", "all by one dancer"),
        ("file,move,dancer\nteacher.npz,a,x\nteacher.npz,a,y", "evaluate s.csv", "another dancer"),
        ("", "find teacher.npz pupil.npz", "not a moves file"),
        ("", "poses teacher.npz --pictures p.png", "not a video"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(folder, eightcount, sheet, command, words):
    (folder / "s.csv").write_text(sheet)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, output, error = eightcount("moves", *command.split())
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert words in error
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_real_videos_thumbnails(data, tmp_path, eightcount):
    video, picture = data / "video/open-licence/jazz_pas_de_bourree.mp4", tmp_path / "poses.png"
    _, output, _ = eightcount("moves", "poses", video, "--pictures", picture, "--thumbnails", "2", "--json", "-")
    assert json.loads(output)["measured_by"] == "optical_flow"
    assert cv2.imread(str(picture)).std() > 10
