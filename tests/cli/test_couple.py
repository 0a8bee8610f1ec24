import json
import wave

import numpy as np
import pytest

from eightcount.demo.salsa import FIRST_COUNT_S, Style, salsa_couple
from eightcount.motion.files import write_npz
from eightcount.motion.skeleton import JOINT_NAMES
from eightcount.music.labels import write_labels
from eightcount.together.couples.sheet import read_labels_sheet
from tests.motion.figures import FPS, write_c3d

LATE = Style(late_s=(0.08,) * 4)


def save(folder, name, *styles, **options):
    *motions, grid = salsa_couple(*styles, **options)
    paths = [folder / f"{name}-{role}.npz" for role in "lf"]
    for path, motion in zip(paths, motions, strict=True):
        write_npz(path, motion)
    return *paths, grid


@pytest.fixture
def couple(eightcount):
    def run(*arguments):
        status, output, errors = eightcount("couple", *arguments, "--json", "-")
        assert status == 0, errors
        return json.loads(output)

    return run


def test_two_files_give_a_summary_and_each_window_s_features(eightcount, couple, tmp_path):
    leader, follower, _ = save(tmp_path, "a", Style(), LATE)
    status, output, _ = eightcount("couple", leader, follower, "--bpm", 160, "--json", tmp_path / "a.json")
    assert status == 0
    assert "The follower steps late on 1, 3, 5 and 7, by about 80 ms." in output
    result = json.loads((tmp_path / "a.json").read_text())
    assert [len(window["features"]) for window in result["windows"]] == [27] * 4
    assert "level" not in result
    assert couple(leader, follower, "--offset", 0.08)["follower_lag_ms"] == 0


def test_labels_or_music_show_a_couple_who_are_late_together(couple, tmp_path):
    leader, follower, grid = save(tmp_path, "a", LATE, LATE, eights=6)
    write_labels(grid, tmp_path / "counts.txt")
    since_beat_s = (np.arange(0, 20, 1 / 22050) - FIRST_COUNT_S) % (60 / 160)
    clicks = np.random.default_rng(0).normal(0, 6000, len(since_beat_s)) * np.exp(-since_beat_s / 0.03)
    with wave.open(str(tmp_path / "music.wav"), "wb") as music:
        music.setparams((1, 2, 22050, 0, "NONE", ""))
        music.writeframes(clicks.astype("<i2").tobytes())
    for option, name, source in (("--counts", "counts.txt", "given"), ("--music", "music.wav", "music")):
        result = couple(leader, follower, option, tmp_path / name)
        assert result["counts_from"] == source
        assert [step["lateness_ms"] for step in result["steps"]["leader"]] == pytest.approx([80] * 4, abs=20)


def test_one_c3d_holds_both_and_their_names_say_who_leads(couple, tmp_path):
    leader, follower, _ = salsa_couple(Style(), LATE, fps=FPS)
    people = (("Follow", follower), ("Lead", leader))
    markers = {f"{who}:{name}": each.joints_m[:, at] for who, each in people for at, name in enumerate(JOINT_NAMES)}
    path = write_c3d(tmp_path / "both.c3d", markers)
    result = couple(path, "--bpm", 160)
    assert result["follower_lag_ms"] == 80
    assert result["notes"][0].startswith("Dancer 2 ('Lead') was taken to lead")
    assert couple(path, path, "--bpm", 160) == result
    assert couple(path, "--bpm", 160, "--leader", 1)["follower_lag_ms"] == -80


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a-l.npz"], "it holds one dancer"),
        (["a-l.npz", "gone.npz"], "gone.npz"),
        (["a-l.npz", "a-f.npz", "--bpm", "nan"], "between 40 and 300"),
        (["a-l.npz", "a-f.npz", "--leader", "2"], "within one source"),
        (["a-l.npz", "a-f.npz", "--json", "a-f.npz"], "would replace"),
        (["a-l.npz", "a-f.npz", "--levels", "a-f.npz"], "not a file of trained levels"),
    ],
)
def test_bad_input_gets_one_line(eightcount, tmp_path, monkeypatch, arguments, cause):
    save(tmp_path, "a", eights=1)
    monkeypatch.chdir(tmp_path)
    status, output, errors = eightcount("couple", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_a_studio_trains_levels_from_a_sheet_and_uses_them(eightcount, couple, tmp_path):
    styles = {"Beginner": Style(uneven_s=0.07, step_m=0.36), "expert ": Style(uneven_s=0.01, step_m=0.24)}
    lines = ["Spring levels", "", "File;Follower file;Couple;Level;BPM;Sequence"]
    for number, (level, style) in enumerate([*styles.items()] * 5):
        leader, follower, _ = save(tmp_path, str(number), style, style, seed=number)
        lines.append(f"{leader.name};{follower.name};a{number} & b{number};{level};160,0;")
    lines += ["0-l.npz;0-f.npz;B0 and A0;beginner;;Impro", "not-filmed.npz;;c & d;;;"]
    sheet, levels = tmp_path / "labels.csv", tmp_path / "levels.json"
    sheet.write_text("\r\n".join(lines), encoding="utf-8-sig")

    status, output, _ = eightcount("couple-levels", sheet, "-o", levels)
    assert status == 0
    assert "Basics. In use" in output
    assert "Improvisation. Two levels need 4 couples each" in output
    assert "a0" not in levels.read_text()
    for style, level in zip(styles.values(), ("beginner", "advanced"), strict=True):
        new = save(tmp_path, "new", style, style, seed=99)[:2]
        assert couple(*new, "--levels", levels)["level"]["level"] == level
    assert couple(*new, "--levels", levels, "--sequence", "improvisation")["level"]["level"] is None

    trained = levels.read_text()
    sheet.write_text("\n".join(lines[:6]))
    assert "was not written" in eightcount("couple-levels", sheet, "-o", levels)[2]
    assert levels.read_text() == trained
    for old, changed, cause in (
        ('"format_version": 1', '"format_version": 2', "a newer Eightcount"),
        ('"features_version": 1', '"features_version": 0', "have since changed"),
        ('"classes": [0', '"classes": [7', "damaged"),
    ):
        levels.write_text(trained.replace(old, changed))
        assert cause in eightcount("couple", *new, "--levels", levels)[2]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.npz,x & y,good", "not one of beginner, intermediate, advanced"),
        ("a.npz,x & y,1\na.npz,x & z,1", "another couple"),
        ("a.npz,x & y,1\na.npz,y & x,3", "another level"),
        ("b.npz,x & y,1", "does not exist"),
        ("a.npz,,1", "`couple` is empty"),
        ("a.npz,x & y,", "no row has a level"),
    ],
)
def test_a_wrong_sheet_is_refused_before_any_work(eightcount, tmp_path, rows, cause):
    (tmp_path / "a.npz").touch()
    (tmp_path / "labels.csv").write_text(f"file,couple,level\n{rows}")
    status, _, errors = eightcount("couple-levels", tmp_path / "labels.csv", "-o", tmp_path / "levels.json")
    assert status == 2
    assert cause in errors


def test_one_recording_may_be_basics_and_then_improvisation(tmp_path):
    (tmp_path / "a.c3d").touch()
    rows = ["file,couple,level,sequence,start_s,end_s", *["a.c3d,x+y,2,basic,,40"] * 2, "a.c3d,x+y,2,freestyle,40,"]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    parts = [(row.sequence, row.span_s) for row in read_labels_sheet(tmp_path / "labels.csv")]
    assert parts == [("basics", (0, 40)), ("improvisation", (40, np.inf))]
