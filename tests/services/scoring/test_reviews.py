import base64
import json
import time
import zlib

import numpy as np
import pytest
from google.protobuf.empty_pb2 import Empty

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.scoring.criteria import overall_score
from eightcount.scoring.review import Criterion
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api import subjects
from eightcount_api.conversions import pack_joints, to_timeline
from eightcount_api.errors import NotNowError
from eightcount_api.v1 import bus_pb2, members_pb2, progress_pb2
from eightcount_api.v1.lessons_pb2 import LessonRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.v1.scoring_pb2_grpc import FitServiceStub, ScoringServiceStub
from eightcount_service.identity import Caller
from tests.services.cast import new_lesson, new_rig, new_studio, set_consent
from tests.services.stack import eventually
from tests.services.takes import get_take, import_take, obeying, reviewed


@pytest.fixture
async def cast(stack):
    await stack.start("studio", "progress", "video", "scoring", "advice")
    return await new_studio(stack, demo=True)


@pytest.fixture
async def lesson(stack, cast):
    return await new_lesson(stack, cast)


@pytest.mark.parametrize(("speed", "whole"), [(1.0, True), (0.75, False)])
async def test_a_take_is_reviewed_and_only_a_full_speed_one_is_whole(stack, cast, lesson, speed, whole):
    take = await import_take(stack, cast, lesson, faults.late(teacher_motion(), 0.12), speed=speed)
    take = await reviewed(stack, cast, take)
    review = json.loads(take.review)
    assert (take.whole, review["speed"]) == (whole, speed)
    assert review["lateness_ms"] == pytest.approx(120, abs=15)
    assert min(take.scores, key=take.scores.get) == "timing"

    request = progress_pb2.TakeRequest(take_id=take.take_id)
    payload = json.loads((await stack.stub(ScoringServiceStub, cast.guardian).GetReplay(request)).payload)
    assert all(finding.pop("plain") for finding in payload["review"]["findings"])
    assert {finding.pop("move") for finding in payload["review"]["findings"]} == {None}
    assert payload["review"] | {"advice": None} == review
    assert payload["review"]["advice"]["criterion"] == "timing"
    assert payload["replay"]["student"]


async def test_a_take_that_stops_half_way_is_not_whole(stack, cast, lesson):
    take = await reviewed(stack, cast, await import_take(stack, cast, lesson, teacher_motion().between(0, 12)))
    assert take.scores
    assert not take.whole


async def test_a_running_take_gets_a_score_for_each_segment_as_it_ends(stack, cast, lesson):
    rig, link = await new_rig(stack, cast)
    takes, motion, scores = stack.stub(TakeServiceStub, cast.child), faults.smaller(teacher_motion(), 0.6), []
    sent, start_s = 0, time.time() + 2

    async def hear(message):
        score = bus_pb2.LiveScore.FromString(message.data)
        scores.append(json.loads(score.segment) | {"overall": score.overall if score.HasField("overall") else None})

    async def dance():
        nonlocal sent
        while start_s + motion.times_s[sent] < time.time():
            joints = pack_joints(motion.joints_m[sent], motion.confidence[sent])
            pose = bus_pb2.Pose(time_s=start_s + motion.times_s[sent], joints=joints)
            await link.tell(rig.pose(cast.child.sign_in_id), pose.SerializeToString())
            sent += 1
        return len(scores) >= 3

    async with obeying(rig, link):
        take = await takes.StartTake(progress_pb2.StartTakeRequest(rig_id=rig.rig_id, lesson_id=lesson.lesson_id))
        async with stack.link.listening(subjects.live_score(cast.studio_id, take.take_id), hear):
            timeline = to_timeline(Timeline([Mark(start_s, 0, 1)]))
            await takes.ReportTimeline(progress_pb2.TimelineReport(take_id=take.take_id, timeline=timeline))
            await eventually(dance)
    assert [each["counts"] for each in scores[:3]] == [[1, 4], [5, 8], [9, 12]]
    assert scores[2]["scores"]["scalability"] < 7 < scores[2]["scores"]["timing"]
    assert [each["overall"] for each in scores[:3]] == [overall_score(each["scores"]) for each in scores[:3]]


