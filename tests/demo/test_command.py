import json
import shlex
from contextlib import redirect_stdout
from io import StringIO

import pytest

from eightcount.capture.sources import read_sources
from eightcount.coaching.coach import review_take
from eightcount.demo.routine import BPM, count_grid
from eightcount.demo.takes import STUDENTS
from eightcount.music.align import music_offsets
from eightcount.music.audio import read_audio
from eightcount.music.beats import find_counts
from eightcount_cli.main import main

# Criterion, body part and counts.
FAULTS = {
    "late": ("timing", "whole_body", (1, 32)),
    "small": ("scalability", "whole_body", (1, 32)),
    "wrong-arm": ("accuracy", "left_arm", (9, 12)),
    "wobbly": ("stability", "whole_body", (1, 32)),
}
each_student = pytest.mark.parametrize("student", STUDENTS, ids=lambda student: student.name)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder, and what the command printed."""
    folder = tmp_path_factory.mktemp("demo") / "my demo"
    with redirect_stdout(StringIO()) as printed:
        assert main(["demo", str(folder)]) == 0
    return folder, printed.getvalue()


def check_names_the_fault(review, student):
    criterion, body_part, (first, last) = FAULTS[student.name]
    assert min(review["scores"], key=review["scores"].get) == criterion
    assert {finding["criterion"] for finding in review["findings"]} == {criterion}
    assert review["findings"][0]["body_part"] == body_part
    assert all(first - 1 <= count <= last + 1 for count in review["findings"][0]["counts"])
    assert review["lateness_ms"] == pytest.approx(150 * (student.name == "late"), abs=20)


@each_student
def test_the_review_of_exact_joints_names_the_fault(demo, capsys, student):
    folder, _ = demo
    sources = [str(folder / f"{name}.npz") for name in ("teacher", student.name)]
    main(["score", *sources, "--offset", str(student.offset_s), "--counts", str(folder / "counts.txt"), "--json", "-"])
    check_names_the_fault(json.loads(capsys.readouterr().out), student)


def test_the_reviews_of_the_videos_name_the_faults(demo):
    teacher, *students = read_sources([demo[0] / f"{name}.mp4" for name in ("teacher", *FAULTS)])
    for source, student in zip(students, STUDENTS, strict=True):
        check_names_the_fault(review_take(teacher, source).to_json(), student)


@each_student
def test_the_music_aligns_in_only_one_way(demo, student):
    (offset,) = music_offsets(*(read_audio(demo[0] / f"{name}.mp4") for name in ("teacher", student.name)))
    assert offset.offset_s == pytest.approx(student.offset_s, abs=0.005)


def test_the_music_has_the_routines_tempo_and_bars(demo):
    grid = find_counts(read_audio(demo[0] / "teacher.mp4"))
    assert grid.bpm == pytest.approx(BPM, abs=0.5)
    assert (grid.count_at(count_grid().time_s(1)) + 1) % 4 == pytest.approx(2, abs=0.06)


def test_it_says_it_is_synthetic_and_suggests_files_that_exist(demo):
    folder, printed = demo
    assert printed.startswith("Synthetic")
    program, command, *sources, _, _ = shlex.split(printed.splitlines()[-1])
    assert (program, command) == ("eightcount", "score")
    assert len(set(sources) & {str(path) for path in folder.glob("*.mp4")}) == 2


def test_a_studios_own_video_is_never_replaced(tmp_path, capsys):
    (tmp_path / "teacher.mp4").write_text("the real thing")
    assert main(["demo", str(tmp_path)]) == 2
    assert "teacher.mp4" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the real thing"]
