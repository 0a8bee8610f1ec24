import numpy as np
import pytest

from eightcount.demo.puppet import HEIGHT_M
from eightcount.rig.calibration.coverage import floor_coverage
from eightcount.rig.camera_files import read_rig
from eightcount_cli.main import main
from eightcount_edge import walk
from eightcount_edge.sketch import floor_map, stick_figures
from tests.edge import studio


def test_a_guided_walk_finds_the_cameras_and_writes_nothing_else(walk_films, tmp_path, monkeypatch, capsys):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert main(["edge", "calibrate", str(walk_films), "--height", str(HEIGHT_M)]) == 0
    assert "Walk " in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["cameras.json"]
    rig = read_rig(tmp_path / "here/cameras.json")
    assert rig.names == studio.RIG.names
    assert studio.turn_between_cameras_rad(rig) < 0.08
    assert rig.centres_m[:, 1] == pytest.approx(studio.RIG.centres_m[:, 1], abs=0.3)


def test_an_empty_floor_is_refused_after_a_wait(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(walk, "WAIT_S", 1)
    films = studio.film(tmp_path / "films", studio.hands_down() * np.nan)
    assert main(["edge", "calibrate", str(films), "--height", "1.7", "-o", str(tmp_path / "new.json")]) == 2
    assert "door, window: nobody was seen" in capsys.readouterr().err
    assert not (tmp_path / "new.json").exists()


def test_the_words_and_the_map_agree_with_a_walker_who_faces_the_cameras():
    left_x_m = studio.hands_down()[0, 11, 0]  # the left shoulder of someone facing them
    assert walk.direction((5 * left_x_m, 1.0)) == "to the front left"
    assert walk.direction((0.0, -1.0)) == "to the back"
    coverage = floor_coverage(studio.RIG, np.zeros((1, 2)), HEIGHT_M)
    rows = floor_map(coverage, (5 * left_x_m, 1.0)).splitlines()
    ((row, column),) = [(row, line.index("YOU")) for row, line in enumerate(rows) if "YOU" in line]
    assert row < len(rows) / 2
    assert column < len(rows[row]) / 2 - 3


def test_the_figure_is_a_mirror_image_and_leaves_out_what_is_unseen():
    def dots(joints_m, columns):
        return sum(
            (ord(mark) & 255).bit_count() for row in stick_figures(joints_m).splitlines() for mark in row[columns]
        )

    on_their_left = studio.hands_down(1.0)[:1]
    assert dots(on_their_left, slice(0, 19)) > dots([], slice(0, 19))
    assert dots(on_their_left, slice(19, 38)) == dots([], slice(19, 38))
    assert stick_figures(on_their_left * np.nan) == stick_figures([])
