"""The figure's bones, which the browser reads from the same file. At rest it faces +z, with its arms hanging.

A pose is CHANNELS numbers: the figure's size (1 is as in the file), where its hips, left ankle and right ankle are, and
each bone's rotation from rest as x, y, z, w. A rotation is in the room's axes, not its parent's. Unseen is NaN.
"""

import json
from importlib.resources import files

_FILE = json.loads((files(__package__) / "skeleton.json").read_text(encoding="utf-8"))

BONES: tuple[str, ...] = tuple(_FILE)
REST_M: dict[str, list[float]] = {name: bone["at_m"] for name, bone in _FILE.items()}

FIRST_ROTATION = 10
CHANNELS = FIRST_ROTATION + 4 * len(BONES)


def rise_m(lower: str, upper: str) -> float:
    return REST_M[upper][1] - REST_M[lower][1]


LEG_M = rise_m("l_foot", "l_thigh")
TRUNK_M = rise_m("hips", "l_upper_arm")
ANKLE_M = REST_M["l_foot"][1]
# Where the sole bears weight, from the ankle.
HEEL_M, BALL_M = (0.0, -ANKLE_M, -0.05), (0.0, -ANKLE_M, 0.14)
