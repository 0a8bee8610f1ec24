"""From what a user types to cameras."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.rig.camera_files import read_lenses, read_rig
from eightcount.rig.cameras import MAX_CAMERAS, MIN_CAMERAS, Lens, Rig
from eightcount.rig.folder import CAMERA_FILE, find_videos, match_names
from eightcount_edge.cameras.devices import list_devices
from eightcount_edge.cameras.files import FileCamera, Playback
from eightcount_edge.cameras.rtsp import RtspCamera
from eightcount_edge.cameras.source import CameraSource
from eightcount_edge.cameras.usb import USUAL_SIZE_PX, UsbCamera

_ADDRESS = re.compile(r"://|:.*@")
_STABLE_NAME = re.compile(r"([a-z0-9.]+-)*[0-9a-f]{6}")


def choose_cameras(
    choices: Sequence[str], *, size_px: tuple[int, int] | None = None, loop: bool = False
) -> list[CameraSource]:
    """A choice is a USB camera's name, an RTSP address, a video or a folder of videos. None means every USB camera."""
    found: list[CameraSource | Path] = []
    for choice in choices or [device.name for device in list_devices()]:
        if _ADDRESS.search(choice):
            found.append(RtspCamera(choice))
        elif Path(choice).is_dir():
            found += find_videos(Path(choice)).values()
        elif Path(choice).is_file():
            found.append(Path(choice))
        elif _STABLE_NAME.fullmatch(choice.lower()):
            found.append(UsbCamera(choice.lower(), size_px or USUAL_SIZE_PX))
        else:
            raise BadInputError(choice, "it is neither a video nor a camera's name", "See `eightcount edge cameras`")
    if not found:
        raise BadInputError("USB", "no camera is plugged in", "Plug two in, or give RTSP addresses or video files")
    if len(found) > MAX_CAMERAS:
        raise BadInputError("Cameras", f"there are {len(found)}, and a rig has at most {MAX_CAMERAS}", "Name fewer")
    playback = Playback([each for each in found if isinstance(each, Path)], loop=loop)
    sources = [FileCamera(each, playback) if isinstance(each, Path) else each for each in found]
    name, count = Counter(source.name.casefold() for source in sources).most_common(1)[0]
    if count > 1:
        raise BadInputError(name, "two cameras have this name", "Give each camera once, and each video its own name")
    return sources


def require_several(sources: Sequence[CameraSource]) -> None:
    if len(sources) < MIN_CAMERAS:
        raise BadInputError(sources[0].name, "it is the only camera, and 3D needs two", "Add a second camera")


def lenses_of(sources: Sequence[CameraSource], camera_file: Path | None) -> dict[str, Lens] | None:
    if camera_file is None:
        return None
    known = read_lenses(camera_file)
    matches = match_names([source.name for source in sources], known, camera_file)
    return {camera: known[name] for camera, name in matches.items()}


def _usual_camera_file(choices: Sequence[str]) -> Path:
    """Beside the videos or one level up, as for a stored take; otherwise in the current folder."""
    paths = [Path(choice) for choice in choices[:1] if not _ADDRESS.search(choice)]
    folders = [path if path.is_dir() else path.parent for path in paths if path.exists()]
    places = [place / CAMERA_FILE for folder in folders for place in (folder, folder.resolve().parent)]
    return next((place for place in places if place.is_file()), Path(CAMERA_FILE))


def cameras_of_rig(
    camera_file: Path | None, choices: Sequence[str], *, loop: bool = False
) -> tuple[Rig, list[CameraSource]]:
    """The chosen cameras, each with its own calibration. With no choice, the USB cameras that the rig names."""
    camera_file = camera_file or _usual_camera_file(choices)
    if not camera_file.is_file():
        raise BadInputError(camera_file, "there is no such file", "Make it with `eightcount edge calibrate`")
    rig = read_rig(camera_file)
    if not choices and not all(_STABLE_NAME.fullmatch(name) for name in rig.names):
        raise BadInputError(
            camera_file,
            "it was not made from USB cameras",
            "Give its videos or RTSP addresses, or run `eightcount edge calibrate`",
        )
    sources = choose_cameras(choices or rig.names, loop=loop)
    require_several(sources)
    for source in sources:
        if not isinstance(source, FileCamera) and source.name not in rig.names:
            raise BadInputError(
                source.name, f"it is not one of the cameras of {camera_file}", "Run `eightcount edge calibrate`"
            )
    names = match_names([source.name for source in sources], rig.names, camera_file)
    cameras = [rig.cameras[rig.names.index(names[source.name])] for source in sources]
    sized = [
        replace(source, size_px=(camera.lens.width_px, camera.lens.height_px))
        if isinstance(source, UsbCamera)
        else source
        for source, camera in zip(sources, cameras, strict=True)
    ]
    return Rig(tuple(replace(camera, name=source.name) for source, camera in zip(sized, cameras, strict=True))), sized
