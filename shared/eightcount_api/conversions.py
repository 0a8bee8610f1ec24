"""The library's values to messages and back. What cannot be such a value raises InvalidError."""

from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np
from google.protobuf.timestamp_pb2 import Timestamp
from pydantic import TypeAdapter
from pydantic_core import from_json

from eightcount.arrays import FloatArray
from eightcount.formats import check_format
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.music.grid import CountGrid
from eightcount.scoring.levels import Level
from eightcount.scoring.review import REVIEW_FORMAT, Review
from eightcount.timing.clock import RoundTrip
from eightcount.timing.timeline import Mark, Timeline
from eightcount.vision.track import PoseTrack
from eightcount_api.errors import InvalidError
from eightcount_api.v1 import bus_pb2, common_pb2

# No room is this large, and arithmetic on far larger numbers overflows.
_MAX_REACH_M = 1000
_REVIEW = TypeAdapter(Review)


def pack_joints(joints_m: FloatArray, confidence: FloatArray) -> bytes:
    """Of one pose, or of many."""
    return np.concatenate([joints_m, confidence[..., None]], axis=-1, dtype="<f4").tobytes()


def unpack_joints(data: bytes, frames: int) -> tuple[FloatArray, FloatArray]:
    """(frames, 33, 3) joints and (frames, 33) confidence."""
    rows = _rows(data, frames, 4)
    seen = (np.abs(rows[..., :3]) < _MAX_REACH_M).all(axis=-1) & (rows[..., 3] > 0)
    return np.where(seen[..., None], rows[..., :3], np.nan), np.where(seen, np.minimum(rows[..., 3], 1), 0)


def to_chunk(motion: Motion, *, index: int, last: bool, clock_id: str, track: int = 0) -> bus_pb2.Chunk:
    times_s, joints = motion.times_s.astype("<f8").tobytes(), pack_joints(motion.joints_m, motion.confidence)
    return bus_pb2.Chunk(index=index, last=last, clock_id=clock_id, track=track, times_s=times_s, joints=joints)


def motion_of(chunk: bus_pb2.Chunk) -> Motion:
    """On the rig's clock."""
    times_s = _times_s(chunk.times_s)
    return Motion(times_s, *unpack_joints(chunk.joints, len(times_s)))


def to_round_trips(round_trips: Iterable[RoundTrip]) -> list[bus_pb2.RoundTrip]:
    return [bus_pb2.RoundTrip(sent_s=it.sent_s, shared_s=it.shared_s, received_s=it.received_s) for it in round_trips]


def round_trips_of(messages: Iterable[bus_pb2.RoundTrip]) -> list[RoundTrip]:
    return [RoundTrip(each.sent_s, each.shared_s, each.received_s) for each in messages]


def to_camera_track(camera: str, track: PoseTrack) -> bus_pb2.CameraTrack:
    keypoints = np.concatenate([track.keypoints_px, track.confidence[..., None], track.world_m], axis=-1, dtype="<f4")
    return bus_pb2.CameraTrack(
        camera=camera,
        width_px=track.width_px,
        height_px=track.height_px,
        times_s=track.times_s.astype("<f8").tobytes(),
        keypoints=keypoints.tobytes(),
    )


def pose_track_of(message: bus_pb2.CameraTrack) -> PoseTrack:
    times_s = _times_s(message.times_s)
    rows = _rows(message.keypoints, len(times_s), 6)
    return PoseTrack(times_s, rows[..., :2], rows[..., 2], rows[..., 3:], message.width_px, message.height_px)


def to_count_grid(grid: CountGrid | None) -> common_pb2.CountGrid | None:
    return common_pb2.CountGrid(beats_s=grid.beats_s.tolist(), first_count=grid.first_count) if grid else None


def count_grid_of(message: common_pb2.CountGrid) -> CountGrid | None:
    return CountGrid(np.array(message.beats_s), message.first_count) if message.beats_s else None


def to_timeline(timeline: Timeline) -> common_pb2.Timeline:
    marks = [common_pb2.Mark(clock_s=it.clock_s, music_s=it.music_s, speed=it.speed) for it in timeline.marks]
    return common_pb2.Timeline(marks=marks, end_s=timeline.end_s)


def timeline_of(message: common_pb2.Timeline) -> Timeline:
    try:
        marks = [Mark(each.clock_s, each.music_s, each.speed) for each in message.marks]
        return Timeline(marks, message.end_s if message.HasField("end_s") else None)
    except ValueError as error:
        raise InvalidError(f"The timeline is wrong: {error}.") from None


def level_of(level: common_pb2.Level.ValueType) -> Level:
    return Level[common_pb2.Level.Name(level or common_pb2.LEVEL_ADVANCED).removeprefix("LEVEL_")]


def review_of(text: str) -> Review:
    fields = from_json(text)
    check_format("The review", isinstance(fields, dict) and fields.get("format"), REVIEW_FORMAT)
    return _REVIEW.validate_python(fields)


def time_of(timestamp: Timestamp) -> datetime:
    return timestamp.ToDatetime(UTC)


def _times_s(data: bytes) -> FloatArray:
    times_s = np.frombuffer(data, "<f8", len(data) // 8)
    if len(data) % 8 or not (np.isfinite(times_s).all() and (np.diff(times_s) > 0).all()):
        raise InvalidError("Frame times must be finite, and increase.")
    return times_s


def _rows(data: bytes, frames: int, columns: int) -> FloatArray:
    if len(data) != frames * JOINT_COUNT * columns * 4:
        raise InvalidError(f"{len(data)} bytes are not {frames} frames of joints.")
    return np.frombuffer(data, "<f4").reshape(frames, JOINT_COUNT, columns).astype(float)
