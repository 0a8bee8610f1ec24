"""A zip of rated takes, their lessons and their table, which `eightcount evaluate` reads once it is unpacked."""

import asyncio
import io
import json
import zipfile
from contextlib import suppress
from typing import Any

from google.protobuf.empty_pb2 import Empty

from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.v1.lessons_pb2 import LessonRequest
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_progress.ratings.marks import WHOLE
from eightcount_progress.ratings.rated import rated_takes
from eightcount_progress.ratings.scheme import EVALUATION_COLUMNS, names_for, scheme_of
from eightcount_progress.studio import Studio
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

# It is made in memory, and sent as one reply.
MAX_BYTES = 40 * 10**6
MAX_TAKES = 1000
_NOTHING = "No whole take of a dancer who allows training has been rated yet. Rate some, and download again."


async def evaluation_set(runtime: Runtime, caller: Caller) -> bytes:
    """The last rated first, as many as fit. Dancers and lessons are numbered, not named."""
    consents = await Studio(runtime, caller.studio_id).members.ListTrainingConsents(Empty())
    async with runtime.database.reading() as session:
        scheme, takes = await scheme_of(session, caller.studio_id), await rated_takes(session, caller.studio_id)
    consenting_ids, wanted = set(consents.member_ids), {}
    for take in takes:
        if take.dancer_id in consenting_ids and (points := take.mean_points(WHOLE)):
            wanted[take.take_id] = points
    packing, done = _Packing(runtime, caller), 0
    for take_id, points in list(wanted.items())[:MAX_TAKES]:
        if sum(map(len, packing.files.values())) > MAX_BYTES:
            break
        done += 1
        with suppress(NotFoundError):
            await packing.add(take_id, points)
    if not packing.files:
        raise NotNowError(_NOTHING)
    if done < len(wanted):
        packing.files["README.txt"] = f"Only the last {done} of {len(wanted)} rated takes fit in this file.\n".encode()
    # By key, since that is how `evaluate` knows the six criteria, whatever the studio calls them.
    used = {key for row in packing.rows for key in row}
    criteria = [key for key in names_for(scheme, used) if key in used and key not in EVALUATION_COLUMNS]
    return await asyncio.to_thread(packing.zipped, [*EVALUATION_COLUMNS, *criteria])


class _Packing:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self._blobs, self._takes = runtime.blobs, runtime.peers.stub(TakeServiceStub, caller)
        self._lessons = runtime.peers.stub(LessonServiceStub, Caller.service(caller.studio_id))
        self._dancer_names: dict[str, str] = {}
        self._lesson_names: dict[tuple[str, int], str] = {}
        self.files: dict[str, bytes] = {}
        self.rows: list[dict[str, Any]] = []

    async def add(self, take_id: str, points: dict[str, float]) -> None:
        take = await self._takes.GetTake(request := TakeRequest(take_id=take_id))
        if not take.lesson_id:
            return
        lesson, file = await self._lesson(take.lesson_id, take.lesson_version), f"takes/{take_id}.npz"
        self.files[file] = await self._blobs.get((await self._takes.DownloadMotion(request)).key)
        dancer = self._dancer_names.setdefault(take.dancer_id, f"dancer {len(self._dancer_names) + 1}")
        review = json.loads(take.review or "{}")
        offset_s = None if review.get("aligned_by") == "motion" else review.get("offset_s")
        self.rows.append(points | {"file": file, "dancer": dancer, "lesson": lesson, "offset_s": offset_s})

    def zipped(self, columns: list[str]) -> bytes:
        from eightcount.spreadsheet import xlsx_bytes

        table = xlsx_bytes({"Ratings": [columns, *([row.get(each) for each in columns] for row in self.rows)]})
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, content in {"ratings.xlsx": table, **self.files}.items():
                archive.writestr(name, content)
        return file.getvalue()

    async def _lesson(self, lesson_id: str, version: int) -> str:
        if (lesson_id, version) not in self._lesson_names:
            material = await self._lessons.GetLessonMaterial(LessonRequest(lesson_id=lesson_id, version=version))
            name, beats_s = f"lesson-{len(self._lesson_names) + 1}", material.lesson.counts.beats_s
            self.files[file := f"lessons/{name}.npz"] = await self._blobs.get(material.motion_key)
            bpm = min(max(60 * (len(beats_s) - 1) / (beats_s[-1] - beats_s[0]), 40), 240) if beats_s[1:] else None
            self.rows.append({"file": file, "dancer": "teacher", "lesson": name, "is_reference": 1, "bpm": bpm})
            self._lesson_names[lesson_id, version] = name
        return self._lesson_names[lesson_id, version]
