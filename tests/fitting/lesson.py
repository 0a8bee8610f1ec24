"""The first sixteen counts of the demo's synthetic routine."""

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.scoring.take import Reference

GRID = count_grid()
LESSON = Reference.of(teacher_motion().between(GRID.time_s(0), GRID.time_s(17)), GRID)
