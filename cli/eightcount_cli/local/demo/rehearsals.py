"""The demo's group: two synthetic rehearsals of four dancers, sent as motion files."""

import asyncio
from collections.abc import Sequence

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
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
    matches = [pb.TrackMatch(track=track, dancer_id=dancer_id) for track, dancer_id in enumerate(dancer_ids, 1)]
    for title, left in _FAULTS_LEFT.items():
        request = pb.CreateRehearsalRequest(source=pb.REHEARSAL_SOURCE_FILES, title=title, lesson_id=lesson.lesson_id)
        rehearsal_id = (await rehearsals.CreateRehearsal(request)).rehearsal_id
        for number, motion in enumerate(_group(left), 1):
            slot = await rehearsals.UploadRehearsalFile(pb.RehearsalUpload(rehearsal_id=rehearsal_id, number=number))
            await blobs.put(slot.key, npz_bytes(motion))
        submission = pb.SubmitRehearsalRequest(rehearsal_id=rehearsal_id, file_names=["demo.npz"] * len(matches))
        rehearsal = await rehearsals.SubmitRehearsal(submission)
        while rehearsal.state == pb.REHEARSAL_STATE_TRACKING:
            await asyncio.sleep(0.05)
            rehearsal = await rehearsals.GetRehearsal(pb.RehearsalRequest(rehearsal_id=rehearsal_id))
        await rehearsals.MatchRehearsal(pb.MatchRehearsalRequest(rehearsal_id=rehearsal_id, matches=matches))


def _group(left: float) -> list[Motion]:
    """The third dancer is late, and the fourth holds one arm wrongly in the second eight."""
    routine, grid = teacher_motion(), count_grid()
    wrong_arm = faults.wrong_arm(routine, faults.LEFT_ARM, grid.time_s(9), grid.time_s(16.6), degrees=-75 * left)
    dancers = [routine, faults.smaller(routine, 1 - 0.12 * left), faults.late(routine, 0.14 * left), wrong_arm]
    return [
        faults.placed(faults.wobbly(motion, 3 * left, seed=seed), body_scale=size, at_m=at_m)
        for seed, (motion, size, at_m) in enumerate(zip(dancers, _SIZES, _PLACES_M, strict=True))
    ]
