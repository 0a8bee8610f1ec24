import json
import subprocess
import sys

import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files import write_npz
from eightcount.music.labels import write_labels
from tests.vision.films import quarters, write_video

CRITERIA = ["dynamics", "sharpness", "scalability", "timing", "accuracy", "stability"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_late_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_npz(tmp_path / "teacher.npz", teacher_motion())
    write_npz(tmp_path / "late.npz", faults.late(teacher_motion(), 0.15))
    write_labels(count_grid(), tmp_path / "counts.txt")


def test_the_json_has_the_documented_keys(score):
    review = score("teacher.npz", "late.npz", "--offset", 0, "--counts", "counts.txt")
    assert list(review["scores"]) == CRITERIA
    assert (review["offset_s"], review["mirrored"], review["not_scored"]) == (0, False, [])
    assert review["lateness_ms"] == pytest.approx(150, abs=5)
    assert review["segments"][0].keys() >= {"counts", "start_s", "end_s", "scores", "lateness_ms"}
    assert review["segments"][0]["start_s"] == pytest.approx(count_grid().time_s(1), abs=0.001)
    finding = review["findings"][0]
    assert finding.keys() >= {"counts", "start_s", "end_s", "amount", "text"}
    assert (finding["criterion"], finding["body_part"], finding["unit"]) == ("timing", "whole_body", "ms")
    assert review["advice"]["criterion"] == "timing"


def test_a_stated_tempo_counts_from_the_teachers_first_frame(score):
    segment = score("teacher.npz", "late.npz", "--bpm", 100)["segments"][1]
    assert (segment["counts"], segment["start_s"], segment["end_s"]) == ([5, 8], 2.4, 4.8)


def test_the_summary_opens_with_a_strength_and_the_files_are_written(eightcount, tmp_path):
    status, output, _ = eightcount("score", "teacher.npz", "late.npz", "--offset=0", "--json=r.json", "--report=r.html")
    assert status == 0
    assert output.startswith("What went well")
    assert "ms late" in output
    assert f"{json.loads((tmp_path / 'r.json').read_text())['overall']:.1f}" in output
    assert "ms late" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_an_empty_room_exits_0_with_null_scores_and_so_does_its_motion_file(eightcount, score, tmp_path):
    write_video(tmp_path / "room.mp4", [quarters(320, 240)] * 60)
    assert eightcount("pose", "room.mp4", "-o", "room.npz")[0] == 0
    assert np.load("room.npz")["keypoints2d"].shape == (60, 33, 3)
    for student in ("room.mp4", "room.npz"):
        review = score("teacher.npz", student, "--report", "r.html")
        assert (review["overall"], review["scores"]) == (None, dict.fromkeys(CRITERIA))
        assert "nobody" in review["not_scored"][0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["missing.mp4"], "missing.mp4"),
        (["empty.mov"], "empty.mov"),
        (["notes.mp4"], "notes.mp4"),
        (["notes.npz"], "notes.npz"),
        (["."], "cameras.json"),
        (["late.npz", "--bpm", "0"], "--bpm"),
        (["late.npz", "--offset", "nan"], "--offset"),
        (["late.npz", "--counts", "notes.mp4"], "notes.mp4"),
        (["late.npz", "--json", "nowhere/r.json"], "nowhere"),
        (["late.npz", "--report", "late.npz"], "would replace"),
        (["late.npz", "--report", "notes.mp4"], "another kind of file"),
    ],
)
def test_bad_input_exits_2_with_one_line(eightcount, tmp_path, arguments, named):
    (tmp_path / "empty.mov").touch()
    for name in ("notes.mp4", "notes.npz"):
        (tmp_path / name).write_text("Bring water.\n")
    status, output, error = eightcount("score", "teacher.npz", *arguments)
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert named in error


@pytest.mark.parametrize(
    ("arguments", "unused"), [(["--help"], "numpy"), (["score", "teacher.npz", "late.npz"], "ai_edge_litert")]
)
def test_a_command_loads_only_what_it_needs(arguments, unused):
    command = [sys.executable, "-X", "importtime", "-m", "eightcount_cli", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "eightcount_cli.main" in imports
    assert unused not in imports
