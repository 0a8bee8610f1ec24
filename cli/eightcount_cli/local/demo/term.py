"""The demo's class: six weeks of synthetic takes, homework, and a comment from its teacher."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api.conversions import to_timeline
from eightcount_api.v1 import classes_pb2 as pb
from eightcount_api.v1.classes_pb2_grpc import AssignmentServiceStub, ClassServiceStub, NoteServiceStub
from eightcount_api.v1.common_pb2 import LEVEL_ADVANCED
from eightcount_api.v1.lessons_pb2 import Lesson
from eightcount_api.v1.progress_pb2 import ImportTakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers

_PAST_TAKES = 9
_DAYS_BETWEEN_TAKES = 5


async def add_term(
    peers: Peers, owner: Caller, dancer_id: str, classmate_ids: Sequence[str], *, whole: Lesson, short: Lesson
) -> None:
    """The short lesson is the homework. The dancer has yet to do it, and so has the last classmate."""
    progress, teacher = peers.stub(TakeWorkServiceStub, Caller.service(owner.studio_id)), teacher_motion()
    for number in range(_PAST_TAKES):
        days_ago, motion = (_PAST_TAKES - number) * _DAYS_BETWEEN_TAKES, _improving(teacher, number)
        for lesson in (whole, short):
            take = await progress.ImportTake(_take(dancer_id, lesson, motion, days_ago))
    comment = pb.AddCommentRequest(take_id=take.take_id, count=9, text="Much sharper. Keep that left elbow level.")
    await peers.stub(NoteServiceStub, owner).AddComment(comment)
    for number, classmate_id in enumerate(classmate_ids[:-1], 1):
        await progress.ImportTake(_take(classmate_id, short, _improving(teacher, 2 * number), number / 2))

    # Imported takes are scored as advanced, and another level would start a new series.
    request = pb.CreateClassRequest(name="Demo class", level=LEVEL_ADVANCED, dancer_ids=[dancer_id, *classmate_ids])
    today = datetime.now(UTC).date()
    homework = pb.AssignRequest(
        class_id=(await peers.stub(ClassServiceStub, owner).CreateClass(request)).class_id,
        lesson_id=short.lesson_id,
        from_day=str(today - timedelta(days=3)),
        due_on=str(today + timedelta(days=4)),
        time_zone="UTC",
        note="Loop the robot arms slowly, then get scored.",
    )
    await peers.stub(AssignmentServiceStub, owner).AssignLesson(homework)


def _take(dancer_id: str, lesson: Lesson, motion: Motion, days_ago: float) -> ImportTakeRequest:
    start_s, danced = time.time() - days_ago * 86_400, motion.between(0, lesson.end_s)
    return ImportTakeRequest(
        dancer_id=dancer_id,
        lesson_id=lesson.lesson_id,
        timeline=to_timeline(Timeline([Mark(start_s, 0, 1)], start_s + lesson.end_s)),
        motion=npz_bytes(replace(danced, times_s=start_s + danced.times_s)),
    )


def _improving(teacher: Motion, number: int) -> Motion:
    """The faults shrink from take to take, with a setback now and then."""
    left, grid = 1 - 0.07 * number + 0.12 * (number % 3 == 2), count_grid()
    motion = faults.smaller(faults.late(teacher, 0.14 * left), 1 - 0.3 * left)
    motion = faults.wrong_arm(motion, faults.LEFT_ARM, grid.time_s(9), grid.time_s(12.6), degrees=-65 * left)
    return faults.wobbly(motion, 4 * left, seed=number)
