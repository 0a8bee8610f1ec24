"""Repairing left and right, which the network exchanges for a turned back or for legs seen from the side."""

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.skeleton import JOINT_COUNT, LEFT_RIGHT_SWAP, Joint
from eightcount.rig.sighting import Sighting, misses_m

_JOINTS = np.arange(JOINT_COUNT)
_LEGS = _JOINTS >= Joint.L_KNEE
# The labellings that occur: as given, legs exchanged, the rest exchanged, everything exchanged.
ORDERS = np.stack([np.where(swapped, LEFT_RIGHT_SWAP, _JOINTS) for swapped in (False, _LEGS, ~_LEGS, True)])
_JUDGES = np.zeros((2, JOINT_COUNT))
_JUDGES[0, Joint.L_KNEE : Joint.R_ANKLE + 1] = 1
_JUDGES[1, Joint.L_SHOULDER : Joint.R_WRIST + 1] = _JUDGES[1, Joint.L_HIP : Joint.R_HIP + 1] = 1
# Limbs that pass each other fit either way, so an exchange must fit far better.
_BETTER_BY = 2.0
_BETTER_BY_M = 0.03


def best_labelling(sighting: Sighting, joints_m: FloatArray) -> int:
    """The row of ORDERS under which the sighting agrees with these (33, 3) joints."""
    both: IntArray = ORDERS[[0, -1]]
    weights = sighting.confidence[both] + 0.05
    missed_m = misses_m(sighting.camera.centre_m, sighting.rays[both], joints_m)
    given_m, exchanged_m = (missed_m * weights) @ _JUDGES.T / (weights @ _JUDGES.T)
    legs, rest = _BETTER_BY * exchanged_m + _BETTER_BY_M < given_m
    return int(legs) + 2 * int(rest)
