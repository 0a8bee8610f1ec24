"""MediaPipe's 33 joints. Left and right are the dancer's own."""

from enum import IntEnum

import numpy as np


class Joint(IntEnum):
    NOSE = 0
    L_EYE_INNER = 1
    L_EYE = 2
    L_EYE_OUTER = 3
    R_EYE_INNER = 4
    R_EYE = 5
    R_EYE_OUTER = 6
    L_EAR = 7
    R_EAR = 8
    L_MOUTH = 9
    R_MOUTH = 10
    L_SHOULDER = 11
    R_SHOULDER = 12
    L_ELBOW = 13
    R_ELBOW = 14
    L_WRIST = 15
    R_WRIST = 16
    L_PINKY = 17
    R_PINKY = 18
    L_INDEX = 19
    R_INDEX = 20
    L_THUMB = 21
    R_THUMB = 22
    L_HIP = 23
    R_HIP = 24
    L_KNEE = 25
    R_KNEE = 26
    L_ANKLE = 27
    R_ANKLE = 28
    L_HEEL = 29
    R_HEEL = 30
    L_TOE = 31
    R_TOE = 32


JOINT_COUNT = len(Joint)
JOINT_NAMES = tuple(joint.name.lower() for joint in Joint)


def other_side(name: str) -> str:
    """`l_knee` to `r_knee` and back. A name without a side stays."""
    return {"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]


# Indexing the joint axis with this exchanges left and right.
LEFT_RIGHT_SWAP = np.array([JOINT_NAMES.index(other_side(name)) for name in JOINT_NAMES])
