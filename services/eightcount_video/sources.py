"""What goes into preparing a lesson, and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_api.v1.common_pb2 import CountGrid, Timeline

Viewpoint: TypeAlias = pb.Viewpoint.ValueType


@dataclass(slots=True)
class LessonSources:
    bpm: float | None
    # Videos, or a motion or a take; perhaps music and counts. "playback" is the music as an MP3 that is fit already.
    paths: dict[str, Path] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # what the teacher calls each path
    # Of a take: when its music played, and the counts of the lesson that it was danced to.
    timeline: Timeline = field(default_factory=Timeline)
    played_counts: CountGrid = field(default_factory=CountGrid)
    # Of a video: whether the teacher is asked which of several people they are, and their answer.
    asks: bool = False
    chosen: pb.Place | None = None
    # How far the work is. The thread that prepares it writes here.
    step: pb.PreparationStep.ValueType = pb.PREPARATION_STEP_WAITING
    share: float = 0.0


@dataclass(frozen=True, slots=True)
class Prepared:
    """The files are empty where the lesson has no such thing."""

    facts: pb.PreparedLesson
    motion: bytes
    sound: bytes
    music: bytes
    counts: bytes
    descriptors: bytes
    videos: dict[Viewpoint, Path]