async def test_a_lessons_stage_has_its_teacher_standing_on_the_floor_from_start_to_end(stack, cast, lesson):
    scoring = stack.stub(ScoringServiceStub, cast.child)
    stage = await scoring.GetLessonStage(LessonRequest(lesson_id=lesson.lesson_id))
    steps = np.frombuffer(zlib.decompress(base64.b64decode(stage.teacher)), "<i2").cumsum(dtype=np.int16)
    heights_m = dict(zip(stage.points, steps.reshape(len(stage.points), 3, -1)[:, 1] * stage.step_m, strict=True))
    assert stage.start_s == lesson.start_s
    assert stage.start_s + len(heights_m["head"]) / stage.fps == pytest.approx(lesson.end_s, abs=0.07)
    assert np.median([heights_m["l_toe"], heights_m["l_shoulder"]], axis=1) == pytest.approx([0.035, 1.4], abs=0.1)


async def test_a_fit_uses_only_consenting_dancers_rescores_old_takes_and_can_be_undone(stack, cast):
    """The teacher is simulated: they take twice as many points off as we do."""
    teacher = teacher_motion().between(0, count_grid().time_s(13))
    lesson, random, takes, dancers = await new_lesson(stack, cast, teacher), np.random.default_rng(0), [], []
    for number in range(8):
        request = members_pb2.AddMemberRequest(name=f"Dancer {number}", role=Role.ROLE_STUDENT, minor=False)
        member = await stack.stub(MemberServiceStub, cast.owner).AddMember(request)
        dancers.append(Caller(Role.ROLE_STUDENT, cast.studio_id, member.member_id))
        for _ in range(3):
            motion = faults.late(faults.smaller(teacher, random.uniform(0.7, 1)), random.uniform(0, 0.12))
            takes.append(await import_take(stack, cast, lesson, motion, dancer=dancers[-1]))
    takes = [await reviewed(stack, cast, take) for take in takes]
    for take in takes:
        scores = {name: max(2 * take.scores[name] - 10, 1) for name in (Criterion.TIMING, Criterion.SCALABILITY)}
        await stack.stub(TakeServiceStub, cast.teacher).RateTake(
            progress_pb2.Rating(take_id=take.take_id, scores=scores)
        )
    fits = stack.stub(FitServiceStub, cast.teacher)
    standard = await fits.GetScorer(Empty())
    refused = await fits.FitScorer(Empty())
    assert (refused.accepted, refused.ratings, refused.ratings_needed) == (False, 0, 20)

    for dancer in dancers:
        await set_consent(stack, dancer, dancer, recording=True, training=True)
    fitting = await fits.FitScorer(Empty())
    assert (fitting.accepted, fitting.ratings) == (True, 24)
    assert fitting.agreements[0].fitted.mae < fitting.agreements[0].standard.mae / 2
    assert await stack.stub(FitServiceStub, (await new_studio(stack)).teacher).GetScorer(Empty()) == standard

    async def all_by(version):
        now = [await get_take(stack, cast, take) for take in takes]
        return now if {json.loads(take.review)["scorer_version"] for take in now} == {version} else None

    fitted = (await fits.GetScorer(Empty())).scorer_version
    rescored = await eventually(lambda: all_by(fitted))
    assert np.mean([take.scores["timing"] for take in rescored]) < np.mean([t.scores["timing"] for t in takes]) - 0.5

    assert await fits.UndoFit(Empty()) == standard
    assert await eventually(lambda: all_by(standard.scorer_version)) == takes
    with pytest.raises(NotNowError, match="already uses the standard"):
        await fits.UndoFit(Empty())
