"""`eightcount edge connect --simulated`, with a clock that drifts and synthetic dancers who keep the true time.

python -m drills.rig FOLDER SCREEN_ID...
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo.routine import DURATION_S
from eightcount.motion.motion import Motion
from eightcount_edge.hosted.pairing import read_pairing
from eightcount_edge.hosted.serving import serve
from eightcount_edge.hosted.simulated import SimulatedFloor, looped_routine
from eightcount_edge.hosted.state import holding

# The routine, then a rest in which one take ends and the next starts.
LAP_S = DURATION_S + 3
# That of `looped_routine`.
TRUE_LATENESS_MS = 40
# A poor crystal, which gains 18 ms in three minutes.
_RATE = 1 + 100e-6


def phase_s(screen_ids: Sequence[str], screen_id: str) -> float:
    """Where on the monotonic clock this dancer's laps begin. Spread out, so that someone is always dancing."""
    return screen_ids.index(screen_id) / len(screen_ids) * LAP_S


def main(folder: Path, screen_ids: Sequence[str]) -> None:
    def dancer(screen_id: str, times_s: FloatArray) -> Motion:
        music_s = (times_s / _RATE - phase_s(screen_ids, screen_id)) % LAP_S
        return looped_routine(np.minimum(music_s, DURATION_S), times_s)

    # The first call builds a table, which would stall the agent in mid-take.
    dancer(screen_ids[0], np.zeros(1))
    with holding(folder):
        serve(read_pairing(folder), folder, SimulatedFloor(dancer, lambda: time.monotonic() * _RATE))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
