"""The socket's JSON messages. docs/api.md tells how they are used."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from eightcount_api.catalog import field_rule
from eightcount_api.ids import ID_PATTERN
from eightcount_api.v1 import bus_pb2, common_pb2, progress_pb2
from eightcount_api.validation import DEFAULT_MAX_ITEMS, MAX_INTEGER
from eightcount_gateway.encoding import encode
from eightcount_gateway.shapes import REQUEST_CONFIG, described_elsewhere, input_shape, reply_shape

_MAX_MARKS = field_rule(common_pb2.Timeline.DESCRIPTOR.fields_by_name["marks"]).max_items

Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
Mark: Any = input_shape(common_pb2.Mark.DESCRIPTOR)
HeadSample: Any = input_shape(bus_pb2.HeadSample.DESCRIPTOR)
Take: Any = reply_shape(progress_pb2.Take.DESCRIPTOR)
Segment: Any = described_elsewhere("ReviewSegment")


class _FromScreen(BaseModel):
    model_config = REQUEST_CONFIG


class Numbered(BaseModel):
    id: int = Field(ge=0, le=MAX_INTEGER, description="Chosen by the screen. The `done` or `error` repeats it")


class PingMessage(_FromScreen):
    type: Literal["ping"]
    sent_s: float = Field(description="On the screen's own clock")


class AckMessage(_FromScreen):
    """The answer to each pose that asks for one."""

    type: Literal["ack"]


class HeadMessage(_FromScreen):
    """Where the headset has been, for the watched rig."""

    type: Literal["head"]
    samples: list[HeadSample] = Field(max_length=DEFAULT_MAX_ITEMS)


class WatchMessage(Numbered, _FromScreen):
    """Replaces any earlier watch."""

    type: Literal["watch"]
    rig_id: Id
    everyone: bool = Field(False, description="Every body in the room, for an owner or teacher")


class UnwatchMessage(Numbered, _FromScreen):
    type: Literal["unwatch"]


class StartMessage(Numbered, _FromScreen):
    """Starts a take, and follows it."""

    type: Literal["start"]
    rig_id: Id
    lesson_id: Id | None = None


class MarksMessage(Numbered, _FromScreen):
    """When the music played. Any mark may be sent again."""

    type: Literal["marks"]
    take_id: Id
    marks: list[Mark] = Field(max_length=_MAX_MARKS)


class FinishMessage(Numbered, _FromScreen):
    """Ends a take, and follows it."""

    type: Literal["finish"]
    take_id: Id
    marks: list[Mark] = Field([], max_length=_MAX_MARKS)
    end_s: float = Field(description="On the shared clock")


class FollowMessage(Numbered, _FromScreen):
    type: Literal["follow"]
    take_id: Id


Request = WatchMessage | UnwatchMessage | StartMessage | MarksMessage | FinishMessage | FollowMessage
ScreenMessage = Annotated[PingMessage | AckMessage | HeadMessage | Request, Field(discriminator="type")]


class FromServer(BaseModel):
    """Made with `model_construct` where a field holds a protobuf message, or text that is JSON already."""

    def text(self) -> str:
        return encode(dict(self))


class PongMessage(FromServer):
    type: Literal["pong"] = "pong"
    sent_s: float
    shared_s: float


class DoneMessage(FromServer):
    type: Literal["done"] = "done"
    id: int
    take: Take | None


class ErrorMessage(FromServer):
    """As REST would refuse it."""

    type: Literal["error"] = "error"
    id: int | None
    status: int
    detail: str
    request_id: str
    retry_after_s: int | None


class RigMessage(FromServer):
    """Whether the watched rig is taking the watch. Sent at first, and on every change."""

    type: Literal["rig"] = "rig"
    rig_id: str
    online: bool
    detail: str = Field(description="Why not, and what to do")


class NoticeMessage(FromServer):
    """From the watched rig to this screen. An empty one takes the last back."""

    type: Literal["notice"] = "notice"
    detail: str


class ScoreMessage(FromServer):
    """A segment's provisional score."""

    type: Literal["score"] = "score"
    take_id: str
    segment: Segment
    overall: float | None = Field(description="Null where the segment was not scored")
    end_s: float
    last_pose_s: float


class TakeMessage(FromServer):
    """A followed take has changed."""

    type: Literal["take"] = "take"
    take: Take


class EndedMessage(FromServer):
    """The rig may no longer be watched, or the take followed."""

    type: Literal["ended"] = "ended"
    rig_id: str | None = None
    take_id: str | None = None
    status: int
    detail: str


ServerMessage = Annotated[
    PongMessage | DoneMessage | ErrorMessage | RigMessage | NoticeMessage | ScoreMessage | TakeMessage | EndedMessage,
    Field(discriminator="type"),
]
