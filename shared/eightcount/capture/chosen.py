"""The people in a video, and the track of the one who is chosen from them. The video is tracked only once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np

from eightcount.progress import Progress
from eightcount.vision.decode import Video, open_video
from eightcount.vision.detector import PersonDetector
from eightcount.vision.fill import fill_track
from eightcount.vision.frame import Frame, inside
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Pose, Region
from eightcount.vision.search import Search
from eightcount.vision.track import PoseTrack
from eightcount.vision.tracker import LiteRtTracker

# Shares of the video's length. Of moments that show equally many people, the earlier in this list is used.
_LOOKS_AT = (0.5, 0.35, 0.65, 0.2, 0.8)
_NEAR_ENOUGH = 0.07
_MAX_PEOPLE = 12
_MIN_CLARITY = 0.5
_PORTRAIT_PX = (180, 270)
_RING_RGB = (255, 157, 28)
_REWIND_S = 1.0


@dataclass(frozen=True, slots=True)
class Place:
    """Where someone is at one moment. Lengths are shares of the picture's width, so they hold for a smaller copy."""

    time_s: float
    x: float
    y: float
    side: float
    turn_rad: float

    def region(self, width_px: int) -> Region:
        return Region(self.x * width_px, self.y * width_px, self.side * width_px, self.turn_rad)


@dataclass(frozen=True, slots=True)
class Person:
    place: Place
    jpeg: bytes


def people_in(path: Path) -> list[Person]:
    """From left to right, at the moment that shows most. Empty unless several are in view at more than one moment."""
    detector, network = PersonDetector(), LandmarkNetwork()
    with open_video(path) as video:
        moments = [(frame, _everyone(Search(detector, network), frame)) for frame in _glances(video)]
    crowded = [(frame, poses) for frame, poses in moments if len(poses) > 1]
    if len(crowded) < 2:
        return []
    frame, poses = max(crowded, key=lambda moment: len(moment[1]))
    return [_person(frame, pose) for pose in sorted(poses, key=lambda pose: pose.region.x_px)]


def _glances(video: Video) -> Iterator[Frame]:
    for share in _LOOKS_AT:
        wanted_s, slack_s = share * video.media.duration_s, _NEAR_ENOUGH * video.media.duration_s
        if frame := next((each for each in video.frames_from(wanted_s) if each.time_s >= wanted_s - slack_s), None):
            yield frame


def _everyone(search: Search, frame: Frame) -> list[Pose]:
    poses: list[Pose] = []
    while len(poses) < _MAX_PEOPLE and (newcomers := search.look(frame, poses)):
        poses += newcomers
    return [pose for pose in poses if pose.clarity >= _MIN_CLARITY][:_MAX_PEOPLE]


def _person(frame: Frame, pose: Pose) -> Person:
    """Their neighbours are often in the picture too, so a ring marks their chest."""
    shown_px = pose.keypoints_px[inside(pose.keypoints_px, frame.size_px)]
    low_px, high_px = shown_px.min(axis=0), shown_px.max(axis=0)
    size_px = np.array(_PORTRAIT_PX)
    scale = min(1.35 * ((high_px - low_px) / size_px).max(), (frame.size_px / size_px).min())
    corner_px = np.clip((low_px + high_px - scale * size_px) / 2, 0, np.maximum(frame.size_px - scale * size_px, 0))
    picture = frame.warp(np.array([[scale, 0, corner_px[0]], [0, scale, corner_px[1]], [0, 0, 1]]), _PORTRAIT_PX)
    hips_px, top_px = pose.axis_px
    x, y = np.rint((0.7 * hips_px + 0.3 * top_px - corner_px) / scale).astype(int).tolist()
    for colour, width_px in (((0, 0, 0), 6), (_RING_RGB, 3)):
        cv2.circle(picture, (x, y), 10, colour, width_px, cv2.LINE_AA)
    region = pose.region
    shares = (length_px / frame.size_px[0] for length_px in (region.x_px, region.y_px, region.side_px))
    place = Place(frame.time_s, next(shares), next(shares), next(shares), region.turn_rad)
    return Person(place, cv2.imencode(".jpg", picture[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes())


def track_chosen(playable: Path, place: Place, progress: Progress) -> PoseTrack:
    """Follows them forwards and backwards from that place at once. Going backwards needs frequent key frames."""
    times_s: list[float] = []

    def follow(direction: int) -> list[Pose]:
        with open_video(playable) as video:

            def frames() -> Iterator[Frame]:
                for frame in _onwards(video, place.time_s) if direction > 0 else _backwards(video, place.time_s):
                    times_s.append(frame.time_s)
                    progress(len(times_s) / frame_count * video.media.duration_s, video.media.duration_s)
                    yield replace(frame, time_s=direction * frame.time_s)

            poses = LiteRtTracker(every_frame=False).follow(frames(), place.region(size_px[0]))
        return [replace(pose, time_s=direction * pose.time_s) for pose in poses[::direction]]

    with open_video(playable) as video:
        size_px, frame_count = next(video.frames()).size_px, video.stream.frames
    with ThreadPoolExecutor(2) as pool:
        before, after = pool.map(follow, (-1, 1))
    return fill_track(before + after, np.unique(times_s), size_px)


def _onwards(video: Video, from_s: float) -> Iterator[Frame]:
    # Seeking goes by the time of decoding, which with B-frames is a little before that of showing.
    return (frame for frame in video.frames_from(max(from_s - 0.2, 0)) if frame.time_s >= from_s - 1e-4)


def _backwards(video: Video, before_s: float) -> Iterator[Frame]:
    for end_s in np.arange(before_s, 0, -_REWIND_S).tolist():
        frames = _onwards(video, end_s - _REWIND_S)
        yield from reversed(list(takewhile(lambda frame: frame.time_s < end_s - 1e-4, frames)))  # noqa: B023
