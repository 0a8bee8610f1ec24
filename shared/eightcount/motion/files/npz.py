"""NumPy archives of named joints: our own, and those of other tools."""

import io
from dataclasses import astuple, replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.formats import check_format
from eightcount.limits import MAX_CLOCK_S, check_duration
from eightcount.motion.files.assemble import assemble
from eightcount.motion.files.checks import EXPORT_AGAIN, check_frame_count, check_frames, parsing
from eightcount.motion.files.markers import find_dancer, place_joints
from eightcount.motion.files.space import Y_UP
from eightcount.motion.filming import Filming
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_NAMES
from eightcount.saving import replace_file

FORMAT_VERSION = 1

# The arrays that are read, and how large each may be once unpacked.
_MAX_MEGABYTES = {
    "format_version": 1,
    "joint_names": 1,
    "fps": 1,
    "single_view": 1,
    "filming": 1,
    "t": 2,
    "tracking_state": 60,
    "confidence": 60,
    "joints": 200,
}
# Kinect's states: not tracked, inferred, tracked.
_KINECT_CONFIDENCE = (0.0, 0.3, 1.0)

_Arrays = dict[str, NDArray[Any]]


def write_npz(path: Path, motion: Motion, keypoints2d: FloatArray | None = None) -> None:
    """`keypoints2d` is (frames, 33, (x px, y px, confidence)). A failed write leaves an older file as it was."""
    write_file(path, npz_bytes(motion, keypoints2d))


def write_file(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content)
    except OSError as error:
        raise BadInputError(path, f"it cannot be written ({error.strerror})", "Choose another place") from error


def npz_bytes(motion: Motion, keypoints2d: FloatArray | None = None) -> bytes:
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "joints": motion.joints_m.astype(np.float32),
        "joint_names": JOINT_NAMES,
        "fps": motion.fps,
        "t": motion.times_s.astype(np.float64),
        "confidence": motion.confidence.astype(np.float32),
        "single_view": motion.single_view,
    }
    if motion.filming:
        arrays["filming"] = np.array(astuple(motion.filming))
    if keypoints2d is not None:
        arrays["keypoints2d"] = keypoints2d.astype(np.float32)
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def read_npz(path: Path) -> Motion:
    with path.open("rb") as file:
        return _read(path, file)


def motion_from_npz_bytes(data: bytes) -> Motion:
    return _read(Path("motion.npz"), io.BytesIO(data))


def _read(path: Path, file: IO[bytes]) -> Motion:
    with parsing(path, "a .npz archive of plain arrays (pickled objects are never loaded)"):
        arrays = _load(path, file)
        names = [str(name) for name in arrays["joint_names"].astype(str).ravel()]
        single_view = bool(arrays.get("single_view", False))
        filming = Filming(*np.nan_to_num(arrays["filming"]).clip(0, 1e5).tolist()) if "filming" in arrays else None
    _check_shapes(path, arrays, len(names))
    if "format_version" in arrays and {"t", "confidence"} <= arrays.keys() and tuple(names) == JOINT_NAMES:
        return replace(_as_written(path, arrays), single_view=single_view, filming=filming)

    times_s = _times_s(path, arrays)
    dancer = find_dancer(path, names)
    columns = list(dancer.values())
    confidence = arrays["confidence"][:, columns] if "confidence" in arrays else None
    if "tracking_state" in arrays:
        confidence = np.interp(arrays["tracking_state"][:, columns], (0, 1, 2), _KINECT_CONFIDENCE)
    joints = place_joints(dancer, arrays.pop("joints")[:, columns], confidence)
    return replace(assemble(path, times_s, joints, unit="m", usual_up_axis=Y_UP), single_view=single_view)


def _load(path: Path, file: IO[bytes]) -> _Arrays:
    with NpzFile(file, allow_pickle=False) as archive:
        for member in ZipFile(file).infolist():
            key = member.filename.removesuffix(".npy")
            if key in _MAX_MEGABYTES and member.file_size > _MAX_MEGABYTES[key] * 10**6:
                raise BadInputError(
                    path, f"its `{key}` unpacks to over the limit of {_MAX_MEGABYTES[key]} MB", "Trim it"
                )
        check_format(path, int(archive.get("format_version", FORMAT_VERSION)), FORMAT_VERSION)
        arrays = {key: np.asarray(archive[key]) for key in _MAX_MEGABYTES if key in archive}
    if missing := [key for key in ("joints", "joint_names") if key not in arrays]:
        cause = f"it has no usable skeleton: `{missing[0]}` is missing"
        raise BadInputError(path, cause, "Save `joints` [frames, joints, 3], `joint_names` and `fps`")
    return arrays


def _check_shapes(path: Path, arrays: _Arrays, joint_count: int) -> None:
    if arrays["joints"].shape[1:] != (joint_count, 3):
        cause = f"its `joints` has shape {list(arrays['joints'].shape)}, with {joint_count} `joint_names`"
        raise BadInputError(path, cause, "Save one dancer as [frames, joints, 3], with a name for each joint")
    shape = arrays["joints"].shape
    for key, expected in {
        "joints": shape,
        "t": shape[:1],
        "confidence": shape[:2],
        "tracking_state": shape[:2],
    }.items():
        if key in arrays and (arrays[key].shape != expected or arrays[key].dtype.kind not in "fiub"):
            raise BadInputError(path, f"its `{key}` is not numbers of shape {list(expected)}", EXPORT_AGAIN)


def _times_s(path: Path, arrays: _Arrays) -> FloatArray:
    frames = len(arrays["joints"])
    if "t" in arrays:
        check_frame_count(path, frames)
        return arrays["t"].astype(float)
    if "fps" not in arrays or arrays["fps"].size != 1 or arrays["fps"].dtype.kind not in "fiu":
        raise BadInputError(path, "it has no frame rate", "Save one number as `fps`, or each frame's seconds as `t`")
    fps = float(arrays["fps"].item())
    check_frames(path, frames, fps)
    return np.arange(frames) / fps


def _as_written(path: Path, arrays: _Arrays) -> Motion:
    """Our own file needs no guess at units or axes, and may truly show nobody."""
    times_s = arrays["t"].astype(float)
    if not ((np.abs(times_s) < MAX_CLOCK_S).all() and (np.diff(times_s) > 0).all()):
        raise BadInputError(path, "its times do not increase, or are not seconds", EXPORT_AGAIN)
    if len(times_s):
        check_frame_count(path, len(times_s))
        check_duration(path, times_s[-1] - times_s[0])
    joints_m, confidence = arrays["joints"].astype(float), np.nan_to_num(arrays["confidence"].astype(float)).clip(0, 1)
    unseen = ~np.isfinite(joints_m).all(axis=-1)
    joints_m[unseen], confidence[unseen] = np.nan, 0
    return Motion(times_s, joints_m, confidence)
