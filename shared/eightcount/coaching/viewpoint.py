"""Finds out who was filmed from behind, so that the two dancers are compared as an audience would see them."""

from dataclasses import replace

from eightcount.capture.from_behind import flips, seen_from_front, share_facing_front, without_doubtful_turns
from eightcount.motion.motion import Motion
from eightcount.scoring.alignment import free_merits
from eightcount.scoring.body import MIN_DURATION_S, body_of

# The pose network takes a back for a front up to half of the time, and a routine may itself face upstage for a while.
_TEACHER_FROM_BEHIND = 0.55
_LESS_THAN_THE_TEACHER = 0.25
# Someone who only turns more than the teacher matches worse once their turns are mended.
_AS_GOOD = 0.95


def facing_the_audience(teacher: Motion, student: Motion) -> tuple[Motion, Motion]:
    """For a teacher of whom nobody has said which way they were filmed."""
    from_behind = teacher.single_view and _is_usable(teacher) and share_facing_front(teacher) < _TEACHER_FROM_BEHIND
    teacher = seen_from_front(teacher) if from_behind else without_doubtful_turns(teacher)
    return teacher, facing_like(teacher, student)


def facing_like(teacher: Motion, student: Motion) -> Motion:
    """The student, turned round if they were filmed from behind."""
    if not (student.single_view and _is_usable(teacher) and _is_usable(student)):
        return student
    expected, from_front = share_facing_front(teacher), without_doubtful_turns(student)
    # Motion capture has no front.
    expected = expected if teacher.single_view else max(expected, 1 - expected)
    if share_facing_front(student) > expected - _LESS_THAN_THE_TEACHER:
        return from_front
    turned = seen_from_front(student)
    as_filmed, mended = free_merits(body_of(teacher), [body_of(from_front), body_of(turned)])
    if mended < _AS_GOOD * as_filmed:
        return from_front
    flips_per_s = len(flips(student)) / student.duration_s
    return replace(turned, filming=student.filming and replace(student.filming, flips_per_s=flips_per_s))


def _is_usable(motion: Motion) -> bool:
    return motion.duration_s >= MIN_DURATION_S and bool(motion.seen.any())
