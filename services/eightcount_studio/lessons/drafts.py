"""A lesson as it is being edited. It holds no file of its own, only the number of the submission that has them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from google.protobuf.json_format import MessageToDict
from pydantic import BaseModel, BeforeValidator

from eightcount.formats import known_format
from eightcount.lessons.edit import Edit, Marking
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_studio.tables.lessons import LessonRow, LessonVersionRow


class Draft(BaseModel):
    format: Annotated[Literal[1], BeforeValidator(known_format("The lesson"))] = 1
    submission: int
    has_music: bool
    videos: list[dict[str, Any]]
    shows_video: bool
    edit: Edit

    @classmethod
    def prepared(cls, submission: int, facts: pb.PreparedLesson, *, shows_video: bool) -> Self:
        span_s, beats_s = (facts.start_s, facts.end_s), tuple(facts.counts.beats_s)
        return cls(
            submission=submission,
            has_music=facts.has_music,
            videos=[MessageToDict(video) for video in facts.videos],
            shows_video=shows_video,
            edit=Edit(span_s, span_s, beats_s, facts.counts.first_count, beats_s if facts.counts_heard else ()),
        )

    @classmethod
    def of(cls, version: LessonVersionRow) -> Self:
        """A version that was stored without its draft is as the worker made it."""
        if version.draft:
            return cls.model_validate(version.draft)
        facts = pb.PreparedLesson(start_s=version.start_s, end_s=version.end_s, has_music=version.has_music)
        facts.counts.beats_s[:], facts.counts.first_count = version.beats_s, version.first_count
        return cls.prepared(version.submission, facts, shows_video=True)

    def recording(self, lesson: LessonRow) -> LessonVersionRow:
        """All of it, in the shape of a version. It is never stored."""
        return LessonVersionRow(
            lesson_id=lesson.lesson_id,
            version=0,
            studio_id=lesson.studio_id,
            teacher_id=lesson.teacher_id,
            submission=self.submission,
            start_s=self.edit.recorded_s[0],
            end_s=self.edit.recorded_s[1],
            has_music=self.has_music,
            first_count=0,
            beats_s=[],
            videos=self.videos,
        )

    def version(self, lesson: LessonRow, span_s: Iterable[float]) -> LessonVersionRow:
        """As the lesson's newest. The span is from the first frame that is kept to the last."""
        version = self.recording(lesson)
        version.version, version.draft = lesson.version, self.model_dump()
        version.start_s, version.end_s = span_s
        version.videos = self.videos if self.shows_video else []
        if grid := self.edit.grid:
            version.beats_s, version.first_count = grid.beats_s.tolist(), grid.first_count
        return version


def to_markings(markings: Iterable[Marking]) -> pb.Markings:
    message = pb.Markings()
    for marking in markings:
        counts = pb.CountRange(first_count=marking.first_count, last_count=marking.last_count)
        if marking.kind == "section":
            message.sections.add(name=marking.text, counts=counts)
        elif marking.kind == "cue":
            message.cues.add(count=marking.first_count, text=marking.text)
        else:
            message.freestyle.append(counts)
    return message


def markings_of(message: pb.Markings) -> list[Marking]:
    return [
        *(Marking("section", it.counts.first_count, it.counts.last_count, it.name.strip()) for it in message.sections),
        *(Marking("cue", it.count, it.count, it.text.strip()) for it in message.cues),
        *(Marking("freestyle", it.first_count, it.last_count) for it in message.freestyle),
    ]
