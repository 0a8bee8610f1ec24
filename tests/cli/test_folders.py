"""Folders of synthetic video from known cameras."""

import numpy as np
import pytest

from eightcount.demo.figure import LOOKS
from eightcount.demo.routine import FIRST_COUNT_S, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.film import write_film
from eightcount.motion.files import read_motion, write_npz
from tests.capture.studio import FPS, film_folder, pictures
from tests.rig.stage import dancer, make_rig


def test_a_rigs_music_is_moved_onto_true_time_with_its_camera(score, tmp_path):
    rig, people = make_rig(lags_s=[0.2, 0.0]), [(dancer(start_s=4 - FIRST_COUNT_S), LOOKS[0])]
    folder = film_folder(tmp_path / "take", rig, people, 5)
    write_film(
        folder / "cam0.mp4",
        pictures(rig.cameras[0], people, np.arange(5 * FPS) / FPS),
        FPS,
        recorded_music(3.8, 5, seed=1),
    )
    write_npz(tmp_path / "teacher.npz", teacher_motion())
    write_film(tmp_path / "music.mp4", [np.zeros((16, 16, 3), np.uint8)] * 2, FPS, recorded_music(0, 20, seed=2))
    review = score(tmp_path / "teacher.npz", folder, "--music", tmp_path / "music.mp4")
    assert review["aligned_by"] == "music"
    assert review["offset_s"] == pytest.approx(-4, abs=0.01)
    assert review["lateness_ms"] == pytest.approx(0, abs=20)
    assert review["overall"] > 9


def test_other_dancers_are_saved_only_when_asked_for(eightcount, tmp_path):
    people = [(dancer(start_s=3 + 4 * n, at_m=(x_m, 0)), LOOKS[n]) for n, x_m in enumerate((-0.8, 0.8))]
    folder = film_folder(tmp_path / "take", make_rig(-25, 25), people, 1.5)
    assert "2 dancers" in eightcount("pose", folder, "-o", tmp_path / "duo.npz")[2]
    assert not (tmp_path / "duo-2.npz").exists()
    assert eightcount("pose", folder, "-o", tmp_path / "duo.npz", "--all")[0] == 0
    places_m = [np.nanmean(read_motion(tmp_path / name).joints_m[..., 0]) for name in ("duo.npz", "duo-2.npz")]
    assert sorted(places_m) == pytest.approx([-0.8, 0.8], abs=0.3)
