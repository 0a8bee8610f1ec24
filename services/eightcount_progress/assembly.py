"""A take's chunks to one motion on the shared clock."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.limits import MAX_DURATION_S
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount.timing.clock import to_shared_times
from eightcount_api.conversions import motion_of, round_trips_of
from eightcount_api.errors import InvalidError
from eightcount_api.v1.bus_pb2 import Chunk
from eightcount_api.validation import parse

# Before the first mark and after the end, for a dancer who is early or late.
MARGIN_S = 1.0
# No clock reads this much, and fitting one that did would overflow.
MAX_CLOCK_S = 1e11


@dataclass(frozen=True, slots=True)
class Assembly:
    npz: bytes | None  # None with no frames
    lost_frames: bool  # some were on a clock that was never compared with the shared one


def read_chunk(data: bytes) -> Chunk:
    """InvalidError unless `assemble` can use it."""
    chunk = parse(Chunk, data)
    stamps_s = np.array([(trip.sent_s, trip.shared_s, trip.received_s) for trip in chunk.round_trips]).reshape(-1, 3)
    if (np.abs(np.r_[motion_of(chunk).times_s, stamps_s.ravel()]) > MAX_CLOCK_S).any():
        raise InvalidError("A chunk's times must be seconds on a clock.")
    if (stamps_s[:, 2] < stamps_s[:, 0]).any():
        raise InvalidError("A round trip cannot come back before it was sent.")
    return chunk


def assemble(messages: Iterable[bytes], start_s: float, end_s: float) -> Assembly:
    """From serialised chunks in the order of their indexes. Of two frames that overlap, the earlier chunk's stays."""
    chunks = [Chunk.FromString(message) for message in messages]
    by_clock: dict[str, list[Chunk]] = defaultdict(list)
    for chunk in chunks:
        by_clock[chunk.clock_id].append(chunk)
    start_s -= MARGIN_S
    end_s = min(end_s + MARGIN_S, start_s + MAX_DURATION_S)
    parts, lost_frames = [], False
    for same_clock in by_clock.values():
        if any(chunk.round_trips for chunk in same_clock):
            parts.append(_on_shared_clock(same_clock))
        else:
            lost_frames |= any(chunk.times_s for chunk in same_clock)
    if not parts:
        return Assembly(None, lost_frames)
    times_s, joints_m, confidence = (np.concatenate(column) for column in zip(*parts, strict=True))
    inside = np.flatnonzero((times_s >= start_s) & (times_s <= end_s))
    kept = inside[times_s[inside] > np.maximum.accumulate(np.r_[-np.inf, times_s[inside]])[:-1]]
    motion = Motion(times_s[kept], joints_m[kept], confidence[kept])
    return Assembly(npz_bytes(motion) if len(kept) else None, lost_frames)


def _on_shared_clock(chunks: list[Chunk]) -> tuple[FloatArray, FloatArray, FloatArray]:
    round_trips = round_trips_of(trip for chunk in chunks for trip in chunk.round_trips)
    motions = [motion_of(chunk) for chunk in chunks]
    times_s = to_shared_times(np.concatenate([motion.times_s for motion in motions]), round_trips)
    joints_m = np.concatenate([motion.joints_m for motion in motions], dtype=np.float32)
    return times_s, joints_m, np.concatenate([motion.confidence for motion in motions], dtype=np.float32)
