"""A take's chunks to motion on the shared clock: one dancer's, or that of each person on the floor."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.limits import MAX_CLOCK_S, MAX_DURATION_S
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import TAKE_FPS, Motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.timing.clock import to_shared_times
from eightcount_api.conversions import motion_of, round_trips_of
from eightcount_api.errors import InvalidError
from eightcount_api.v1.bus_pb2 import Chunk
from eightcount_api.validation import parse

# Before the first mark and after the end, for a dancer who is early or late.
MARGIN_S = 1.0
# Whoever is seen for less is passing, or is a dancer whom the rig took for a stranger at first.
_PASSER_BY_S = 3.0
# Twice as many as a rig follows at once, since a restart may give each a second track.
MAX_TRACKS = 16
# A rig's tracks share their frames. Those of a faulty one would fill the memory.
_MAX_FLOOR_FRAMES = 1.1 * MAX_DURATION_S * TAKE_FPS


@dataclass(frozen=True, slots=True)
class Assembly:
    npz: bytes | None  # None with no frames
    lost_frames: bool  # some were on a clock that was never compared with the shared one


@dataclass(frozen=True, slots=True, eq=False)
class _Piece:
    chunk: Chunk
    times_s: FloatArray  # on the shared clock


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
    pieces, lost_frames = _on_shared_clock(messages)
    motion = _joined(pieces, start_s, end_s)
    return Assembly(npz_bytes(motion) if motion else None, lost_frames)


def assemble_floor(messages: Iterable[bytes], start_s: float, end_s: float) -> list[Motion]:
    """Each person's motion, all at the same times, in order of x where first seen. Of too many, those seen longest."""
    by_track: dict[int, list[_Piece]] = defaultdict(list)
    for piece in _on_shared_clock(messages)[0]:
        by_track[piece.chunk.track].append(piece)
    people = []
    while by_track:
        if (motion := _joined(by_track.popitem()[1], start_s, end_s)) and _frames_seen(motion):
            people.append(motion)
    least = min(_PASSER_BY_S * TAKE_FPS, max(map(_frames_seen, people), default=0) / 2)
    people = [each for each in nlargest(MAX_TRACKS, people, key=_frames_seen) if _frames_seen(each) >= least]
    times_s = np.unique(np.concatenate([[], *(motion.times_s for motion in people)]))
    if len(times_s) > _MAX_FLOOR_FRAMES:
        return []
    for index, motion in enumerate(people):
        people[index] = _unseen_at_the_rest(motion, times_s)
    return sorted(people, key=_first_x_m)


def _on_shared_clock(messages: Iterable[bytes]) -> tuple[list[_Piece], bool]:
    """Those that can be placed, and whether any frames cannot."""
    by_clock: dict[str, list[Chunk]] = defaultdict(list)
    for chunk in map(Chunk.FromString, messages):
        by_clock[chunk.clock_id].append(chunk)
    pieces, lost_frames = list[_Piece](), False
    for chunks in by_clock.values():
        if round_trips := round_trips_of(trip for chunk in chunks for trip in chunk.round_trips):
            own_s = [np.frombuffer(chunk.times_s, "<f8") for chunk in chunks]
            shared_s = to_shared_times(np.concatenate(own_s), round_trips)
            pieces += map(_Piece, chunks, np.split(shared_s, np.cumsum([len(each) for each in own_s])))
        else:
            lost_frames |= any(chunk.times_s for chunk in chunks)
    return pieces, lost_frames


def _joined(pieces: list[_Piece], start_s: float, end_s: float) -> Motion | None:
    start_s -= MARGIN_S
    end_s = min(end_s + MARGIN_S, start_s + MAX_DURATION_S)
    times_s = np.concatenate([[], *(piece.times_s for piece in pieces)])
    inside = np.flatnonzero((times_s >= start_s) & (times_s <= end_s))
    kept = inside[times_s[inside] > np.maximum.accumulate(np.r_[-np.inf, times_s[inside]])[:-1]]
    if not len(kept):
        return None
    motions = [motion_of(piece.chunk) for piece in pieces]
    joints_m = np.concatenate([motion.joints_m for motion in motions], dtype=np.float32)
    confidence = np.concatenate([motion.confidence for motion in motions], dtype=np.float32)
    return Motion(times_s[kept], joints_m[kept], confidence[kept])


def _unseen_at_the_rest(motion: Motion, times_s: FloatArray) -> Motion:
    rows = np.searchsorted(times_s, motion.times_s)
    joints_m = np.full((len(times_s), JOINT_COUNT, 3), np.nan, np.float32)
    confidence = np.zeros((len(times_s), JOINT_COUNT), np.float32)
    joints_m[rows], confidence[rows] = motion.joints_m, motion.confidence
    return Motion(times_s, joints_m, confidence)


def _frames_seen(motion: Motion) -> int:
    return int(motion.confidence.any(axis=1).sum())


def _first_x_m(motion: Motion) -> float:
    return float(np.nanmean(motion.joints_m[motion.confidence.any(axis=1).argmax(), :, 0]))
