"""Key poses and named moves through the services, on the demo's synthetic routine."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from sqlalchemy import select

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.skeleton import Joint
from eightcount.moves.spans import Span
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.v1.common_pb2 import LEVEL_ADVANCED, LEVEL_BEGINNER
from eightcount_api.v1.progress_pb2 import TAKE_STATE_RECORDED
from eightcount_progress.tables.takes import TakeRow
from eightcount_scoring.moves.figures import figures_at
from eightcount_scoring.moves.repertoire import drop_examples_of_lost_takes
from eightcount_scoring.moves.stretches import with_marks
from eightcount_scoring.tables.moves import ExampleRow, KeyPosesRow
from eightcount_service.blobs import descriptors_key
from eightcount_service.rehearsal_files import RehearsalFiles
from tests.services.cast import new_lesson, new_rig, new_studio, set_consent
from tests.services.rehearsals.troupe import CALLS, Troupe, danced
from tests.services.stack import eventually, files_holding
from tests.services.takes import import_take, obeying, reviewed
from tests.services.video.conftest import films
from tests.services.video.making import Draft, captured, hand_in

__all__ = ["films"]

GRID = count_grid()
# With no count-in, so that a lesson made from it with a tempo has the routine's counts.
ROUTINE = teacher_motion().between(GRID.time_s(1), GRID.time_s(17) + 0.2)


class School:
    async def open(self, stack):
        await stack.start("studio", "progress", "video", "scoring", "advice")
        self.stack, self.cast = stack, await new_studio(stack, demo=True)
        return self

    async def ask(self, who, call, /, host=None, **fields):
        return await self.stack.peers.call(CALLS[call], CALLS[call].request(**fields), who, host)

    async def settled(self, who, call, **fields):
        async def reply():
            found = await self.ask(who, call, **fields)
            return None if found.updating else [found]

        return (await eventually(reply))[0]

    async def mark(self, lesson, name, first, last):
        counts = {"first_count": first, "last_count": last}
        return await self.ask(
            self.cast.teacher, "MarkLessonExample", lesson_id=lesson.lesson_id, name=name, counts=counts
        )

    async def take(self, lesson, motion, **how):
        return await reviewed(self.stack, self.cast, await import_take(self.stack, self.cast, lesson, motion, **how))

    async def rows(self, table):
        async with self.stack.runtimes["scoring"].database.reading() as session:
            return (await session.scalars(select(table))).all()


async def expire(stack, cast, host, days_ago):
    before, call = datetime.now(UTC) - timedelta(days=days_ago), CALLS["Expire"]
    await stack.peers.call(call, call.request(takes_before=before, videos_before=before), cast.service, host)


@pytest.fixture
async def school(stack):
    return await School().open(stack)


def named(found):
    return [(each.name, each.counts.first_count, each.counts.last_count) for each in found.stretches if each.move_id]


def wrong_arm(degrees):
    return faults.wrong_arm(ROUTINE, faults.LEFT_ARM, GRID.time_s(9), GRID.time_s(12.6), degrees=degrees)


async def test_a_move_named_later_is_found_in_other_lessons_and_in_old_reviews_and_trends(school):
    ask, cast = school.ask, school.cast
    lesson, other = [await new_lesson(school.stack, cast, motion) for motion in (ROUTINE, faults.smaller(ROUTINE, 0.9))]
    takes = [await school.take(lesson, wrong_arm(-80), days_ago=3), await school.take(lesson, ROUTINE, days_ago=2)]
    before = json.loads((await ask(cast.child, "GetReplay", take_id=takes[0].take_id)).payload)
    assert before["moves"] == []

    poses = (await ask(cast.child, "GetLessonKeyPoses", lesson_id=lesson.lesson_id)).poses
    assert {9, 10, 11, 12} <= {pose.count for pose in poses}
    thumbnails = (await school.settled(cast.guardian, "ListThumbnails")).thumbnails
    assert [len(each.figures) for each in thumbnails] == [4, 4]

    robot, punch = await school.mark(lesson, "Robot", 9, 12), await school.mark(lesson, "Punch", 1, 4)
    await ask(cast.teacher, "RenameMove", move_id=robot.move_id, name=" Robot   arms ")
    found = await school.settled(cast.child, "GetLessonMoves", lesson_id=other.lesson_id)
    assert named(found) == [("Punch", 1, 4), ("Robot arms", 9, 12)]
    assert [each.name for each in found.stretches[1::2]] == ["unknown", "unknown"]

    await school.settled(cast.child, "GetLessonMoves", lesson_id=lesson.lesson_id)
    after = json.loads((await ask(cast.child, "GetReplay", take_id=takes[0].take_id)).payload)
    assert [after["review"][key] for key in ("scores", "segments")] == [
        before["review"][key] for key in ("scores", "segments")
    ]
    assert after["review"]["findings"][0]["move"] == "Robot arms"
    scores = {move["name"]: move["overall"] for move in after["moves"]}
    assert scores["Robot arms"] < scores["Punch"] - 0.5

    trends = (await school.settled(cast.guardian, "GetMoveTrends", dancer_id=cast.child.member_id)).trends
    [trend] = [each for each in trends if each.name == "Robot arms"]
    assert trend.takes[0].overall == scores["Robot arms"] < trend.takes[1].overall
    assert trend.change.after > trend.change.before
    with pytest.raises(NotFoundError):
        await ask(cast.classmate, "GetMoveTrends", dancer_id=cast.child.member_id)

    await ask(cast.teacher, "DeleteMove", move_id=punch.move_id)
    assert "Punch" not in str(await ask(cast.child, "GetLessonMoves", lesson_id=other.lesson_id))
    async with school.stack.runtimes["progress"].database.writing(cast.studio_id) as session:
        (await session.get(TakeRow, takes[1].take_id)).level = LEVEL_BEGINNER
    trends = (await school.settled(cast.child, "GetMoveTrends", dancer_id=cast.child.member_id)).trends
    assert [(each.level, len(each.takes)) for each in trends] == [(LEVEL_BEGINNER, 1), (LEVEL_ADVANCED, 1)]

    for name, first, last, cause in [
        ("Unknown", 1, 4, "no name"),
        ("A", 4, 2, "end"),
        ("A", 1, 1, "lasts"),
        ("A", 15, 24, "outside"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            await school.mark(lesson, name, first, last)
    assert (await school.mark(lesson, "ROBOT ARMS", 9, 12)).move_id == robot.move_id
    assert [(each.name, each.example_count) for each in (await ask(cast.child, "ListMoves")).moves] == [
        ("Robot arms", 1)
    ]

    await ask(cast.service, "Erase", "scoring", member_id=cast.teacher.member_id)
    assert not [*await school.rows(ExampleRow), *await school.rows(KeyPosesRow)]


async def test_a_dancers_example_goes_with_their_consent_their_take_and_the_retention(school):
    ask, cast = school.ask, school.cast
    lesson = await new_lesson(school.stack, cast, ROUTINE)
    take, classmates = await school.take(lesson, ROUTINE), await school.take(lesson, ROUTINE, dancer=cast.classmate)
    span = {"start_s": GRID.time_s(9) - GRID.time_s(1), "end_s": GRID.time_s(13) - GRID.time_s(1)}

    async def mark():
        return await ask(cast.teacher, "MarkTakeExample", take_id=take.take_id, name="Robot", span=span)

    async def found():
        stretches = (await ask(cast.classmate, "GetTakeMoves", take_id=classmates.take_id)).stretches
        return [(each.start_s, each.end_s) for each in stretches if each.move_id]

    with pytest.raises(NotNowError, match="training"):
        await mark()
    await set_consent(school.stack, cast.guardian, cast.child, recording=True, training=True)
    await mark()
    assert np.allclose(await found(), [list(span.values())], atol=0.3)
    [move] = (await ask(cast.classmate, "ListMoves")).moves
    assert not move.HasField("shown")

    await set_consent(school.stack, cast.guardian, cast.child, recording=True)
    assert not await found()
    assert not await school.rows(ExampleRow)

    await set_consent(school.stack, cast.guardian, cast.child, recording=True, training=True)
    await mark()
    for days_ago, left in ((2, 1), (0.5, 0)):
        await expire(school.stack, cast, "scoring", days_ago)
        assert len(await school.rows(ExampleRow)) == left

    await mark()
    for restored_ids, left in (([take.take_id], 1), ([classmates.take_id], 0)):
        async with school.stack.runtimes["scoring"].database.locking(cast.studio_id) as session:
            await drop_examples_of_lost_takes(session, cast.studio_id, restored_ids)
        assert len(await school.rows(ExampleRow)) == left

    await mark()
    await ask(cast.child, "DeleteTake", take_id=take.take_id)

    async def is_forgotten():
        return not await school.rows(ExampleRow)

    await eventually(is_forgotten)


async def test_a_move_from_a_lessons_video_is_found_in_free_practice_whose_video_is_gone(school, films):
    ask, cast, stack = school.ask, school.cast, school.stack
    lesson = await (await Draft.of(stack, cast.teacher)).prepare(video=films / "teacher.mp4")
    assert (await ask(cast.child, "GetLessonKeyPoses", lesson_id=lesson.lesson_id)).from_video
    # The student's film starts 0.5 s sooner, and they are 0.1 s late.
    span = {"start_s": GRID.time_s(1) - 2, "end_s": GRID.time_s(5) - 2}
    await ask(cast.teacher, "MarkLessonExample", lesson_id=lesson.lesson_id, name="Punch", span=span)

    request = await hand_in(stack, cast.child, "", films / "student.mp4")
    work = await captured(stack, cast, request)
    assert work.take.state == TAKE_STATE_RECORDED
    listed = await ask(cast.guardian, "ListTakes", free_practice=True)
    assert [take.take_id for take in listed.takes] == [request.take_id]
    found = (await ask(cast.child, "GetTakeMoves", take_id=request.take_id)).stretches
    assert [each.name for each in found] == ["unknown", "Punch", "unknown"]
    assert np.allclose([found[1].start_s, found[1].end_s], np.add(list(span.values()), 0.6), atol=0.3)

    async def stored():
        return set(await stack.blobs.sizes(work.motion_key.rpartition("/")[0]))

    await expire(school.stack, cast, "progress", 1)
    assert await stored() == {work.motion_key, descriptors_key(work.motion_key)}
    await set_consent(stack, cast.guardian, cast.child)
    await expire(school.stack, cast, "progress", 1)
    assert await stored() == {work.motion_key}
    assert not (await ask(cast.child, "GetTakeKeyPoses", take_id=request.take_id)).from_video

    rig, link = await new_rig(stack, cast)
    async with obeying(rig, link):
        assert not (await ask(cast.classmate, "StartTake", rig_id=rig.rig_id)).lesson_id


async def test_a_groups_descriptors_go_to_the_matched_dancers_alone(stack):
    await stack.start("studio", "progress")
    troupe = await Troupe.of(stack)
    rehearsal = await troupe.filmed([danced(place, length_s=4) for place in range(3)])
    files, described = (
        RehearsalFiles(troupe.cast.studio_id, rehearsal.rehearsal_id),
        [b"first's", b"second's", b"third's"],
    )
    for number, content in enumerate(described, start=1):
        await stack.blobs.put(files.descriptors(number), content)

    def holders():
        found = (files_holding(stack.settings.folder / "blobs", content) for content in described)
        return [[path.parents[2].name for path in paths] for paths in found]

    child, classmate = troupe.pair
    await troupe.match(rehearsal, [child, None, classmate])
    assert holders() == [[child.member_id], [], [classmate.member_id]]
    await set_consent(stack, classmate, classmate)
    await expire(stack, troupe.cast, "progress", 1)
    assert holders() == [[child.member_id], [], []]


def test_a_teachers_mark_replaces_what_was_found_under_it():
    found = [Span(None, 0, 1), Span("a", 1, 3), Span("b", 3, 6), Span(None, 6, 8, seen=False)]
    stretches = with_marks(found, [ExampleRow(move_id="c", start_s=1.5, end_s=3.5)], None).stretches
    assert [(each.move_id, each.start_s, each.end_s, each.marked, each.unseen) for each in stretches] == [
        ("", 0, 1.5, False, False),
        ("c", 1.5, 3.5, True, False),
        ("b", 3.5, 6, False, False),
        ("", 6, 8, False, True),
    ]


def test_a_figure_has_its_left_arm_on_the_audiences_right_and_leaves_out_what_was_not_seen():
    joints_m = ROUTINE.joints_m.copy()
    joints_m[:, [Joint.R_ELBOW, Joint.R_WRIST, Joint.R_INDEX]] = np.nan
    [punch] = figures_at(replace(ROUTINE, joints_m=joints_m), [GRID.time_s(1)])
    (left_arm, left_leg), (right_arm, _) = (
        [np.array(line.split(), int).reshape(-1, 2) for line in side.split("M")[1:]]
        for side in (punch.left, punch.right)
    )
    assert left_arm[-1, 0] > 60
    assert abs(left_leg[-1, 1]) < 10
    assert len(right_arm) == 1
