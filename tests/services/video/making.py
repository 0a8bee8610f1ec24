"""Lessons and homework, made as a teacher and a student make them."""

from pathlib import Path

from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub, TakeWorkServiceStub
from tests.services.stack import eventually


class Draft:
    @classmethod
    async def of(cls, stack, teacher, title="Routine"):
        draft = cls()
        draft.stack, draft.calls = stack, stack.stub(LessonServiceStub, teacher)
        draft.lesson_id = (await draft.calls.CreateLesson(pb.CreateLessonRequest(title=title))).lesson_id
        draft.request = pb.LessonRequest(lesson_id=draft.lesson_id)
        return draft

    async def upload(self, **files):
        """Each is a path, or a name and bytes. Returns their keys."""
        keys = []
        for kind, file in files.items():
            name, content = (file.name, file) if isinstance(file, Path) else file
            request = pb.LessonUpload(lesson_id=self.lesson_id, kind=f"LESSON_FILE_{kind.upper()}", file_name=name)
            keys.append((await self.calls.UploadLessonFile(request)).key)
            await self.stack.blobs.put(keys[-1], content)
        return keys

    async def submit(self, **fields):
        return await self.calls.SubmitLesson(pb.SubmitLessonRequest(lesson_id=self.lesson_id, **fields))

    async def settled(self):
        async def lesson():
            found = await self.calls.GetLesson(self.request)
            return None if found.preparing else found

        return await eventually(lesson, within_s=300)

    async def prepare(self, bpm=0, take_id="", draft=False, **files):
        await self.upload(**files)
        await self.submit(bpm=bpm, take_id=take_id, draft=draft)
        return await self.settled()

    async def edit(self, **fields):
        return await self.calls.EditLessonDraft(pb.EditDraftRequest(lesson_id=self.lesson_id, **fields))

    async def publish(self, **fields):
        return await self.calls.PublishLesson(pb.PublishRequest(lesson_id=self.lesson_id, **fields))


async def hand_in(stack, dancer, lesson_id, video):
    takes = stack.stub(TakeServiceStub, dancer)
    take = await takes.StartHomework(progress_pb2.StartHomeworkRequest(lesson_id=lesson_id))
    request = progress_pb2.TakeRequest(take_id=take.take_id)
    await stack.blobs.put((await takes.UploadVideo(request)).key, video)
    await takes.HandIn(request)
    return request


async def captured(stack, cast, request):
    """The take's TakeWork, once it has its motion or has failed."""

    async def work():
        found = await stack.stub(TakeWorkServiceStub, cast.service).GetTakeWork(request)
        return found if found.take.state > progress_pb2.TAKE_STATE_CAPTURING else None

    return await eventually(work, within_s=300)
