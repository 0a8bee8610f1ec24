"""A rig's room as a headset shows it. As in solving.py, what needs OpenCV or SciPy loads late."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.headset_room import Alignment, align
from eightcount.vectors import unit
from eightcount_api.errors import InvalidError
from eightcount_api.v1 import calibration_pb2 as pb

_FILE = Path("cameras.json")
_MIN_SINE = 0.1


def floor_plan(cameras: str, version: int) -> pb.FloorPlan:
    from eightcount.rig.calibration.coverage import dance_area
    from eightcount.rig.camera_files import read_rig

    rig, plan = read_rig(_FILE, cameras.encode()), pb.FloorPlan(version=version)
    for camera in rig.cameras:
        _, down, ahead = camera.rotation
        plan.cameras.add(name=camera.name, at_m=_vector(camera.centre_m), ahead=_vector(ahead), up=_vector(-down))
    if area := dance_area(rig):
        middle_m = _vector(np.insert(area.middle_m, 1, 0))
        plan.area.CopyFrom(pb.DanceArea(middle_m=middle_m, reach_m=area.reach_m.round(2), front_rad=area.front_rad))
    return plan


def with_moved(cameras: str, moved: Iterable[pb.CameraPlace]) -> str:
    """Lenses and lags stay as they are."""
    from eightcount.rig.camera_files import read_rig, rig_json

    rig = read_rig(_FILE, cameras.encode())
    by_name = dict(zip(rig.names, rig.cameras, strict=True))
    for place in moved:
        if place.name not in by_name:
            raise InvalidError(f"The rig has no such camera. Choose from {', '.join(rig.names)}.")
        ahead, up = unit(np.array([_xyz(place.ahead), _xyz(place.up)]))
        if np.linalg.norm(right := np.cross(ahead, up)) < _MIN_SINE:
            raise InvalidError("`ahead` and `up` give no direction. Send two at right angles.")
        rotation = unit(np.array([right, np.cross(ahead, right), ahead]))
        translation_m = -rotation @ _xyz(place.at_m)
        by_name[place.name] = replace(by_name[place.name], rotation=rotation, translation_m=translation_m)
    return rig_json(replace(rig, cameras=tuple(by_name.values())))


def alignment(request: pb.AlignHeadsetRequest) -> pb.Alignment | None:
    worn = np.reshape([(each.time_s, *_xyz(each.at_m), *_xyz(each.ahead)) for each in request.worn], (-1, 7))
    seen = np.reshape([(it.time_s, *_xyz(it.left_ear_m), *_xyz(it.right_ear_m)) for it in request.seen], (-1, 7))
    # An absent one has no lever, and so no say.
    last = Alignment(request.last.yaw_rad, _xyz(request.last.shift_m), request.last.lever_m)
    if found := align(worn, seen, last):
        return pb.Alignment(yaw_rad=found.yaw_rad, shift_m=_vector(np.array(found.shift_m)), lever_m=found.lever_m)
    return None


def _vector(xyz: FloatArray) -> pb.Vector:
    return pb.Vector(x=xyz[0], y=xyz[1], z=xyz[2])


def _xyz(vector: pb.Vector) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z
