"""A synthetic rig, and films of it that stand in for its cameras."""

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.demo.figure import LOOKS
from eightcount.demo.puppet import pose_puppet
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import DURATION_S, FIRST_COUNT_S, FPS, routine_at
from eightcount.film import write_film
from eightcount.rig.camera_files import write_rig
from eightcount.rig.cameras import Rig
from eightcount.vectors import unit
from eightcount_edge.hosted.shapes import Shape

RIG = Rig(
    tuple(
        camera_facing_dancer(bearing_deg, name=name, distance_m=4.2, width_px=720, height_px=480)
        for name, bearing_deg in (("door", -30), ("window", 35))
    )
)
WALK_S = 9
# Between them, the films' two signs have every shape.
CLASS_SIGN, SOLO_SIGN = (Shape.HEAD, Shape.KNEES, Shape.WIDE), (Shape.UP, Shape.WIDE, Shape.KNEES)
_HANGING = (2, -9, 0, 1, -9, 3)
_RAISED = (3, 9, 1, 2, 9, 1)
_ARMS = {
    None: (_HANGING, _HANGING),
    Shape.HAND: (_HANGING, _RAISED),
    Shape.UP: (_RAISED, _RAISED),
    Shape.WIDE: [(9, 0, 1, 9, 0, 2)] * 2,
    Shape.HEAD: [(6, 6, 3, -9, 4, -2)] * 2,
    Shape.KNEES: [(1, -8, 5, 0, -7, 7)] * 2,
}


def _sway_m(times_s):
    """A picture that does not change at all is taken for a frozen camera."""
    return 0.03 * np.sin(3 * times_s)[:, None, None] * (1, 0, 0)


def _controls(shape):
    left, right = (unit(np.reshape(arm, (2, 3)).astype(float)).ravel() for arm in _ARMS[shape])
    bent = shape is Shape.KNEES
    trunk = {"drop": [0.17 * bent], "chest": (0, 48 * bent, 0), "head": (0, -35 * bent, 0), "weight": [0], "turn": [0]}
    return {"l_arm": left, "r_arm": right, "l_foot": (0.16, 0, 0), "r_foot": (0.16, 0, 0), **trunk}


def posing(steps, times_s, change_s=0.4):
    """Each of the (shape, seconds) in turn, with None for standing. The last is held from then on."""
    ends_s = np.cumsum([seconds for _, seconds in steps])
    keys_s = np.stack([np.r_[0, ends_s[:-1] + change_s], ends_s], axis=1).ravel()
    keys = [_controls(shape) for shape, _ in steps for _ in range(2)]
    columns = {name: np.transpose([key[name] for key in keys]) for name in keys[0]}
    joints_m = pose_puppet(
        {name: np.stack([np.interp(times_s, keys_s, each) for each in values], 1) for name, values in columns.items()}
    )
    return joints_m + _sway_m(times_s)


def joining(sign, hand_s=2.6, shape_s=1.4):
    return [(Shape.HAND, hand_s), *((shape, shape_s) for shape in sign)]


def swaying(routine_s, x_m, duration_s):
    """One pose of the routine, held."""
    times_s = np.arange(duration_s * FPS) / FPS
    pose_m = routine_at(np.array([routine_s])).joints_m
    return pose_m + _sway_m(times_s) + (x_m, 0, 0)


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
