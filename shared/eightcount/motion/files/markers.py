"""From a flat list of named markers or joints to the skeleton's joints."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.motion.files.names import BONES, CENTRAL, SIDED, parse_label
from eightcount.motion.motion import Motion

SIDES = ("l_", "r_")
MAX_DANCERS = 16

_SIDED_PARTS = {part for choices in (*SIDED.values(), BONES.values()) for choice in choices for part in choice}
_CENTRAL_PARTS = {part for choices in CENTRAL.values() for choice in choices for part in choice}
_CHOICES = CENTRAL | {
    side + name: [tuple(side + part for part in choice) for choice in choices]
    for side in SIDES
    for name, choices in SIDED.items()
}

# The hip centre from the midpoint of the front of the pelvis, in pelvis widths (Bell, Pedersen and Brand's ratios).
_HIP_BACK, _HIP_DOWN, _HIP_OUT = 0.19, 0.30, 0.36
# A better choice of markers gives way when it is seen this much less often than another.
_ENOUGH_COVERAGE = 0.8


def is_skeleton(joints: Collection[str]) -> bool:
    """Both shoulders and some of an arm, or both hips and some of a leg."""
    return any(
        all(side + top in joints for side in SIDES) and any(side + lower in joints for side in SIDES for lower in limb)
        for top, *limb in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))
    )


def no_skeleton(path: Path, labels: Sequence[str]) -> BadInputError:
    examples = ", ".join(repr(label[:30]) for label in labels[:3]) or "none"
    cause = f"it has no usable skeleton: its points ({examples}) name neither shoulders and an arm nor hips and a leg"
    return BadInputError(path, cause, "Export a body with common names, such as LShoulder and RKnee")


def several_people(path: Path, subjects: Sequence[str]) -> BadInputError:
    names = f" ({', '.join(repr(subject[:30]) for subject in subjects[:3])})" if all(subjects) else ""
    return BadInputError(path, f"it holds {len(subjects)} people{names}", "Export each dancer to a file of their own")


class Dancer(NamedTuple):
    name: str  # as the file has it, or ""
    motion: Motion


class Subject(NamedTuple):
    name: str
    columns: dict[str, int]  # of each part, such as `l_asi`


def find_dancer(path: Path, labels: Sequence[str]) -> dict[str, int]:
    """The column of each part of the one person in the file."""
    return find_dancers(path, labels, most=1)[0].columns


def find_dancers(path: Path, labels: Sequence[str], *, most: int) -> list[Subject]:
    """Everyone in the file, in its order. Props and other points are left out."""
    subjects: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    repeats: Counter[object] = Counter()
    for column, text in enumerate(labels):
        if label := parse_label(text, _SIDED_PARTS, _CENTRAL_PARTS):
            subjects[label.subject, repeats[label]][label.side + label.part] = column
            repeats[label] += 1
    people: list[Subject] = []
    for (name, _), named in subjects.items():
        if not is_skeleton(_joints_named(columns := _with_bones_as_joints(named))):
            continue
        # Computed joint centres may have a prefix of their own; another person would repeat someone's parts.
        if owners := [person for person in people if person.columns.keys().isdisjoint(columns)]:
            likeness = [SequenceMatcher(a=person.name[:100], b=name[:100]).ratio() for person in owners]
            owners[likeness.index(max(likeness))].columns.update(columns)
        else:
            people.append(Subject(name, columns))
        if len(people) > MAX_DANCERS:
            raise BadInputError(path, f"it holds over the limit of {MAX_DANCERS} people", "Export fewer at a time")
    if not people:
        raise no_skeleton(path, labels)
    if len(people) > most:
        raise several_people(path, [person.name for person in people])
    return people


def columns_of(people: Sequence[Subject]) -> list[int]:
    return [column for person in people for column in person.columns.values()]


def place_each(people: Sequence[Subject], points: FloatArray) -> list[dict[str, FloatArray]]:
    """`place_joints` for each person, from the (frames, parts, 3) points of `columns_of` them."""
    ends = np.cumsum([len(person.columns) for person in people])
    each = np.split(points, ends[:-1], axis=1)
    return [place_joints(person.columns, own) for person, own in zip(people, each, strict=True)]


def place_joints(
    parts: Iterable[str], points: FloatArray, confidence: FloatArray | None = None
) -> dict[str, FloatArray]:
    """(frames, parts, 3) points to (frames, (x, y, z, confidence)) by joint name. Joints never seen are left out."""
    markers = {}
    for column, part in enumerate(parts):
        marker = np.ones((len(points), 4), dtype=np.float32)
        marker[:, :3] = points[:, column]
        if confidence is not None:
            marker[:, 3] = confidence[:, column]
        # Many systems write a hidden marker as the origin.
        marker[~np.isfinite(marker).all(axis=1) | ~marker[:, :3].any(axis=1) | (marker[:, 3] <= 0)] = np.nan
        markers[part] = marker

    joints: dict[str, FloatArray] = {}
    for name, choices in _CHOICES.items():
        _place(joints, name, [_middle(markers, choice) for choice in choices])
    for side, hip in zip(SIDES, _hips_from_pelvis(joints), strict=True):
        _place(joints, side + "hip", [joints.get(side + "hip"), hip, joints.get(side + "trochanter")])
    _place(joints, "nose", [joints.get("nose"), _middle(joints, ("l_head_front", "r_head_front"))])
    return joints


def _joints_named(parts: Collection[str]) -> set[str]:
    names = {name for name, choices in _CHOICES.items() if any(all(part in parts for part in c) for c in choices)}
    return names | {side + "hip" for side in SIDES if {side + "pelvis_front", side + "trochanter"} & names}


def _with_bones_as_joints(columns: dict[str, int]) -> dict[str, int]:
    """In a marker set "thigh" is halfway down the bone, so it is a joint only in a limb named wholly after bones."""
    named, renamed = _joints_named(columns), dict(columns)
    for side in SIDES:
        for limb in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")):
            bones = [next((side + bone for bone in BONES[joint] if side + bone in columns), "") for joint in limb]
            if all(bones) and side + limb[1] not in named:
                renamed |= {side + joint: renamed.pop(bone) for joint, bone in zip(limb, bones, strict=True)}
    return renamed


def _middle(points: dict[str, FloatArray], names: Sequence[str]) -> FloatArray | None:
    if not all(name in points for name in names):
        return None
    return points[names[0]] if len(names) == 1 else (points[names[0]] + points[names[1]]) / 2


def _place(joints: dict[str, FloatArray], name: str, candidates: Sequence[FloatArray | None]) -> None:
    """One choice serves the whole take: changing markers midway would make the joint jump."""
    present = [(np.isfinite(points[:, 0]).sum(), points) for points in candidates if points is not None]
    if most := max((frames for frames, _ in present), default=0):
        joints[name] = next(points for frames, points in present if frames >= _ENOUGH_COVERAGE * most)


def _hips_from_pelvis(joints: dict[str, FloatArray]) -> Sequence[FloatArray | None]:
    _place(joints, "sacrum", [_middle(joints, ("l_pelvis_back", "r_pelvis_back")), joints.get("sacrum")])
    front = _middle(joints, ("l_pelvis_front", "r_pelvis_front"))
    if front is None or "sacrum" not in joints:
        return None, None
    leftward = (joints["l_pelvis_front"] - joints["r_pelvis_front"])[:, :3]
    down = np.cross(leftward, (front - joints["sacrum"])[:, :3])
    down /= np.linalg.norm(down, axis=1, keepdims=True)
    back = np.cross(leftward, down)
    down *= np.linalg.norm(leftward, axis=1, keepdims=True)
    # In left-handed axes the cross product points up instead.
    knee = joints.get("l_knee", joints.get("r_knee", front))
    if np.nansum((knee - front)[:, :3] * down) < 0:
        down = -down
    offset = _HIP_BACK * back + _HIP_DOWN * down
    return [front + np.pad(offset + outward * leftward, ((0, 0), (0, 1))) for outward in (_HIP_OUT, -_HIP_OUT)]
