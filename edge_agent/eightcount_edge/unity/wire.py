"""The client's messages. Unity is left-handed: its x is our -x."""

import json
import struct

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.rig.calibration.headset import HeadsetPath
from eightcount.rig.cameras import Rig

_MEDIAPIPE_POSE = 1
_POSE_HEADER = struct.Struct("<BqH")
_UNITY_FROM_ROOM = np.array((-1, 1, 1))
MAX_UNIX_MS = 10**14


class Request(BaseModel):
    id: str = Field(default="", max_length=100)
    type: str = Field(default="", max_length=100)
    action: str = Field(default="", max_length=100)
    data: str | None = None

    def reply(self, status: str, message: str, data: str = "") -> str:
        return json.dumps(self.model_dump(exclude={"data"}) | {"status": status, "message": message, "data": data})


class _Position(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    x: float = Field(ge=-1000, le=1000)
    y: float = Field(ge=-1000, le=1000)
    z: float = Field(ge=-1000, le=1000)


class _Transform(BaseModel):
    timestamp: int = Field(ge=0, le=MAX_UNIX_MS)
    position: _Position


class _Trajectory(BaseModel):
    transforms: list[_Transform] = Field(min_length=2, fail_fast=True)


def pose_packet(unix_s: float, joints_m: FloatArray) -> bytes:
    """407 bytes. The client negates x itself."""
    return _POSE_HEADER.pack(_MEDIAPIPE_POSE, round(1000 * unix_s), JOINT_COUNT) + joints_m.astype("<f4").tobytes()


def headset_path(data: str, clock_offset_s: float) -> HeadsetPath:
    """On our clock, given the client's minus ours. The client has already negated x."""
    transforms = _Trajectory.model_validate_json(data).transforms
    times_s, rows = np.unique([each.timestamp / 1000 - clock_offset_s for each in transforms], return_index=True)
    positions_m = np.array([(each.position.x, each.position.y, each.position.z) for each in transforms])
    return HeadsetPath(times_s, positions_m[rows])


def cameras_json(rig: Rig) -> str:
    """In Unity's axes, since the client applies these as they are. Its cameras look along +z with +y up."""
    cameras = []
    for camera in rig.cameras:
        right, down, forward = camera.rotation * _UNITY_FROM_ROOM
        rotation = Rotation.from_matrix(np.column_stack([right, -down, forward]))
        cameras.append(
            {
                "name": camera.name,
                "position": dict(zip("xyz", camera.centre_m * _UNITY_FROM_ROOM, strict=True)),
                "rotation": dict(zip("xyzw", rotation.as_quat(), strict=True)),
            }
        )
    return json.dumps({"cameras": cameras})
