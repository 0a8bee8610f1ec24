"""The library's calibration, on messages. It loads late: OpenCV and SciPy are most of this service's memory."""

from pathlib import Path

import numpy as np

from eightcount.errors import BadInputError
from eightcount_api.conversions import pose_track_of
from eightcount_api.errors import InvalidError
from eightcount_api.v1.bus_pb2 import Walk
from eightcount_api.validation import parse

_MIN_HEAD_SAMPLES = 30


def checked_cameras(text: str) -> str:
    from eightcount.rig.camera_files import read_rig, rig_json

    try:
        return rig_json(read_rig(Path("cameras.json"), text.encode()))
    except BadInputError as error:
        raise InvalidError(str(error)) from None


def solve(data: bytes, height_m: float | None) -> tuple[str, str]:
    """A cameras.json and the verdict on it. InvalidError says why a walk will not do."""
    from eightcount.rig.calibration.headset import HeadsetPath
    from eightcount.rig.calibration.solve import calibrate
    from eightcount.rig.camera_files import read_lenses, rig_json

    walk = parse(Walk, data)
    if walk.refusal:
        raise InvalidError(walk.refusal)
    headset = None
    if len(walk.head) >= _MIN_HEAD_SAMPLES:
        samples = np.array([(each.time_s, each.x_m, each.y_m, each.z_m) for each in walk.head])
        times_s, order = np.unique(samples[:, 0], return_index=True)
        headset = HeadsetPath(times_s, samples[order, 1:])
    elif height_m is None:
        raise InvalidError("No headset sent its path, so nothing gives the scale. Give your height, and walk again.")
    try:
        lenses = read_lenses(Path("the rig's lenses.json"), walk.lenses.encode()) if walk.lenses else None
        calibration = calibrate(
            {track.camera: pose_track_of(track) for track in walk.tracks}, height_m, lenses, headset
        )
    except BadInputError as refusal:
        raise InvalidError(str(refusal)) from None
    return rig_json(calibration.rig), " ".join(calibration.verdict.sentences)
