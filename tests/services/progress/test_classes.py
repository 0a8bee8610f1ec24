import io
import json
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from sqlalchemy import select

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files import read_motion
from eightcount_api.catalog import calls
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import classes_pb2 as pb
from eightcount_api.v1 import reports_pb2
from eightcount_api.v1.common_pb2 import LEVEL_ADVANCED, LEVEL_BEGINNER, LEVEL_INTERMEDIATE
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.progress_pb2 import SaveReviewRequest
from eightcount_progress.classes.struggles import hard_counts
from eightcount_progress.tables import metadata
from eightcount_service.blobs import export_folder

CALLS = {call.name: call for call in calls().values()}
DAY_S = 86_400


def asker(scene):
    async def ask(method, caller=None, /, **fields):
        call = CALLS[method]
        return await scene.stack.peers.call(call, call.request(**fields), caller or scene.cast.teacher)

    return ask


def day(from_today):
    return str(datetime.now(UTC).date() + timedelta(days=from_today))


async def assign(scene, class_id, due=7, **fields):
    fields = {"lesson_id": scene.lesson.lesson_id, "due_on": day(due), "time_zone": "UTC"} | fields
    return await asker(scene)("AssignLesson", class_id=class_id, **fields)


async def test_a_take_gets_its_dancers_level_and_series_keep_levels_apart(either_scene):
    scene, ask, child_id = either_scene, asker(either_scene), either_scene.cast.child.member_id

    async def level_of_a_take():
        await scene.review(take := await scene.tracked())
        return take.level

    assert await level_of_a_take() == 0
    seniors = await ask("CreateClass", name="Seniors", level=LEVEL_ADVANCED, dancer_ids=[child_id])
    assert await level_of_a_take() == LEVEL_ADVANCED
    tap = await ask("EnrolDancers", class_name="Tap  Étoiles", dancer_ids=[child_id])
    assert await ask("EnrolDancers", class_name=" tap e\u0301toiles", dancer_ids=[child_id]) == tap
    await ask("ChangeClass", class_id=tap.class_id, level=LEVEL_BEGINNER)
    assert await level_of_a_take() == LEVEL_BEGINNER
    await assign(scene, seniors.class_id)
    assert await level_of_a_take() == LEVEL_ADVANCED
    await ask("SetDancerLevel", dancer_id=child_id, level=LEVEL_INTERMEDIATE)
    assert await level_of_a_take() == LEVEL_INTERMEDIATE
    await ask("SetDancerLevel", dancer_id=child_id)
    assert not (await ask("GetDancerLevel", dancer_id=child_id)).level
    bests = (await ask("GetBests", dancer_id=child_id)).bests
    levels = [(LEVEL_INTERMEDIATE, 1), (LEVEL_ADVANCED, 3), (LEVEL_BEGINNER, 1)]
    assert [(best.series.level, best.take_count) for best in bests] == levels

    with pytest.raises(NotNowError, match="that name"):
        await ask("ChangeClass", class_id=tap.class_id, name="SENIORS")
    with pytest.raises(InvalidError, match="guardian"):
        await ask("ChangeClass", class_id=tap.class_id, joining_ids=[scene.cast.guardian.member_id])
    await ask("ChangeClass", class_id=tap.class_id, leaving_ids=[child_id])
    assert list((await ask("ListClasses", dancer_id=child_id)).classes) == [seniors]
    await ask("RemoveMember", member_id=child_id)
    assert not any(each.dancer_ids for each in (await ask("ListClasses")).classes)


async def test_a_new_cue_keeps_a_dancers_trend_and_new_freestyle_counts_start_another(scene):
    ask, lesson_id = asker(scene), scene.lesson.lesson_id
    await scene.review(await scene.tracked())
    for markings in ({"cues": [{"count": 1, "text": "Up"}]}, {"freestyle": [{"first_count": 1, "last_count": 4}]}):
        await ask("EditLessonDraft", lesson_id=lesson_id, markings=markings)
        await ask("PublishLesson", lesson_id=lesson_id)
        await scene.review(await scene.tracked())
    trends = (await ask("GetTrends", dancer_id=scene.cast.child.member_id)).trends
    assert [(trend.series.steps_version, len(trend.takes)) for trend in trends] == [(3, 1), (1, 2)]


