import numpy as np
import pytest

from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import FPS, count_grid, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.film import write_film
from eightcount.moves.examples import Dance
from eightcount.moves.filming import describe_video


@pytest.fixture(scope="package")
def film(tmp_path_factory):
    """Films a motion that starts at time 0, and describes it from its true keypoints."""

    def filmed(motion, *, sound=True, change=lambda picture: picture):
        path, camera = tmp_path_factory.mktemp("film") / "dance.mp4", camera_facing_dancer(width_px=256, height_px=256)
        write_film(path, map(change, render(camera, [(motion.joints_m, LOOKS[0])])), FPS)
        keypoints2d = np.dstack([camera.project(motion.joints_m), motion.confidence])
        music = recorded_music(0, motion.duration_s) if sound else None
        return Dance(motion, describe_video(path, motion.times_s, [keypoints2d], music)[0])

    return filmed


@pytest.fixture(scope="package")
def filmed_teacher(film):
    """Until count 16 has been danced."""
    return film(teacher_motion().between(0, count_grid().time_s(17)))
