"""The demo's lessons, cut from its synthetic routine."""

import asyncio

from eightcount.demo.routine import COUNTS, count_grid, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.motion.files.npz import npz_bytes
from eightcount.music.audio import wav_bytes
from eightcount.music.labels import labels_text
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.moves_pb2 import LessonExampleRequest
from eightcount_api.v1.moves_pb2_grpc import MoveServiceStub
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers

_EIGHTS = ("Punches", "Robot arms", "Drop and balance", "Box step")
_CUES = {
    1: "Step left and punch",
    5: "Now to the right",
    9: "Wide feet, square elbows",
    13: "One slow sweep",
    17: "Drop low",
    21: "Knee up, and hold",
    25: "Step forwards",
    29: "Punch, punch, pose",
}
_MOVES = {"Step and punch": (1, 4), "Robot arms": (9, 12), "Box step": (25, 28)}
_LAST_POSE_S = 0.2


async def add_lesson(peers: Peers, blobs: Blobs, owner: Caller, title: str, counts: int) -> pb.Lesson:
    lessons, end_s = peers.stub(LessonServiceStub, owner), count_grid().time_s(counts + 1) + _LAST_POSE_S
    lesson_id = (await lessons.CreateLesson(pb.CreateLessonRequest(title=title))).lesson_id
    for kind, name, content in (
        (pb.LESSON_FILE_MOTION, "routine.npz", npz_bytes(teacher_motion().between(0, end_s))),
        (pb.LESSON_FILE_MUSIC, "music.wav", wav_bytes(recorded_music(0, end_s))),
        (pb.LESSON_FILE_COUNTS, "counts.txt", labels_text(count_grid()).encode()),
    ):
        slot = await lessons.UploadLessonFile(pb.LessonUpload(lesson_id=lesson_id, kind=kind, file_name=name))
        await blobs.put(slot.key, content)
    lesson = await lessons.SubmitLesson(pb.SubmitLessonRequest(lesson_id=lesson_id, draft=True))
    while lesson.preparing:
        await asyncio.sleep(0.1)
        lesson = await lessons.GetLesson(pb.LessonRequest(lesson_id=lesson_id))
    await lessons.EditLessonDraft(pb.EditDraftRequest(lesson_id=lesson_id, markings=_markings(counts)))
    published: pb.Lesson = await lessons.PublishLesson(pb.PublishRequest(lesson_id=lesson_id))
    if counts == COUNTS:
        await _name_moves(peers.stub(MoveServiceStub, owner), lesson_id)
    return published


async def _name_moves(moves: MoveServiceStub, lesson_id: str) -> None:
    for name, (first, last) in _MOVES.items():
        counts = pb.CountRange(first_count=first, last_count=last)
        await moves.MarkLessonExample(LessonExampleRequest(lesson_id=lesson_id, name=name, counts=counts))


def _markings(counts: int) -> pb.Markings:
    return pb.Markings(
        sections=[
            pb.Section(name=name, counts=pb.CountRange(first_count=first, last_count=first + 7))
            for first, name in zip(range(1, counts, 8), _EIGHTS, strict=False)
        ],
        cues=[pb.Cue(count=count, text=text) for count, text in _CUES.items() if count <= counts],
    )
