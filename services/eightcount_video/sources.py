"""What goes into preparing a lesson, and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path

from eightcount_api.v1.common_pb2 import CountGrid, Timeline
from eightcount_api.v1.lessons_pb2 import PreparedLesson


@dataclass(slots=True)
class LessonSources:
    bpm: float | None
    paths: dict[str, Path] = field(default_factory=dict)  # one of video, motion and take; perhaps music and counts
    names: dict[str, str] = field(default_factory=dict)  # what the teacher calls each path
    # Of a take: when its music played, and the counts of the lesson that it was danced to.
    timeline: Timeline = field(default_factory=Timeline)
    played_counts: CountGrid = field(default_factory=CountGrid)


@dataclass(frozen=True, slots=True)
class Prepared:
    """The files are empty where the lesson has no such thing."""

    facts: PreparedLesson
    motion: bytes
    sound: bytes
    music: bytes
    counts: bytes
    front_video: Path | None
