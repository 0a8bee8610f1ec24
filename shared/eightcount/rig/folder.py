"""A folder with one video for each camera."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.rig.camera_files import read_rig
from eightcount.rig.cameras import MAX_CAMERAS, MIN_CAMERAS, Rig

CAMERA_FILE = "cameras.json"
VIDEO_SUFFIXES = frozenset({".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"})


@dataclass(frozen=True, slots=True)
class RigFolder:
    """`videos[i]` was filmed by `rig.cameras[i]`. Fit each camera to its video's size with `Camera.for_picture`."""

    rig: Rig
    videos: tuple[Path, ...]


def find_videos(folder: Path) -> dict[str, Path]:
    """The videos by camera name, which is the file's name without its ending. cam2 comes before cam10."""
    videos: dict[str, Path] = {}
    for path in sorted(folder.iterdir(), key=lambda path: (_words(path.stem), path.name)):
        # macOS leaves a hidden `._cam0.mp4` beside each video on a memory card.
        if path.suffix.lower() not in VIDEO_SUFFIXES or path.name.startswith(".") or not path.is_file():
            continue
        if twin := next((other for other in videos.values() if _words(other.stem) == _words(path.stem)), None):
            raise BadInputError(folder, f"{twin.name} and {path.name} name the same camera", "Remove or rename one")
        videos[path.stem] = path
    if not videos:
        raise BadInputError(folder, "there is no video in it", "Give a folder with one video for each camera")
    if len(videos) > MAX_CAMERAS:
        raise BadInputError(
            folder, f"it has {len(videos)} videos, and a rig has at most {MAX_CAMERAS} cameras", "Keep one for each"
        )
    return videos


def match_names(videos: Iterable[str], cameras: Iterable[str], camera_file: Path) -> dict[str, str]:
    """Each video's camera. Case, punctuation and leading zeros do not count, and one name may contain the other.

    So `cam01` finds the `int_cam01_img` of a Pose2Sim file.
    """
    cameras = list(cameras)
    matches: dict[str, str] = {}
    for video in videos:
        same = [name for name in cameras if name == video] or [
            name for name in cameras if _words(name) == _words(video)
        ]
        found = same or [name for name in cameras if _words(name) in _words(video) or _words(video) in _words(name)]
        if len(found) != 1 or found[0] in matches.values():
            raise BadInputError(
                camera_file,
                f"it has no camera of its own for the video {video}, only {', '.join(cameras)}",
                "Name each video after its camera",
            )
        matches[video] = found[0]
    return matches


def open_folder(folder: Path) -> RigFolder:
    """The videos and their cameras, in the order of the cameras.json that is in the folder or one level up."""
    videos = find_videos(folder)
    if len(videos) < MIN_CAMERAS:
        raise BadInputError(folder, "it has only one video", "Add the other cameras' videos, or give the video itself")
    places = (folder / CAMERA_FILE, folder.resolve().parent / CAMERA_FILE)
    camera_file = next((place for place in places if place.is_file()), None)
    if camera_file is None:
        raise BadInputError(
            folder, f"there is no {CAMERA_FILE} in it or one level up", "Make one with `eightcount calibrate`"
        )
    rig = read_rig(camera_file)
    video_of = {camera: videos[video] for video, camera in match_names(videos, rig.names, camera_file).items()}
    filming = Rig(tuple(camera for camera in rig.cameras if camera.name in video_of))
    return RigFolder(filming, tuple(video_of[name] for name in filming.names))


def _words(name: str) -> str:
    """`Cam_01` as ` cam 000000001 `: comparable, sortable, and contained in another only as whole words."""
    words = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    return f" {' '.join(word.zfill(9) if word.isdecimal() else word for word in words) or name} "
