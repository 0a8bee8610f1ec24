"""KeyPoseService: the key poses of lessons and takes, drawn."""

from pathlib import Path

from eightcount.moves.examples import Dance
from eightcount.moves.key_poses import key_poses, thumbnails
from eightcount.music.grid import CountGrid
from eightcount_api.conversions import count_grid_of
from eightcount_api.errors import UnavailableError
from eightcount_api.v1 import moves_pb2 as pb
from eightcount_api.v1.lessons_pb2 import LessonMaterial, ListLessonsRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_scoring.moves.dances import Dances
from eightcount_scoring.moves.derived import Derivations
from eightcount_scoring.moves.figures import figures_at
from eightcount_scoring.tables.moves import KeyPosesRow
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop

# Change it whenever the same lesson would get other poses or figures.
_METHOD = "key-poses-1"
_THUMBNAILS = 4
_LONGEST_WAIT_S = 50


class KeyPoses:
    def __init__(self, runtime: Runtime, dances: Dances) -> None:
        self._runtime, self._dances = runtime, dances
        # Two queues, so that a lesson that someone has opened passes those of a list.
        self._listed, self._opened = (Derivations(runtime, dances, KeyPosesRow) for _ in range(2))

    async def list_thumbnails(self, request: ListLessonsRequest, caller: Caller) -> pb.Thumbnails:
        page = await self._runtime.peers.stub(LessonServiceStub, caller).ListLessons(request)
        versions = [(lesson.lesson_id, lesson.version) for lesson in page.lessons if lesson.version]
        found = await self._listed.of(caller.studio_id, versions, _METHOD, self._of_lesson)
        reply = pb.Thumbnails(next_page_token=page.next_page_token, updating=any(each.updating for each in found))
        for (lesson_id, _), known in zip(versions, found, strict=True):
            poses = pb.KeyPoses.FromString(known.message).poses
            reply.thumbnails.add(lesson_id=lesson_id, figures=[pose.figure for pose in poses if pose.thumbnail])
        return reply

    async def get_lesson_key_poses(self, request: pb.LessonVersion, caller: Caller) -> pb.KeyPoses:
        lesson = await self._dances.lesson_for(caller, request.lesson_id, request.version)
        versions = [(lesson.lesson_id, lesson.version)]
        [known] = await self._opened.of(caller.studio_id, versions, _METHOD, self._of_lesson, _LONGEST_WAIT_S)
        if known.updating:
            raise UnavailableError("The key poses are still being found. Try again in a moment.")
        return pb.KeyPoses.FromString(known.message)

    async def get_take_key_poses(self, request: TakeRequest, caller: Caller) -> pb.KeyPoses:
        work = await self._dances.take_for(caller, request.take_id)
        async with self._runtime.turns.of(caller.studio_id):
            return await off_the_loop(_drawn, await self._dances.of_take(work), None, None)

    async def _of_lesson(self, material: LessonMaterial) -> pb.KeyPoses:
        dance = await self._dances.of_lesson(material)
        async with self._runtime.blobs.local_copy_if_any(material.sound_key) as sound:
            return await off_the_loop(_drawn, dance, sound, count_grid_of(material.lesson.counts))


def _drawn(dance: Dance, sound: Path | None, grid: CountGrid | None) -> pb.KeyPoses:
    from eightcount.music.audio import read_audio

    poses = key_poses(dance.motion, dance.footage, read_audio(sound) if sound else None)
    if grid:
        poses = [pose for pose in poses if _count_of(pose.time_s, grid) >= 1]
    chosen_s = {pose.time_s for pose in thumbnails(poses, dance.motion, _THUMBNAILS)}
    times_s = [pose.time_s for pose in poses]
    drawn = pb.KeyPoses(from_video=dance.footage is not None)
    for time_s, figure in zip(times_s, figures_at(dance.motion, times_s), strict=True):
        count = _count_of(time_s, grid) if grid else None
        drawn.poses.add(time_s=round(time_s, 3), count=count, figure=figure, thumbnail=time_s in chosen_s)
    return drawn


def _count_of(time_s: float, grid: CountGrid) -> float:
    return round(2 * grid.count_at(time_s)) / 2
