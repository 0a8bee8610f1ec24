"""Rehearsals for tests, of the demo's synthetic dancer, made through the services' own calls."""

from dataclasses import dataclass
from functools import cache

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.catalog import calls
from eightcount_api.tracks import describe_tracks
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_service.rehearsal_files import RehearsalFiles
from tests.services.cast import Cast, new_studio, set_consent
from tests.services.stack import Stack, eventually

CALLS = {call.name: call for call in calls().values()}
EVERYTHING = {"recording": True, "training": True, "keeping_video": True}
VIDEO, SOUND = b"the picture of the whole group", b"the voices of the whole group"


@cache
def danced(place, late_s=0.0, length_s=11.0):
    """Each place has its own spot on the floor and its own noise, so that its bytes can be told from the others'."""
    motion = faults.noisy(faults.late(teacher_motion(), late_s).between(0, length_s), 0.002, seed=place)
    return faults.placed(motion, at_m=(1.5 * place, 0))


def trace_of(motion):
    """What any stored copy of it would hold."""
    return motion.joints_m[50, :4].astype("<f4").tobytes()


@dataclass
class Troupe:
    stack: Stack
    cast: Cast

    @classmethod
    async def of(cls, stack, *, demo=False):
        """The studio keeps videos, and the child and the classmate allow everything."""
        troupe = cls(stack, cast := await new_studio(stack, demo=demo))
        await troupe.ask("ChangeStudio", cast.owner, video_days=30)
        await set_consent(stack, cast.guardian, cast.child, **EVERYTHING)
        await set_consent(stack, cast.classmate, cast.classmate, **EVERYTHING)
        return troupe

    @property
    def pair(self):
        return [self.cast.child, self.cast.classmate]

    async def ask(self, name, caller=None, /, **fields):
        return await self.stack.peers.call(CALLS[name], CALLS[name].request(**fields), caller or self.cast.teacher)

    async def about(self, rehearsal, name="GetRehearsal", caller=None, /, **fields):
        return await self.ask(name, caller, rehearsal_id=rehearsal.rehearsal_id, **fields)

    async def new_adult(self, name):
        added = await self.ask("AddMember", name=name, role=Role.ROLE_STUDENT, minor=False)
        adult = Caller(Role.ROLE_STUDENT, self.cast.studio_id, added.member_id)
        await set_consent(self.stack, adult, adult, **EVERYTHING)
        return adult

    async def submit(self, source, files, **fields):
        rehearsal = await self.ask("CreateRehearsal", source=source, **fields)
        for number, content in enumerate(files.values(), start=1):
            await self.stack.blobs.put((await self.about(rehearsal, "UploadRehearsalFile", number=number)).key, content)
        return await self.about(rehearsal, "SubmitRehearsal", file_names=files)

    async def tracked(self, rehearsal):
        async def done():
            found = await self.about(rehearsal)
            return found if found.state != pb.REHEARSAL_STATE_TRACKING else None

        return await eventually(done, within_s=300)

    async def from_files(self, motions, **fields):
        """Needs the video service."""
        files = {f"Dancer {number}.npz": npz_bytes(motion) for number, motion in enumerate(motions, start=1)}
        return await self.tracked(await self.submit(pb.REHEARSAL_SOURCE_FILES, files, **fields))

    async def filmed(self, motions, lesson_id="", **facts):
        """It stands in for the video worker, which must not be working."""
        rehearsal = await self.submit(pb.REHEARSAL_SOURCE_VIDEO, {"": b"the upload"}, bpm=110, lesson_id=lesson_id)
        files = RehearsalFiles(self.cast.studio_id, rehearsal.rehearsal_id)
        facts = {"video": {"width_px": 640, "height_px": 360}, "has_sound": True} | facts
        blobs = {files.track(number): npz_bytes(motion) for number, motion in enumerate(motions, start=1)}
        blobs |= {files.waiting_film.video: VIDEO, files.waiting_film.sound: SOUND}
        blobs[files.tracks] = pb.RehearsalTracks(tracks=describe_tracks(motions), **facts).SerializeToString()
        for key, content in blobs.items():
            await self.stack.blobs.put(key, content)
        await self.about(rehearsal, "FinishTracking", self.cast.service)
        return await self.about(rehearsal)

    async def match(self, rehearsal, dancers=None, **fields):
        """`dancers` are in the tracks' order, with None for nobody."""
        pairs = enumerate(dancers or self.pair, start=1)
        matches = [{"track": number, "dancer_id": dancer.member_id} for number, dancer in pairs if dancer]
        return await self.about(rehearsal, "MatchRehearsal", matches=matches, **fields)

    async def with_video(self, dancers=None, **facts):
        dancers = dancers or self.pair
        rehearsal = await self.filmed([danced(place) for place in range(len(dancers))], **facts)
        return await self.match(rehearsal, dancers, keep_video=True)
