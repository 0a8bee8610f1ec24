from itertools import repeat

import numpy as np
import pytest

from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import routine_at
from eightcount.demo.tune import recorded_music
from eightcount.film import write_film

FILM_FPS, FILM_S = 15, 6


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    """Synthetic. The teacher's starts 2 s into the music, and the student's, who is 0.1 s late, 1.5 s."""
    folder = tmp_path_factory.mktemp("films")
    for number, (name, start_s, late_s) in enumerate([("teacher", 2, 0), ("student", 1.5, 0.1)]):
        motion = routine_at(start_s - late_s + np.arange(FILM_S * FILM_FPS) / FILM_FPS)
        pictures = render(camera_facing_dancer(), [(motion.joints_m, LOOKS[number])])
        write_film(folder / f"{name}.mp4", pictures, FILM_FPS, recorded_music(start_s, FILM_S, seed=number))
    write_film(folder / "empty room.mp4", repeat(np.full((96, 128, 3), 120, np.uint8), 10), 5)
    return folder
