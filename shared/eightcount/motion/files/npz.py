"""NumPy archives of named joints."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT, JOINT_NAMES

FORMAT_VERSION = 1


def write_npz(path: Path, motion: Motion, keypoints2d: FloatArray | None = None) -> None:
    """`keypoints2d` is (frames, 33, (x px, y px, confidence)). A failed write leaves an older file as it was."""
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "joints": motion.joints_m.astype(np.float32),
        "joint_names": JOINT_NAMES,
        "fps": motion.fps,
        "t": motion.times_s.astype(np.float64),
        "confidence": motion.confidence.astype(np.float32),
        "single_view": motion.single_view,
    }
    if keypoints2d is not None:
        arrays["keypoints2d"] = keypoints2d.astype(np.float32)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eightcount-") as folder:
            draft = Path(folder, "motion.npz")
            np.savez(draft, **arrays)
            draft.replace(path)
    except OSError as error:
        raise BadInputError(path, f"it cannot be written ({error.strerror})", "Choose another place") from error


def read_npz(path: Path) -> Motion:
    with np.load(path) as archive:
        source = archive["joints"].astype(float)
        times_s = archive["t"].astype(float) if "t" in archive else np.arange(len(source)) / float(archive["fps"])
        if "format_version" in archive:
            return Motion(times_s, source, archive["confidence"].astype(float), bool(archive["single_view"]))
        joints_m = np.full((len(source), JOINT_COUNT, 3), np.nan)
        for column, name in enumerate(archive["joint_names"]):
            name = {"head": "nose", "l_foot": "l_toe", "r_foot": "r_toe"}.get(name, name)
            if name in JOINT_NAMES:
                joints_m[:, JOINT_NAMES.index(name)] = source[:, column]
    times_s, kept = np.unique(times_s, return_index=True)
    return Motion.from_joints(times_s, joints_m[kept])
