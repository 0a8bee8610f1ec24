"""Figures of dancers who are being watched, pose by pose, each at the dancer's own size and place."""

import math
import struct
from dataclasses import dataclass, field

from eightcount.arrays import FloatArray
from eightcount.avatar.algebra import Vector
from eightcount.avatar.skeleton import CHANNELS, LEG_M, TRUNK_M
from eightcount.avatar.solver import Solver
from eightcount.motion.skeleton import Joint

PACKED = struct.Struct(f"<{CHANNELS}f")
_GONE_S = 2.0
_SIZE_FRAMES = 150
_SMALLEST, _LARGEST = 0.3, 1.5


@dataclass(slots=True)
class _Dancer:
    time_s: float
    solver: Solver = field(default_factory=Solver)
    size: float = 1.0
    measured: int = 0

    def measure(self, joints: list[Vector]) -> None:
        """By the legs, so that the feet reach the floor. Until they are seen, by the trunk."""
        legs = (joints[hip : Joint.L_HEEL : 2] for hip in (Joint.L_HIP, Joint.R_HIP))
        size = sum(math.dist(hip, knee) + math.dist(knee, ankle) for hip, knee, ankle in legs) / (2 * LEG_M)
        if _SMALLEST < size < _LARGEST:
            self.measured = min(self.measured + 1, _SIZE_FRAMES)
            self.size += (size - self.size) / self.measured
        elif not self.measured:
            size = math.dist(joints[Joint.L_SHOULDER], joints[Joint.L_HIP]) / TRUNK_M
            if _SMALLEST < size < _LARGEST:
                self.size += (size - self.size) / 10


class LiveFigures:
    def __init__(self) -> None:
        self._dancers: dict[int, _Dancer] = {}

    def pose(self, body: int, time_s: float, joints_m: FloatArray) -> bytes:
        """(33, 3) joints to CHANNELS little-endian float32."""
        dancer = self._dancers.get(body)
        if dancer is None or not 0 <= time_s - dancer.time_s < _GONE_S:
            self._dancers = {one: it for one, it in self._dancers.items() if abs(time_s - it.time_s) < _GONE_S}
            dancer = self._dancers[body] = _Dancer(time_s)
        joints, elapsed_s = joints_m.tolist(), float(time_s - dancer.time_s)
        dancer.time_s = time_s
        dancer.measure(joints)
        return PACKED.pack(*dancer.solver.solve(joints, dancer.size, elapsed_s))
