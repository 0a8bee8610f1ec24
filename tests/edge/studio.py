"""A synthetic rig, and films of it that stand in for its cameras."""

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.demo.figure import LOOKS
from eightcount.demo.film import write_film
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import DURATION_S, FIRST_COUNT_S, FPS, routine_at
from eightcount.rig.camera_files import write_rig
from eightcount.rig.cameras import Rig

RIG = Rig(
    tuple(
        camera_facing_dancer(bearing_deg, name=name, distance_m=4.2, width_px=720, height_px=480)
        for name, bearing_deg in (("door", -30), ("window", 35))
    )
)
WALK_S = 9


def swaying(routine_s, x_m, duration_s):
    """One pose of the routine, held."""
    times_s = np.arange(duration_s * FPS) / FPS
    pose_m = routine_at(np.array([routine_s])).joints_m
    return pose_m + (x_m + 0.03 * np.sin(3 * times_s))[:, None, None] * (1, 0, 0)


def hand_up(x_m=0.0, duration_s=6):
    return swaying(DURATION_S, x_m, duration_s)


def hands_down(x_m=0.0, duration_s=6):
    return swaying(0.0, x_m, duration_s)


def walking(times_s):
    """The routine, danced round the floor."""
    joints_m = routine_at(FIRST_COUNT_S + 4 + 0.7 * times_s).joints_m
    turns = Rotation.from_euler("y", 0.4 * np.sin(1.3 * times_s)[:, None]).as_matrix()
    path_m = 0.7 * np.stack([np.sin(0.8 * times_s), 0 * times_s, np.sin(1.3 * times_s)], axis=-1)
    return joints_m @ turns.mT + path_m[:, None]


def film(folder, *dancers_m, rig=RIG):
    folder.mkdir(exist_ok=True)
    for camera in rig.cameras:
        write_film(folder / f"{camera.name}.mp4", render(camera, list(zip(dancers_m, LOOKS, strict=False))), FPS)
    write_rig(RIG, folder / "cameras.json")
    return folder


def turn_between_cameras_rad(rig):
    """How far the rotation from the first camera to the second is from the true one."""
    found, true = (each.cameras[1].rotation @ each.cameras[0].rotation.T for each in (rig, RIG))
    return Rotation.from_matrix(found @ true.T).magnitude()
