"""The demo's synthetic rehearsals: a couple's, and two of a group of four, sent as motion files."""

import asyncio
from collections.abc import Sequence

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.demo.salsa import Style, salsa_couple
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.lessons_pb2 import Lesson
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalServiceStub
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers

_PLACES_M = ((-0.7, 0.7), (0.7, 0.7), (-2.0, -0.7), (2.0, -0.7))
_SIZES = (1.0, 0.9, 0.85, 0.92)
_FAULTS_LEFT = {"Demo: first run-through": 1.0, "Demo: second run-through": 0.55}


async def add_rehearsals(peers: Peers, blobs: Blobs, owner: Caller, dancer_ids: Sequence[str], lesson: Lesson) -> None:
    rehearsals = peers.stub(RehearsalServiceStub, owner)

    async def add(details: pb.CreateRehearsalRequest, motions: Sequence[Motion], leader_id: str = "") -> None:
        details.source = pb.REHEARSAL_SOURCE_FILES
        rehearsal_id, matches = (await rehearsals.CreateRehearsal(details)).rehearsal_id, []
        for number, (motion, dancer_id) in enumerate(zip(motions, dancer_ids, strict=False), 1):
            slot = await rehearsals.UploadRehearsalFile(pb.RehearsalUpload(rehearsal_id=rehearsal_id, number=number))
            await blobs.put(slot.key, npz_bytes(motion))
            matches.append(pb.TrackMatch(track=number, dancer_id=dancer_id))
        submission = pb.SubmitRehearsalRequest(rehearsal_id=rehearsal_id, file_names=["demo.npz"] * len(matches))
        rehearsal = await rehearsals.SubmitRehearsal(submission)
        while rehearsal.state == pb.REHEARSAL_STATE_TRACKING:
            await asyncio.sleep(0.05)
            rehearsal = await rehearsals.GetRehearsal(pb.RehearsalRequest(rehearsal_id=rehearsal_id))
        matching = pb.MatchRehearsalRequest(rehearsal_id=rehearsal_id, matches=matches, leader_id=leader_id)
        await rehearsals.MatchRehearsal(matching)

    leader, follower, _ = salsa_couple(
        Style(uneven_s=0.02), Style(late_s=(0.11, 0.04, 0.11, 0.04), uneven_s=0.02), eights=8
    )
    await add(pb.CreateRehearsalRequest(title="Demo: salsa basics", bpm=160), [leader, follower], dancer_ids[0])
    for title, left in _FAULTS_LEFT.items():
        await add(pb.CreateRehearsalRequest(title=title, lesson_id=lesson.lesson_id), _group(left))


def _group(left: float) -> list[Motion]:
    """The third dancer is late, and the fourth holds one arm wrongly in the second eight."""
    routine, grid = teacher_motion(), count_grid()
    wrong_arm = faults.wrong_arm(routine, faults.LEFT_ARM, grid.time_s(9), grid.time_s(16.6), degrees=-75 * left)
    dancers = [routine, faults.smaller(routine, 1 - 0.12 * left), faults.late(routine, 0.14 * left), wrong_arm]
    return [
        faults.placed(faults.wobbly(motion, 3 * left, seed=seed), body_scale=size, at_m=at_m)
        for seed, (motion, size, at_m) in enumerate(zip(dancers, _SIZES, _PLACES_M, strict=True))
    ]
