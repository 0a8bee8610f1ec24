"""A motion as BVH, in metres. At rest the figure faces +z, with its arms hanging.

Measured bones vary in length, so each joint has position channels as well as rotations. BVH has no way to say
"unknown": a joint that was not seen lies exactly on its parent, and keeps its last rotation.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.files.number_rows import number_rows
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample
from eightcount.motion.skeleton import JOINT_NAMES

_EVEN_WITHIN_S = 0.0011  # browsers round their frames' times to a millisecond
# Uneven frames are resampled finely, so that no peak between two is lost.
_FINE_FPS, _MOST_FINE_FRAMES = 120, 20_000
_CHANNELS = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
_USUAL_TRUNK_M, _TIP_M = 0.47, 0.02


class _Bone(NamedTuple):
    name: str
    point: str  # where it starts
    turn: str = ""  # the figure's bone that it turns with, or else it turns with its parent
    children: tuple["_Bone", ...] = ()


def _both(*bones: _Bone) -> tuple[_Bone, ...]:
    def sided(bone: _Bone, word: str, side: str) -> _Bone:
        children = tuple(sided(child, word, side) for child in bone.children)
        return _Bone(word + bone.name, side + bone.point, bone.turn and side + bone.turn, children)

    return tuple(sided(bone, *side) for side in (("Left", "l_"), ("Right", "r_")) for bone in bones)


def _chain(*links: tuple[str, str, str], ends: tuple[_Bone, ...]) -> _Bone:
    return _Bone(*links[0], (_chain(*links[1:], ends=ends),) if links[1:] else ends)


def _tips(*points: str, prefix: str = "") -> tuple[_Bone, ...]:
    return tuple(_Bone(prefix + point.title().replace("_", ""), point) for point in points)


_ARM = _chain(
    ("Arm", "shoulder", "upper_arm"),
    ("ForeArm", "elbow", "forearm"),
    ("Hand", "wrist", "hand"),
    ends=_tips("thumb", "index", "pinky", prefix="Hand"),
)
_LEG = _chain(("UpLeg", "hip", "thigh"), ("Leg", "knee", "shin"), ("Foot", "ankle", "foot"), ends=_tips("toe", "heel"))
_FACE = *_tips("nose"), *_both(*_tips("eye", "eye_inner", "eye_outer", "ear", "mouth"))
_NECK = _chain(("Neck", "neck", "neck"), ("Head", "head", "head"), ends=_FACE)
_BACK = _chain(("Spine", "spine", "spine"), ("Chest", "chest", "chest"), ends=(_NECK, *_both(_ARM)))
_ROOT = _Bone("Hips", "hips", "hips", (_BACK, *_both(_LEG)))


def evenly_timed(motion: Motion) -> Motion:
    """From the same first frame. A new frame shows a joint only if the take's frames on both sides of it do."""
    times_s, steps_s = motion.times_s, np.diff(motion.times_s)
    usual_s = max(float(np.median(steps_s)), 1 / 240)
    places = np.concatenate([[0], np.maximum(np.round(steps_s / usual_s), 1).cumsum()]).astype(int)
    even_s = np.linspace(times_s[0], times_s[-1], places[-1] + 1)
    if np.abs(even_s[places] - times_s).max() <= _EVEN_WITHIN_S:
        joints_m = np.full((len(even_s), *motion.joints_m.shape[1:]), np.nan)
        joints_m[places] = motion.joints_m
        return Motion.from_joints(even_s, joints_m)
    fps = round(max(min(_FINE_FPS, _MOST_FINE_FRAMES / motion.duration_s), 1 / usual_s))
    even_s = times_s[0] + np.arange(max(int(motion.duration_s * fps), 1) + 1) / fps
    joints_m = resample(times_s, motion.joints_m.astype(float), even_s, max_gap_s=2.5 * usual_s)
    before = np.searchsorted(times_s, even_s, side="right") - 1
    after = np.minimum(np.searchsorted(times_s, even_s), len(times_s) - 1)
    joints_m[~(motion.seen[before] & motion.seen[after])] = np.nan
    return Motion.from_joints(even_s, joints_m)


