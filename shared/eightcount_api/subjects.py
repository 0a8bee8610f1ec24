"""NATS subjects, each of which names its studio. proto/eightcount_api/v1/bus.proto has their messages."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from eightcount_api.ids import is_id

ANY = "*"
# A rig's credential allows no larger message.
MAX_RIG_MESSAGE_BYTES = 256 * 1024


class Event(StrEnum):
    """An event is its subject and nothing else. Whoever gets one asks the owner how things stand now."""

    TAKE_STARTED = "take_started"
    TAKE_UPLOADED = "take_uploaded"
    TAKE_RECORDED = "take_recorded"
    TAKE_OUTDATED = "take_outdated"  # its review is by another scorer than the studio's
    TAKE_REVIEWED = "take_reviewed"
    TAKE_FAILED = "take_failed"
    TAKE_DELETED = "take_deleted"
    LESSON_SUBMITTED = "lesson_submitted"
    REHEARSAL_SUBMITTED = "rehearsal_submitted"
    REHEARSAL_DELETED = "rehearsal_deleted"  # or one of its takes


@dataclass(frozen=True, slots=True)
class RigSubjects:
    """A rig may publish under `tell` and `ask`, and hear `command`, `head` and its own inbox."""

    studio_id: str
    rig_id: str

    @classmethod
    def of(cls, subject: str) -> Self:
        _, studio_id, _, rig_id, *_ = subject.split(".")
        return cls(studio_id, rig_id)

    @property
    def told(self) -> str:
        return self._subject("tell.>")

    @property
    def asked(self) -> str:
        return self._subject("ask.>")

    @property
    def inbox(self) -> str:
        return f"_INBOX_{_token(self.rig_id)}"

    @property
    def health(self) -> str:
        """RigHealth"""
        return self._subject("tell.health")

    def pose(self, screen_id: str) -> str:
        """Pose"""
        return self._subject(f"tell.pose.{_token(screen_id)}")

    def notice(self, screen_id: str) -> str:
        """Notice"""
        return self._subject(f"tell.notice.{_token(screen_id)}")

    @property
    def clock(self) -> str:
        """An empty request, which a gateway answers with a ClockReading."""
        return self._subject("ask.clock")

    def chunk(self, take_id: str) -> str:
        """Chunk, which JetStream acknowledges."""
        return self._subject(f"ask.spool.chunk.{_token(take_id)}")

    def walk(self, calibration_id: str) -> str:
        """WalkPart, which JetStream acknowledges."""
        return self._subject(f"ask.spool.walk.{_token(calibration_id)}")

    @property
    def spooled(self) -> str:
        return self._subject("ask.spool.>")

    @property
    def command(self) -> str:
        """RigCommand, which the rig answers with a RigReply."""
        return self._subject("command")

    @property
    def head(self) -> str:
        """HeadSamples"""
        return self._subject("head")

    def _subject(self, ending: str) -> str:
        return f"studio.{_token(self.studio_id)}.rig.{_token(self.rig_id)}.{ending}"


EVERY_RIG = RigSubjects(ANY, ANY)


def event(studio_id: str, kind: Event | None, item_id: str) -> str:
    """With no `kind`, every event of that take or lesson."""
    return f"studio.{_token(studio_id)}.event.{kind or ANY}.{_token(item_id)}"


def timeline(studio_id: str, take_id: str) -> str:
    """The whole Timeline, from progress, whenever it changes."""
    return f"studio.{_token(studio_id)}.take.{_token(take_id)}.timeline"


def live_score(studio_id: str, take_id: str) -> str:
    """LiveScore"""
    return f"studio.{_token(studio_id)}.take.{_token(take_id)}.score"


def studio_of(subject: str) -> str:
    return subject.split(".", 2)[1]


def item_of(subject: str) -> str:
    """The take, lesson, calibration or screen that a subject ends in. A rig may have put anything there."""
    return subject.rpartition(".")[2]


def _token(an_id: str) -> str:
    if an_id != ANY and not is_id(an_id):
        raise ValueError("only an id may go into a subject")
    return an_id