async def test_homework_is_due_at_the_end_of_the_teachers_day_and_done_by_a_whole_take(either_scene):
    scene, ask, cast = either_scene, asker(either_scene), either_scene.cast
    child_id = cast.child.member_id
    class_id = (await ask("CreateClass", name="Juniors", dancer_ids=[child_id])).class_id

    async def states(caller=cast.guardian, dancer_id=child_id):
        return [each.state for each in (await ask("GetAgenda", caller, dancer_id=dancer_id)).homework]

    await scene.review(await scene.tracked(), 9)
    # New York's clocks go forward on that day.
    given = await assign(scene, class_id, due_on="2190-03-14", time_zone="America/New_York")
    assert (given.due_on, given.due_at.ToJsonString()) == ("2190-03-14", "2190-03-15T04:00:00Z")
    assert await states() == [pb.HOMEWORK_STATE_TO_DO]
    await scene.review(await scene.tracked(), 9, speed=0.5)
    assert await states() == [pb.HOMEWORK_STATE_STARTED]
    take = await scene.tracked()
    assert await states() == [pb.HOMEWORK_STATE_DONE]
    await scene.review(take, None)
    assert await states() == [pb.HOMEWORK_STATE_STARTED]
    await ask("ScoreAsTeacher", take_id=take.take_id, overall=6)
    [done] = (await ask("GetAgenda", cast.child, dancer_id=child_id)).homework
    assert (done.state, done.take_id, done.overall, done.by_teacher) == (pb.HOMEWORK_STATE_DONE, take.take_id, 6, True)
    await ask("DeleteAssignment", assignment_id=given.assignment_id)

    await assign(scene, class_id, -2, from_day=day(-9))
    assert await states() == [pb.HOMEWORK_STATE_DONE_LATE]
    await scene.backdate(take, 3 * DAY_S)
    assert await states() == [pb.HOMEWORK_STATE_DONE]
    await ask("ChangeClass", class_id=class_id, joining_ids=[cast.classmate.member_id])
    assert await states(cast.classmate, cast.classmate.member_id) == []
    await assign(scene, class_id, -1, from_day=day(-9))
    assert await states(cast.classmate, cast.classmate.member_id) == [pb.HOMEWORK_STATE_OVERDUE]
    with pytest.raises(NotFoundError):
        await states(cast.classmate)
    for wrong in ({"due_on": "3/4/2030"}, {"due_on": "9999-12-31"}, {"time_zone": "../x"}, {"due_on": day(-5)}):
        with pytest.raises(InvalidError):
            await assign(scene, class_id, **wrong)


async def test_a_teachers_score_stands_in_for_the_models_until_it_is_withdrawn(either_scene):
    scene, ask, cast = either_scene, asker(either_scene), either_scene.cast
    child_id = cast.child.member_id
    first, second = await scene.tracked(), await scene.tracked()
    await scene.review(first, 5, timing=4, accuracy=6)
    await scene.review(second, 7, timing=7, accuracy=5)
    await ask("ScoreAsTeacher", take_id=first.take_id, overall=8.5, scores={"timing": 9})
    for take in (first, second):
        await scene.review(take, 6, scorer="two", timing=6, accuracy=7)
    shown = await ask("GetTake", cast.child, take_id=first.take_id)
    assert (shown.overall, dict(shown.scores)) == (8.5, {"timing": 9, "accuracy": 7})
    assert shown.teacher_score.teacher_id == cast.teacher.member_id
    assert (await ask("GetNotes", cast.child, take_id=first.take_id)).scorer_name.startswith("Teacher")
    assert [take.overall for take in (await ask("ListTakes", cast.child)).takes] == [6, 8.5]
    [trend] = (await ask("GetTrends", dancer_id=child_id)).trends
    assert [(take.overall, take.by_teacher) for take in trend.takes] == [(8.5, True), (6, False)]
    [best] = (await ask("GetBests", dancer_id=child_id)).bests
    assert (best.take.take_id, best.scores["timing"]) == (first.take_id, 9)
    withdrawn = await ask("WithdrawTeacherScore", take_id=first.take_id)
    assert (withdrawn.overall, withdrawn.scores["timing"], withdrawn.HasField("teacher_score")) == (6, 6, False)


