"""One video to everyone who dances in it."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.capture.from_behind import without_doubtful_turns
from eightcount.capture.single_view import motion_from_view
from eightcount.film import shrunk
from eightcount.motion.files.checks import check_frame_count
from eightcount.motion.motion import Motion
from eightcount.progress import Progress, ignore_progress
from eightcount.vision.bystanders import dancers_among
from eightcount.vision.crowd import Crowd
from eightcount.vision.decode import frames_at, open_video
from eightcount.vision.detector import Box, PersonDetector
from eightcount.vision.fill import fill_track
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pace import Pace
from eightcount.vision.roll_call import roll_call
from eightcount.vision.room import Sighting
from eightcount.vision.search import box_around
from eightcount.vision.trails import Trail, between, time_s

MAX_DANCERS = 12
_STILL_PX = 960
_PORTRAIT_PX = 240  # high
_MARGIN_SIDES = 0.07
_OPENING_S = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    motion: Motion  # on the video's clock
    keypoints2d: FloatArray  # (frames, 33, (x px, y px, confidence))
    box: tuple[float, float, float, float] | None  # left, top, right and bottom, as shares of the still
    portrait_jpeg: bytes
    seen_share: float


@dataclass(frozen=True, slots=True, eq=False)
class FilmedGroup:
    people: tuple[Person, ...]  # left to right, as first seen
    still_jpeg: bytes
    size_px: tuple[int, int]
    bystanders: int  # seen, and not among the people; whoever stays mostly hidden is missed


@dataclass(frozen=True, slots=True, eq=False)
class _Watched:
    sightings: list[Sighting]
    times_s: FloatArray  # of every frame
    size_px: tuple[int, int]


def track_group(path: Path, *, every_frame: bool = False, progress: Progress = ignore_progress) -> FilmedGroup:
    """Someone hidden is unseen for that long. Reflections, and people who stand by or pass through, are left out."""
    return _group_of(path, _watch(path, every_frame, progress))


def _watch(path: Path, every_frame: bool, progress: Progress) -> _Watched:
    crowd, pace = Crowd(PersonDetector(), LandmarkNetwork()), Pace()
    sightings, times_s, skipped = [], [], None
    with open_video(path) as video:
        for frame in video.frames():
            times_s.append(frame.time_s)
            # WebM states no count.
            check_frame_count(path, max(video.stream.frames, len(times_s)))
            skipped = frame
            if every_frame or pace.wants(frame.time_s):
                sightings += crowd.see(frame)
                skipped = None
                progress(frame.time_s, video.media.duration_s)
    return _Watched(sightings + (crowd.see(skipped) if skipped else []), np.array(times_s), frame.size_px)


def _group_of(path: Path, watched: _Watched) -> FilmedGroup:
    trails, bystanders = dancers_among(roll_call(watched.sightings), MAX_DANCERS)
    trails.sort(key=_opening_x_px)
    clearest = _clearest(trails)
    still_s = max(clearest, key=lambda at_s: sum(clearest[at_s].values()), default=watched.times_s[0])
    still = shrunk(next(frames_at(path, [still_s])).rgb(), _STILL_PX)
    people = []
    for index, trail in enumerate(trails):
        track = fill_track([each.pose for each in trail], watched.times_s, watched.size_px)
        boxes = [_shares(each, watched.size_px) for each in trail if time_s(each) == still_s]
        best = max(trail, key=lambda each: clearest[time_s(each)][index])
        people.append(
            Person(
                without_doubtful_turns(motion_from_view(track)),
                np.dstack([track.keypoints_px, track.confidence]),
                boxes[0] if boxes else None,
                _portrait(path, best),
                float(np.isfinite(track.keypoints_px[:, 0, 0]).mean()),
            )
        )
    return FilmedGroup(tuple(people), _jpeg(still), watched.size_px, bystanders)


def _opening_x_px(trail: Trail) -> float:
    return statistics.median(each.pose.region.x_px for each in between(trail, end_s=time_s(trail[0]) + _OPENING_S))


def _clearest(trails: Sequence[Trail]) -> dict[float, dict[int, float]]:
    """By time and person, from 1 to 2: how well they would be recognised, being sharp and clear of the others."""
    at_once: dict[float, dict[int, Sighting]] = {}
    for index, trail in enumerate(trails):
        for each in trail:
            at_once.setdefault(time_s(each), {})[index] = each

    def marks(seen: dict[int, Sighting]) -> Iterator[tuple[int, float]]:
        for index, each in seen.items():
            apart = [each.pose.region.sides_from(other.pose.region) for other in seen.values() if other is not each]
            yield index, 1 + each.pose.clarity * float(each.pose.confidence.mean()) * min([*apart, 0.4]) / 0.4

    return {at_s: dict(marks(seen)) for at_s, seen in at_once.items()}


def _shares(sighting: Sighting, size_px: tuple[int, int]) -> tuple[float, float, float, float]:
    box = box_around(sighting.pose, _MARGIN_SIDES)
    left, top, right, bottom = (np.array([box.left, box.top, box.right, box.bottom]) / np.tile(size_px, 2)).clip(0, 1)
    return float(left), float(top), float(right), float(bottom)


def _portrait(path: Path, sighting: Sighting) -> bytes:
    frame = next(frames_at(path, [time_s(sighting)]))
    box = Box(*(np.array(_shares(sighting, frame.size_px)) * np.tile(frame.size_px, 2)))
    width_px = round(_PORTRAIT_PX * min(max(box.width_px / max(box.height_px, 1), 0.2), 2))
    square = box.crop(frame, 2 * _PORTRAIT_PX)
    return _jpeg(np.asarray(cv2.resize(square, (width_px, _PORTRAIT_PX), interpolation=cv2.INTER_AREA), np.uint8))


def _jpeg(rgb: ByteArray) -> bytes:
    return cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
