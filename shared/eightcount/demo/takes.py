"""The demo's synthetic takes: a teacher, and students who each have one fault."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eightcount.arrays import ByteArray
from eightcount.demo import faults
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import DURATION_S, FPS, count_grid, routine_at
from eightcount.demo.tune import recorded_music
from eightcount.film import write_film
from eightcount.motion.files import write_npz
from eightcount.motion.motion import Motion
from eightcount.progress import Progress, ignore_progress


@dataclass(frozen=True, slots=True)
class DemoTake:
    name: str
    description: str
    fault: Callable[[Motion], Motion]  # on the music's clock
    body_scale: float
    offset_s: float  # this recording's clock minus the teacher's, which is the music's

    def motion(self) -> Motion:
        """Exactly what the film shows, on the film's clock."""
        times_s = np.arange(round((DURATION_S + self.offset_s) * FPS)) / FPS
        danced = self.fault(routine_at(times_s - self.offset_s))
        return replace(faults.placed(danced, body_scale=self.body_scale), times_s=times_s)

    def write(self, folder: Path, progress: Progress = ignore_progress) -> None:
        """Writes NAME.mp4 and NAME.npz."""
        motion, number = self.motion(), TAKES.index(self)

        def pictures() -> Iterator[ByteArray]:
            for frame, picture in enumerate(render(camera_facing_dancer(), [(motion.joints_m, LOOKS[number])])):
                progress(frame / FPS, motion.duration_s)
                yield picture

        music = recorded_music(-self.offset_s, len(motion.times_s) / FPS, seed=number)
        write_film(folder / f"{self.name}.mp4", pictures(), FPS, music)
        write_npz(folder / f"{self.name}.npz", motion)


def _with_wrong_arm(motion: Motion) -> Motion:
    grid = count_grid()
    return faults.wrong_arm(motion, faults.LEFT_ARM, grid.time_s(9), grid.time_s(12.6), degrees=-60)


TEACHER = DemoTake("teacher", "the routine as it should be", lambda motion: motion, 1.0, 0.0)
STUDENTS = (
    DemoTake("late", "150 ms behind the music", lambda motion: faults.late(motion, 0.15), 0.93, 1.25),
    DemoTake("small", "every move is too small", lambda motion: faults.smaller(motion, 0.65), 1.05, -0.35),
    DemoTake("wrong-arm", "left arm 60° too low on counts 9 to 12", _with_wrong_arm, 0.88, 0.62),
    DemoTake("wobbly", "the upper body sways", lambda motion: faults.wobbly(motion, 6), 0.97, 1.9),
)
TAKES = (TEACHER, *STUDENTS)