async def test_a_comment_is_new_to_the_dancer_and_the_guardian_until_each_has_read_it(scene):
    ask, cast, take_id = asker(scene), scene.cast, (await scene.tracked()).take_id

    async def unread(caller):
        return [each.comment.text for each in (await ask("GetAgenda", caller, dancer_id=cast.child.member_id)).unread]

    comment = await ask("AddComment", take_id=take_id, count=5, text="Reach")
    await ask("MarkNotesRead", take_id=take_id)
    assert (await ask("GetNotes", cast.child, take_id=take_id)).unread
    await ask("MarkNotesRead", cast.child, take_id=take_id)
    assert [await unread(each) for each in (cast.child, cast.guardian, cast.teacher)] == [[], ["Reach"], []]
    await ask("ChangeComment", comment_id=comment.comment_id, count=6, text="Reach up")
    assert await unread(cast.child) == ["Reach up"]
    with pytest.raises(ForbiddenError, match="another teacher's"):
        await ask("ChangeComment", cast.owner, comment_id=comment.comment_id, text="Mine now")
    with pytest.raises(NotFoundError):
        await ask("GetNotes", cast.classmate, take_id=take_id)
    await ask("DeleteComment", cast.owner, comment_id=comment.comment_id)
    assert not (await ask("GetNotes", cast.guardian, take_id=take_id)).comments


def segments(**low):
    """Of 16 counts, scored 8 but for a criterion's first counts in `low`."""
    return [
        {
            "counts": [first, first + 3],
            "scores": {"stability": None}
            | {name: 5 if first in low.get(name, ()) else 8 for name in ("timing", "accuracy")},
        }
        for first in (1, 5, 9, 13)
    ]


def test_counts_are_hard_only_where_half_the_class_struggles_with_one_criterion():
    takes = [segments(timing=(5, 9), accuracy=(1,)), segments(timing=(1, 5, 9)), segments(accuracy=(13,)), segments()]
    found = hard_counts(takes)
    assert [(each.first_count, each.struggling_count) for each in found.segments] == [(1, 1), (5, 2), (9, 2), (13, 1)]
    assert [(it.first_count, it.last_count, it.criterion, it.scored_count) for it in found.worst] == [
        (5, 12, "timing", 4)
    ]
    assert not hard_counts([*takes, segments()]).worst