def bvh_bytes(motion: Motion, room_from_bones: Mapping[str, FloatArray]) -> bytes:
    """Of an evenly timed motion, and the (frames, 3, 3) rotations of the figure's bones, NaN where unseen."""
    frames, writer = len(motion.times_s), _Writer(_points(motion), room_from_bones, [])
    hierarchy = list(writer.lines(_ROOT, np.zeros((frames, 3)), np.tile(np.eye(3), (frames, 1, 1))))
    header = ["HIERARCHY", *hierarchy, "MOTION", f"Frames: {frames}", f"Frame Time: {1 / motion.fps:.9f}"]
    formats = (["%.4f"] * 3 + ["%.2f"] * 3) * (len(writer.columns) // 2)
    return number_rows("\n".join(header), np.hstack(writer.columns), formats, " ")


class _Writer(NamedTuple):
    points_m: Mapping[str, FloatArray]
    room_from_bones: Mapping[str, FloatArray]
    columns: list[FloatArray]

    def lines(self, bone: _Bone, parent_m: FloatArray, room_from_parent: FloatArray) -> Iterator[str]:
        """The bone's part of the hierarchy. Its channels go to `columns`."""
        point_m, parent_from_room = self.points_m[bone.point], room_from_parent.swapaxes(1, 2)
        local_m = (parent_from_room @ (point_m - parent_m)[..., None])[..., 0]
        seen = _is_finite(local_m)
        turn = _held(parent_from_room @ self.room_from_bones.get(bone.turn, room_from_parent), np.eye(3))
        self.columns.extend([np.where(seen[:, None], local_m, 0), _zxy_deg(turn)])
        offset_m = np.median(local_m[seen], axis=0) if seen.any() and bone is not _ROOT else np.zeros(3)
        at_m = np.where(seen[:, None], point_m, parent_m)
        shown = [child for child in bone.children if _is_ever_seen(child, self.points_m)]
        inside = [line for child in shown for line in self.lines(child, at_m, room_from_parent @ turn)]
        tip_m = offset_m * _TIP_M / max(float(np.linalg.norm(offset_m)), 1e-6)
        inside = inside or ["End Site", "{", "\t" + _offset(tip_m), "}"]
        yield from (f"{'ROOT' if bone is _ROOT else 'JOINT'} {bone.name}", "{")
        yield from ("\t" + line for line in (_offset(offset_m), _CHANNELS, *inside))
        yield "}"


def _points(motion: Motion) -> dict[str, FloatArray]:
    """The joints, and points along the back that nothing measures."""
    points = dict(zip(JOINT_NAMES, motion.joints_m.swapaxes(0, 1), strict=True))
    hips, neck, ears = ((points[f"l_{part}"] + points[f"r_{part}"]) / 2 for part in ("hip", "shoulder", "ear"))
    hips = _held(np.where(np.isfinite(hips), hips, neck - (0, _USUAL_TRUNK_M, 0)), np.zeros(3))
    skull = np.where(np.isfinite(ears), ears, points["nose"])
    back = {"spine": hips + 0.17 * (neck - hips), "chest": hips + 0.64 * (neck - hips), "neck": neck}
    return points | back | {"hips": hips, "head": (neck + skull) / 2}


def _is_ever_seen(bone: _Bone, points_m: Mapping[str, FloatArray]) -> bool:
    return bool(np.isfinite(points_m[bone.point]).any()) or any(_is_ever_seen(each, points_m) for each in bone.children)


def _is_finite(values: FloatArray) -> BoolArray:
    return np.asarray(np.isfinite(values).reshape(len(values), -1).all(axis=1))


def _held(values: FloatArray, if_never_seen: FloatArray) -> FloatArray:
    """A frame with NaN repeats the last without, or else the first."""
    if not (seen := _is_finite(values)).any():
        return np.broadcast_to(if_never_seen, values.shape)
    return values[np.maximum.accumulate(np.where(seen, np.arange(len(seen)), seen.argmax()))]


def _zxy_deg(turn: FloatArray) -> FloatArray:
    """The angles of Rz Rx Ry, with no jump of a whole turn between frames."""
    z = np.arctan2(-turn[:, 0, 1], turn[:, 1, 1])
    # With z taken out, the other two are right even where z itself could be anything.
    cos, sin = np.cos(z)[:, None], np.sin(z)[:, None]
    first, second = cos * turn[:, 0] + sin * turn[:, 1], cos * turn[:, 1] - sin * turn[:, 0]
    x, y = np.arctan2(turn[:, 2, 1], second[:, 1]), np.arctan2(first[:, 2], first[:, 0])
    return np.asarray(np.degrees(np.unwrap(np.column_stack([z, x, y]), axis=0)))


def _offset(offset_m: FloatArray) -> str:
    return "OFFSET " + " ".join(f"{each:.4f}" for each in offset_m)
