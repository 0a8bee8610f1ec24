"""From uploads to takes. The dancers are synthetic."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import update

from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.motion import Motion
from eightcount_api.conversions import time_of
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.progress_pb2 import TAKE_SOURCE_FILE
from eightcount_progress.tables.rehearsals import RehearsalRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from tests.services.cast import new_lesson, set_consent
from tests.services.rehearsals.troupe import SOUND, VIDEO, Troupe, danced, trace_of
from tests.services.stack import eventually, files_holding
from tests.services.takes import reviewed


async def test_matching_makes_reviewed_takes_and_leaves_nothing_of_anyone_else(stack):
    await stack.start("studio", "progress", "video", "scoring")
    troupe, folder = await Troupe.of(stack), stack.settings.folder
    cast, lesson = troupe.cast, await new_lesson(stack, troupe.cast, danced(0))
    motions = [danced(1), danced(2), danced(3, late_s=0.1)]
    rehearsal = await troupe.from_files(motions, lesson_id=lesson.lesson_id)
    assert [(track.label, round(track.x_m / 1.5)) for track in rehearsal.tracks] == [
        (f"Dancer {place}.npz", place) for place in (1, 2, 3)
    ]
    assert files_holding(folder, trace_of(motions[1]))

    added = await troupe.ask("AddMember", name="Newcomer", role=Role.ROLE_STUDENT)
    with pytest.raises(NotNowError, match="no consent to recording Newcomer"):
        await troupe.match(rehearsal, [cast.child, Caller(Role.ROLE_STUDENT, member_id=added.member_id)])
    with pytest.raises(NotFoundError):
        await troupe.match(rehearsal, [cast.child, (await Troupe.of(stack)).cast.child])
    with pytest.raises(InvalidError, match="in view at the same time"):
        await troupe.match(rehearsal, [cast.classmate, cast.child, cast.child])
    with pytest.raises(InvalidError, match="at least two"):
        await troupe.match(rehearsal, [cast.child])
    assert not (await troupe.ask("ListTakes")).takes
    assert not files_holding(folder / "blobs" / "studios" / cast.studio_id / "members", trace_of(motions[0]))

    matched = await troupe.match(rehearsal, [cast.child, None, cast.classmate], leader_id=cast.child.member_id)
    assert matched == await troupe.match(rehearsal, [cast.child, None, cast.classmate])
    assert (matched.state, matched.leader_id) == (pb.REHEARSAL_STATE_READY, cast.child.member_id)
    assert not files_holding(folder, trace_of(motions[1]), "Dancer 2.npz")
    assert len(files_holding(folder, trace_of(motions[0]))) == 1
    takes = [await reviewed(stack, cast, dancer) for dancer in matched.dancers]
    assert all(take.source == TAKE_SOURCE_FILE and take.overall > 8 for take in takes)

    assert [take.take_id for take in (await troupe.ask("ListTakes", cast.guardian)).takes] == [takes[0].take_id]
    for family in (cast.child, cast.guardian):
        for call in ("GetRehearsal", "DownloadRehearsalVideo"):
            with pytest.raises(ForbiddenError):
                await troupe.about(matched, call, family)

    for files, failure in [
        ({"Solo.npz": npz_bytes(danced(1))}, "Solo.npz: it holds only one dancer."),
        ({"A.npz": npz_bytes(danced(1)), "Essay.docx": b"my essay"}, "Essay.docx: it is not a motion file."),
        ({"": b"my essay"}, "The video: "),
    ]:
        source = pb.REHEARSAL_SOURCE_VIDEO if "" in files else pb.REHEARSAL_SOURCE_FILES
        assert (await troupe.tracked(await troupe.submit(source, files))).failure.startswith(failure)
    await eventually(lambda: not files_holding(folder, b"my essay"))


async def test_a_video_is_kept_only_if_everyone_in_it_is_matched_and_allows_it(stack):
    await stack.start("studio", "progress")
    troupe = await Troupe.of(stack)

    async def is_kept(tracks=2, keep_video=True, **facts):
        rehearsal = await troupe.filmed([danced(place) for place in range(tracks)], **facts)
        assert not files_holding(stack.settings.folder, b"the upload")
        matched = await troupe.match(rehearsal, keep_video=keep_video)
        copies = files_holding(stack.settings.folder, VIDEO, SOUND)
        assert len(copies) == 2 * matched.HasField("video")
        await troupe.about(matched, "DeleteRehearsal")
        assert not files_holding(stack.settings.folder, VIDEO, SOUND)
        return bool(copies)

    assert await is_kept()
    assert not await is_kept(keep_video=False)
    assert not await is_kept(tracks=3)
    assert not await is_kept(bystanders=1)
    await troupe.ask("ChangeStudio", troupe.cast.owner, video_days=0)
    assert not await is_kept()
    await troupe.ask("ChangeStudio", troupe.cast.owner, video_days=30)
    await set_consent(stack, troupe.cast.guardian, troupe.cast.child, recording=True)
    assert not await is_kept()


async def test_someone_who_left_and_came_back_is_one_take_and_what_is_not_matched_in_time_goes(stack, monkeypatch):
    monkeypatch.setattr("eightcount_progress.service.SWEEP_S", 0.1)
    await stack.start("studio", "progress")
    troupe, whole = await Troupe.of(stack), danced(0)
    early = Motion.from_joints(whole.times_s, np.where(whole.times_s[:, None, None] < 4, whole.joints_m, np.nan))
    rehearsal = await troupe.filmed([early, danced(1), whole.between(6, 11)])
    assert [round(track.seen_share, 1) for track in rehearsal.tracks] == [0.4, 1, 0.5]
    matched = await troupe.match(rehearsal, [*troupe.pair, troupe.cast.child])
    stored = await stack.blobs.get((await troupe.ask("DownloadMotion", take_id=matched.dancers[0].take_id)).key)
    away = (whole.times_s >= 4) & (whole.times_s < 6)
    expected = np.where(away[:, None, None], np.nan, whole.joints_m)
    np.testing.assert_allclose(motion_from_npz_bytes(stored).joints_m, expected, atol=1e-5)

    long = [Motion(np.array([0.0, 900]), whole.joints_m[:2], whole.confidence[:2])] * 7
    too_much, dancers = await troupe.filmed(long), [Caller(Role.ROLE_STUDENT, member_id=new_id()) for _ in long]
    with pytest.raises(InvalidError, match="over the limit of 90 minutes"):
        await troupe.match(too_much, dancers)
    await troupe.about(too_much, "DeleteRehearsal")

    forgotten = await troupe.submit(pb.REHEARSAL_SOURCE_VIDEO, {"": b"the upload"})
    stranger = replace(whole, joints_m=whole.joints_m + 7)
    unmatched = await troupe.filmed([stranger, danced(1)])
    assert time_of(unmatched.expires_at) - now() < timedelta(days=1)
    assert files_holding(stack.settings.folder, trace_of(stranger))

    async def make_due():
        async with stack.runtimes["progress"].database.locking("test") as session:
            await session.execute(
                update(RehearsalRow).filter_by(rehearsal_id=unmatched.rehearsal_id).values(due_at=now())
            )

    await make_due()
    await eventually(lambda: not files_holding(stack.settings.folder, trace_of(stranger), VIDEO))
    assert "not matched within a day" in (await troupe.about(unmatched)).failure
    await make_due()

    async def listed_only(*rehearsals):
        listed = (await troupe.ask("ListRehearsals")).rehearsals
        return [each.rehearsal_id for each in listed] == [each.rehearsal_id for each in rehearsals]

    await eventually(lambda: listed_only(forgotten, matched))
    with pytest.raises(NotFoundError):
        await troupe.about(unmatched, "FinishTracking", troupe.cast.service)