async def test_a_class_page_a_report_and_a_sheet_tell_the_same_story_and_erasure_ends_it(either_scene, tmp_path):
    scene, ask, cast = either_scene, asker(either_scene), either_scene.cast
    child_id, classmate_id = cast.child.member_id, cast.classmate.member_id
    await ask("ChangeMember", member_id=child_id, name="=1+1")
    newcomer_id = (await ask("AddMember", name="<b>", role=Role.ROLE_STUDENT)).member_id
    class_id = (await ask("CreateClass", name="Juniors", dancer_ids=[child_id, classmate_id, newcomer_id])).class_id

    async def danced(overall, days_ago, by=None):
        take = await (scene.recorded(by) if by else scene.tracked())
        scores = {"timing": overall - 1, "accuracy": 8}
        review = {"scores": scores, "overall": overall, "scorer_version": "one", "segments": segments(timing=(9,))}
        await scene.work.SaveReview(
            SaveReviewRequest(take_id=take.take_id, revision=1, review=json.dumps(review), whole=True)
        )
        await scene.backdate(take, days_ago * DAY_S)
        return take

    takes = [await danced(overall, days_ago) for overall, days_ago in ((8, 9), (8, 8), (6, 3), (5, 3))]
    await danced(7, 20, cast.classmate)
    await assign(scene, class_id, -2, from_day=day(-10))
    page = await ask("GetClassOverview", class_id=class_id)
    assert [(each.dancer_id, each.week_take_count, [it.text for it in each.concerns]) for each in page.dancers] == [
        (classmate_id, 0, ["Overdue: “Routine”.", "Has not practised for 20 days."]),
        (newcomer_id, 0, ["Cannot be recorded, since there is no consent."]),
        (child_id, 2, ["Scores in “Routine” are falling. Their weakest point is timing."]),
    ]
    assert page.homework[0].dancers[child_id].state == pb.HOMEWORK_STATE_DONE
    [hard] = page.hard_counts
    assert [(it.first_count, it.criterion, it.struggling_count) for it in hard.worst] == [(9, "timing", 2)]
    with pytest.raises(ForbiddenError):
        await ask("GetClassOverview", cast.child, class_id=class_id)

    for take in takes[2:]:
        await ask("ScoreAsTeacher", take_id=take.take_id, overall=9.5)
    await ask("AddComment", take_id=takes[3].take_id, count=9, text="Much better")
    await ask("SetDancerLevel", dancer_id=child_id, level=LEVEL_BEGINNER)
    assert not (await ask("GetClassOverview", class_id=class_id)).dancers[-1].concerns
    term = {"dancer_id": child_id, "from_day": day(-13), "to_day": day(0)}
    report = await ask("GetTermReport", cast.guardian, **term)
    assert (report.take_count, list(report.days_by_week), list(report.class_names)) == (4, [2, 1], ["Juniors"])
    [lesson] = report.lessons
    assert (lesson.changes["overall"].before, lesson.changes["overall"].after, lesson.best.take.by_teacher) == (
        8,
        9.5,
        True,
    )
    assert report.summary[:3] == [
        "=1+1 practised on 3 days, and worked on one lesson.",
        "All the homework was handed in.",
        "The practice shows most in “Routine”.",
    ]
    assert [each.comment.text for each in report.comments] == ["Much better"]
    assert (await ask("GetTermReport", **term | {"to_day": day(-4)})).take_count == 2
    with pytest.raises(NotFoundError):
        await ask("GetTermReport", cast.guardian, **term | {"dancer_id": classmate_id})

    async def sheet(caller, **fields):
        file = await ask("DownloadScores", caller, **fields)
        return list(openpyxl.load_workbook(io.BytesIO(file.content)).active.iter_rows(min_row=2))

    last = (await sheet(cast.teacher, class_id=class_id))[-1]
    assert (last[0].value, last[0].data_type, last[7].value, last[15].value) == ("=1+1", "s", 9.5, 5)
    assert last[14].value.startswith("Teacher")
    assert [len(await sheet(each)) for each in (cast.owner, cast.guardian, cast.classmate)] == [5, 4, 1]
    assert len(await sheet(cast.owner, dancer_id=child_id, from_day=day(-8), to_day=day(-8))) == 1
    file = await ask("ExportTake", cast.guardian, take_id=takes[0].take_id, format=reports_pb2.MOTION_FORMAT_BVH)
    (tmp_path / file.file_name).write_bytes(file.content)
    assert read_motion(tmp_path / file.file_name).duration_s == pytest.approx(teacher_motion().duration_s)

    async def upkeep(method, **fields):
        await scene.stack.peers.call(CALLS[method], CALLS[method].request(**fields), cast.service, "progress")

    await upkeep("Export", member_id=child_id, export_id=(export_id := new_id()))
    exported = " ".join(await scene.stack.blobs.sizes(export_folder(cast.studio_id, export_id)))
    assert all(f"progress_{table}" in exported for table in ("comments", "enrolments", "dancer_levels"))
    before = datetime.now(UTC) - timedelta(days=3.5)
    await assign(scene, class_id, -6, from_day=day(-10))
    await upkeep("Expire", takes_before=before, videos_before=before)
    assert [it.assignment.due_on for it in (await ask("GetClassOverview", class_id=class_id)).homework] == [day(-2)]
    await upkeep("Erase", member_id=cast.teacher.member_id)
    notes = await ask("GetNotes", cast.child, take_id=takes[3].take_id)
    assert (notes.scorer_name, notes.comments[0].teacher_name, notes.comments[0].text) == ("", "", "Much better")
    await upkeep("Erase", member_id=child_id)
    async with scene.database.reading() as session:
        stored = repr([(await session.execute(select(table))).all() for table in metadata.sorted_tables])
    assert classmate_id in stored
    assert not [gone for gone in (child_id, cast.teacher.member_id, "Much better") if gone in stored]
