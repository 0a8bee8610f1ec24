"""The files that features are timed on."""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import av
import numpy as np

from benchmarks import DATA
from eightcount.demo import faults
from eightcount.demo.routine import DURATION_S, routine_at
from eightcount.demo.salsa import salsa_couple
from eightcount.motion.files import write_npz
from eightcount.motion.motion import Motion
from eightcount_edge.hosted.simulated import looped_routine

MOTION_S, COUPLE_BPM, GROUP_SIZE = 60, 160, 6
_FPS, _STEP_S = 30, 0.005


@dataclass(frozen=True)
class Inputs:
    folder: Path
    scale: int

    def video(self, name: str) -> Path:
        """A real one's packets again and again, without decoding."""
        path = self.folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            _loop(DATA / "video" / name, path, self.scale)
        return path

    def cameras(self, name: str) -> Path:
        videos = [self.video(f"{name}/{each.name}") for each in (DATA / "video" / name).glob("*.mp4")]
        shutil.copy(DATA / "video" / name / "cameras.json", videos[0].parent)
        return videos[0].parent

    def dancer(self, number: int) -> Path:
        """The synthetic routine at a wandering tempo, so that it never repeats exactly. Dancer 0 has no fault."""
        times_s = np.arange(MOTION_S * self.scale * _FPS) / _FPS
        danced_s = (times_s + 2 * np.sin(times_s / 7)) % DURATION_S
        motion = Motion.from_joints(times_s, _routine().joints_m[(danced_s / _STEP_S).astype(int)])
        if number:
            motion = faults.noisy(faults.smaller(faults.late(motion, 0.01 * number)), 0.01, seed=number)
        return self._saved(f"dancer-{number}", motion)

    def demo_routine(self, length_s: float) -> Path:
        """What the demo's simulated rig dances."""
        times_s = np.arange(length_s * _FPS) / _FPS
        return self._saved("routine", looped_routine(times_s, times_s))

    def couple(self) -> list[Path]:
        couple = salsa_couple(bpm=COUPLE_BPM, eights=round(MOTION_S * self.scale * COUPLE_BPM / 60 / 8))
        return [self._saved(name, motion) for name, motion in zip(("leader", "follower"), couple, strict=False)]

    def _saved(self, name: str, motion: Motion) -> Path:
        write_npz(path := self.folder / f"{name}.npz", motion)
        return path


@cache
def _routine() -> Motion:
    return routine_at(np.arange(0, DURATION_S + 2 * _STEP_S, _STEP_S))


def _loop(video: Path, path: Path, times: int) -> None:
    with av.open(video) as source:
        stamps_s = [packet.dts * packet.time_base for packet in source.demux() if packet.dts is not None]
    with av.open(video) as first, av.open(path, "w") as target:
        streams = [target.add_stream_from_template(stream) for stream in first.streams]
        for round_ in range(times):
            with av.open(video) as source:
                for packet in source.demux():
                    if packet.dts is not None:
                        later = int(round_ * (max(stamps_s) - min(stamps_s) + 0.1) / packet.time_base)
                        packet.pts, packet.dts = packet.pts + later, packet.dts + later
                        packet.stream = streams[packet.stream.index]
                        target.mux(packet)
