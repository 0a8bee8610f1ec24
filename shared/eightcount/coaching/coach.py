"""Two recordings to a review with its advice."""

from dataclasses import replace

from eightcount.capture.sources import Recording
from eightcount.coaching.tips import advise
from eightcount.music.grid import CountGrid
from eightcount.scoring.attendance import from_first_danced_bar
from eightcount.scoring.review import Review
from eightcount.scoring.take import score_take


def review_take(
    teacher: Recording,
    student: Recording,
    *,
    grid: CountGrid | None = None,
    bpm: float | None = None,
    offset_s: float | None = None,
) -> Review:
    """The counts are `grid`, else those of the teacher's music, else a steady `bpm` from the teacher's first frame."""
    grid = grid or _counts_in_music(teacher, bpm)
    if grid is None and bpm is not None:
        grid = CountGrid.steady(bpm, teacher.motion.times_s[0], teacher.motion.times_s[-1])
    music_offsets_s = _music_offsets_s(teacher, student) if offset_s is None else []
    review = score_take(teacher.motion, student.motion, grid=grid, offset_s=offset_s, music_offsets_s=music_offsets_s)
    return replace(review, advice=advise(review))


# The music modules load late, since motion files have no use for them.
def _counts_in_music(teacher: Recording, bpm: float | None) -> CountGrid | None:
    if teacher.audio is None:
        return None
    from eightcount.music.beats import find_counts

    grid = find_counts(teacher.audio, bpm)
    return from_first_danced_bar(grid, teacher.motion) if grid else None


def _music_offsets_s(teacher: Recording, student: Recording) -> list[float]:
    if teacher.audio is None or student.audio is None:
        return []
    from eightcount.music.align import music_offsets

    return [offset.offset_s for offset in music_offsets(teacher.audio, student.audio)]
