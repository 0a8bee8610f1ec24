"""Who, of the people in a recording, are its dancers. Nobody can raise a hand to a file."""

from collections.abc import Sequence

import numpy as np

from eightcount.motion.motion import Motion
from eightcount.rig.cameras import Rig
from eightcount.rig.roster import MAX_DANCERS
from eightcount.vectors import length
from eightcount.vision.frame import inside
from eightcount.vision.pose import BODY_JOINTS

# Shares of the main dancer's. The cameras are aimed at the dancers, so a bystander is far off or in few of them.
_MIN_PROMINENCE = (0.75, 0.45)  # for someone keeping still, and someone dancing
_MIN_STAY = 0.3
_STEP_S = 0.2
_DANCING_M_S = 0.3
_STILL_MERIT = 0.1


def choose_dancers(people: Sequence[Motion], rig: Rig) -> list[Motion]:
    """Up to four of these motions, which share their times. Whoever dances longest and best in view comes first."""
    seen = [motion for motion in people if _stay(motion)]
    prominence = {motion: _prominence(motion, rig) for motion in seen}
    liveliness = {motion: _liveliness(motion) for motion in seen}
    ranked = sorted(seen, key=lambda motion: -prominence[motion] * _stay(motion) * (_STILL_MERIT + liveliness[motion]))

    def takes_part(motion: Motion) -> bool:
        least = np.interp(liveliness[motion], (0, 1), _MIN_PROMINENCE) * prominence[ranked[0]]
        return bool(prominence[motion] >= least) and _stay(motion) >= _MIN_STAY * _stay(ranked[0])

    return list(filter(takes_part, ranked))[:MAX_DANCERS]


def _stay(motion: Motion) -> int:
    return int(motion.seen[:, BODY_JOINTS].any(axis=1).sum())


def _prominence(motion: Motion, rig: Rig) -> float:
    """Nearness to each camera that has them in view, summed."""
    joints_m = motion.joints_m[:, BODY_JOINTS][motion.seen[:, BODY_JOINTS]]
    return sum(
        float(np.mean(inside(camera.project(joints_m), size_px) / np.maximum(length(joints_m - camera.centre_m), 2)))
        for camera in rig.cameras
        for size_px in [(camera.lens.width_px, camera.lens.height_px)]
    )


def _liveliness(motion: Motion) -> float:
    """From 0, keeping still, to 1, dancing."""
    frames = max(round(_STEP_S * motion.fps), 1)
    joints_m = motion.joints_m[:, BODY_JOINTS]
    speeds_m_s = length(joints_m[frames:] - joints_m[:-frames]) * motion.fps / frames
    speeds_m_s = speeds_m_s[np.isfinite(speeds_m_s)]
    return min(float(speeds_m_s.mean()) / _DANCING_M_S, 1.0) if len(speeds_m_s) else 0.0
