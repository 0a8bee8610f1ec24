"""A source of any kind (a video, a motion file, a folder of videos) as motion and sound."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.files import MOTION_SUFFIXES, read_dancers, read_motion
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from eightcount.music.audio import Audio
    from eightcount.vision.pose import PoseRuntime


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """Motion and sound are on one clock. With nobody in view, the motion is all NaN."""

    motion: Motion
    audio: "Audio | None" = None
    keypoints2d: FloatArray | None = None  # from one video: (frames, 33, (x px, y px, confidence))
    other_dancers: tuple[Motion, ...] = ()  # from a folder, or a file read with `everyone`
    names: tuple[str, ...] = ()  # of each dancer, where a file read with `everyone` has them


def read_sources(
    paths: Sequence[Path],
    *,
    every_frame: bool = False,
    pose: "PoseRuntime" = "litert",
    everyone: bool = False,
    add_progress: Callable[[str], Progress] = lambda _: ignore_progress,
) -> list[Recording]:
    """What is quick to read is read first, so that a bad file is refused before any slow tracking.

    A motion file with several people is refused, unless `everyone` is wanted.
    """
    folders = [path for path in paths if path.is_dir()]
    files = [path for path in dict.fromkeys(paths) if path not in folders]
    recordings = {path: _read_file(path, everyone) for path in files if path.suffix.lower() in MOTION_SUFFIXES}
    if videos := [path for path in files if path not in recordings]:
        progress = add_progress(" and ".join(path.name for path in videos))
        recordings.update(zip(videos, _read_videos(videos, every_frame, pose, progress), strict=True))
    for folder in dict.fromkeys(folders):
        recordings[folder] = _read_folder(folder, every_frame, pose, add_progress(folder.name))
    return [replace(recordings[path], motion=as_saved(recordings[path].motion)) for path in paths]


def as_saved(motion: Motion) -> Motion:
    """Rounded as in an .npz, so that a source scores the same whether or not its motion was stored first."""
    return motion_from_npz_bytes(npz_bytes(motion))


def _read_file(path: Path, everyone: bool) -> Recording:
    if not everyone:
        return Recording(read_motion(path))
    names, (first, *others) = zip(*read_dancers(path), strict=True)
    return Recording(first, other_dancers=tuple(map(as_saved, others)), names=names)


# The pose networks and video libraries take longer to import than two motion files take to score.
def _read_videos(paths: list[Path], every_frame: bool, pose: "PoseRuntime", progress: Progress) -> list[Recording]:
    from eightcount.capture.single_view import motion_from_view
    from eightcount.capture.video import track_dancers
    from eightcount.music.audio import read_audio

    tracks = track_dancers(paths, every_frame=every_frame, pose=pose, progress=progress)
    return [
        Recording(motion_from_view(track), read_audio(path), np.dstack([track.keypoints_px, track.confidence]))
        for path, track in zip(paths, tracks, strict=True)
    ]


def _read_folder(folder: Path, every_frame: bool, pose: "PoseRuntime", progress: Progress) -> Recording:
    from eightcount.capture.folder import capture_folder
    from eightcount.music.audio import read_audio

    capture = capture_folder(folder, every_frame=every_frame, pose=pose, progress=progress)
    sounds = (audio.starting_at(lag_s) for video, lag_s in capture.lags_s.items() if (audio := read_audio(video)))
    nobody = Motion.from_joints(np.array([0.0, 1.0]), np.full((2, JOINT_COUNT, 3), np.nan))
    dancer, *others = capture.dancers or [nobody]
    return Recording(dancer, next(sounds, None), other_dancers=tuple(others))
