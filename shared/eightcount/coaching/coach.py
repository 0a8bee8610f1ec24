"""Two recordings, or a take and the music played for it, to a review."""

from dataclasses import replace

import numpy as np

from eightcount.capture.sources import Recording
from eightcount.coaching.tips import advise
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.attendance import from_first_danced_bar
from eightcount.scoring.comparison import Played
from eightcount.scoring.counts import Counts
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, Scorer
from eightcount.scoring.refusal import MIN_DANCED_COUNTS, TOO_LITTLE_PLAYED, unscored
from eightcount.scoring.review import Outcome, Review
from eightcount.scoring.take import Assessment, Reference, assess, score_take
from eightcount.timing.timeline import Timeline


def review_take(
    teacher: Recording,
    student: Recording,
    *,
    grid: CountGrid | None = None,
    bpm: float | None = None,
    offset_s: float | None = None,
    scorer: Scorer = DEFAULT_SCORER,
) -> Review:
    """The counts are `grid`, else those of `counts_of`."""
    review = score_take(
        teacher.motion,
        student.motion,
        grid=grid or counts_of(teacher, bpm),
        offset_s=offset_s,
        music_offsets_s=music_offsets_s(teacher, student) if offset_s is None else [],
        scorer=scorer,
    )
    return replace(review, advice=advise(review))


def review_played(
    reference: Reference, student: Motion, timeline: Timeline, *, scorer: Scorer = DEFAULT_SCORER
) -> Review:
    """A take on the shared clock, danced to the lesson's music as the timeline says it was played. It has no advice.

    The review's times, lateness included, are music time. Counts that were not played are not scored.
    """
    return assess_played(reference, student, timeline, scorer=scorer).review


def assess_played(
    reference: Reference, student: Motion, timeline: Timeline, *, scorer: Scorer = DEFAULT_SCORER
) -> Assessment:
    """`review_played`, with what the review rests on."""
    timeline = timeline.ended_with(student)
    if reference.usable and _played_counts(reference.counts, timeline) < min(MIN_DANCED_COUNTS, len(reference.counts)):
        review = unscored(Outcome.TOO_SHORT, TOO_LITTLE_PLAYED)
        return Assessment(replace(review, speed=timeline.speed, scorer_version=scorer.version, level=scorer.level))
    motion = timeline.in_music_time(student)
    # Rounded as in a saved file, so that the take scores the same when it is exported.
    motion = replace(motion, joints_m=motion.joints_m.astype(np.float32).astype(float))
    whole = plays_whole(reference, timeline)
    played = Played(None if whole else [piece.danced_s for piece in timeline.pieces], timeline.speed)
    assessment = assess(reference, motion, offset_s=0.0, scorer=scorer, played=played)
    return replace(assessment, review=replace(assessment.review, speed=timeline.speed))


def plays_whole(reference: Reference, timeline: Timeline) -> bool:
    return reference.usable and timeline.is_whole_at_full_speed(*counted_s(reference))


def counted_s(reference: Reference) -> tuple[float, float]:
    """The music that a whole take must play: the lesson's counts, as far as the teacher's recording goes."""
    start_s, end_s = reference.counts.edges_s[[0, -1]].clip(*reference.teacher.times_s[[0, -1]])
    return float(start_s), float(end_s)


def _played_counts(counts: Counts, timeline: Timeline) -> int:
    middles_s = (counts.edges_s[:-1] + counts.edges_s[1:]) / 2
    return sum(int(np.diff(middles_s.searchsorted(piece.danced_s))[0]) for piece in timeline.pieces)


def counts_of(teacher: Recording, bpm: float | None = None) -> CountGrid | None:
    """The counts of the teacher's music, else a steady `bpm` from the teacher's first frame, else None."""
    grid = counts_in_music(teacher, bpm)
    if grid is None and bpm is not None:
        return CountGrid.steady(bpm, teacher.motion.times_s[0], teacher.motion.times_s[-1])
    return grid


# The music modules load late, since motion files have no use for them.
def counts_in_music(teacher: Recording, bpm: float | None) -> CountGrid | None:
    if teacher.audio is None:
        return None
    from eightcount.music.beats import find_counts

    grid = find_counts(teacher.audio, bpm)
    return from_first_danced_bar(grid, teacher.motion) if grid else None


def music_offsets_s(teacher: Recording, student: Recording) -> list[float]:
    """The student's clock minus the teacher's, by their sound, likeliest first. Empty with no music in common."""
    if teacher.audio is None or student.audio is None:
        return []
    from eightcount.music.align import music_offsets

    return [offset.offset_s for offset in music_offsets(teacher.audio, student.audio)]
