"""Where the pose network tends to put a keypoint, beside the joint, given the pose and where it is seen from.

This bias lasts as long as the view does, so no length of walk averages it away. A small network predicts it. It was
fitted by `python -m benchmarks.calibration_bias` to synthetic pictures: the CC0 MakeHuman mesh, moved by the CMU
Graphics Lab's motion capture and by AIST++ (Google LLC, CC BY 4.0).
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.body import BONE_ENDS, BONE_STARTS, HIPS, SHOULDERS, middle
from eightcount.rig.calibration.room import stature
from eightcount.vectors import unit

WEIGHTS = Path(__file__).with_name("detector_bias.npz")


def expected_bias(points: FloatArray) -> FloatArray:
    """(frames, joints, 3) points in camera axes to the (frames, joints, 2) bias of their x/z and y/z."""
    features, picture_from_crop = describe_view(points)
    return run_layers(_layers(), features)[-1].reshape(len(points), -1, 2) @ picture_from_crop.mT


def describe_view(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The bones' directions as the pose network's upright crop shows them, and (frames, 2, 2) maps out of that crop.

    The crop's unit is a hundredth of the person's height.
    """
    hips = middle(points, HIPS)
    trunk, forward = middle(points, SHOULDERS) - hips, unit(hips)
    right = unit(np.cross(forward, trunk))
    axes = np.stack([right, np.cross(forward, right), forward], axis=-1)
    bones = np.concatenate([points[:, BONE_ENDS] - points[:, BONE_STARTS], trunk[:, None]], axis=1)
    size = stature(points) / 100 / np.maximum(hips[:, 2], 0.1)
    return (unit(bones) @ axes).reshape(len(points), -1), axes[:, :2, :2] * size[:, None, None]


def run_layers(layers: Sequence[FloatArray], features: FloatArray) -> list[FloatArray]:
    """The input and each layer's output. A layer's last row is its constant term."""
    outputs = [features]
    for layer in layers:
        output = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(output if layer is layers[-1] else np.maximum(output, 0))
    return outputs


@cache
def _layers() -> list[FloatArray]:
    with np.load(WEIGHTS) as file:
        return [file[name].astype(float) for name in file.files]
