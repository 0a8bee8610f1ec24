"""Finds the skeleton's joints in a tree of bones.

"LeftShoulder" is the collar bone in one rig and the shoulder in the next, and "LeftLeg" the hip or the knee. Hands and
feet are named alike everywhere, so each limb is found from its end by walking up the tree.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eightcount.motion.files.markers import SIDES, is_skeleton, no_skeleton, several_people
from eightcount.motion.files.names import BONES, parse_label

_LIMBS = {
    ("wrist", "elbow", "shoulder"): ({"wrist", "hand"}, {"elbow", *BONES["elbow"]}),
    ("ankle", "knee", "hip"): ({"ankle", "foot"}, {"knee", *BONES["knee"]}),
}
# Extra bones partway along a limb, which spread its twist.
_HELPER = re.compile(r"twist|roll|dummy|share|\.\d+$", re.IGNORECASE)
_FINGERS = {"index": "index", "pinky": "pinky|little", "thumb": "thumb"}


@dataclass(eq=False)
class Bone:
    """Named after the joint at which it starts. The tip of a last bone has no name."""

    name: str
    offset: tuple[float, ...]
    channels: dict[str, int]  # such as "zrotation", in the file's order, to its column
    parent: "Bone | None" = field(repr=False)
    children: "list[Bone]" = field(default_factory=list, repr=False)

    def descendants(self) -> "Iterator[Bone]":
        for child in self.children:
            yield child
            yield from child.descendants()

    def ancestors(self) -> "Iterator[Bone]":
        bone = self.parent
        while bone:
            yield bone
            bone = bone.parent


def find_joints(path: Path, bones: Sequence[Bone]) -> dict[str, Bone]:
    """`bones` lists parents before their children."""
    joints: dict[str, Bone] = {}
    people = 1
    for side in SIDES:
        for names, (end_parts, middle_parts) in _LIMBS.items():
            ends = _named(bones, side, end_parts)
            ends = ends or [bone.children[0] for bone in _named(bones, side, middle_parts) if bone.children]
            if limbs := [limb for end in ends if (limb := _limb(end))]:
                joints |= {side + name: bone for name, bone in zip(names, limbs[0], strict=True)}
                people = max(people, len({limb[-1] for limb in limbs}))
    if not is_skeleton(joints):
        raise no_skeleton(path, [bone.name for bone in bones if bone.name])
    if people > 1:
        raise several_people(path, [""] * people)
    return joints | _extremities(bones, joints)


def _named(bones: Sequence[Bone], side: str, parts: set[str]) -> list[Bone]:
    """Leaves out a match below another, such as the hand below a wrist, and inverse-kinematics targets."""
    labels = {bone: label for bone in bones if (label := parse_label(bone.name, parts)) and label.side == side}
    matches = [bone for bone, label in labels.items() if "ik" not in label.subject.split()]
    return [bone for bone in matches if not any(ancestor in labels for ancestor in bone.ancestors())]


def _limb(end: Bone) -> list[Bone] | None:
    """The end of a limb, its middle joint and its top."""
    above = [bone for bone in end.ancestors() if bone.parent and not _HELPER.search(bone.name.rpartition(":")[2])]
    if len(above) < 2:
        return None
    # In CMU's own skeleton the "wrist" is a twist bone partway down the radius.
    if above[0].name.endswith("radius") and end.name.endswith("wrist") and end.children:
        end = end.children[0]
    return [end, *above[:2]]


def _extremities(bones: Sequence[Bone], joints: dict[str, Bone]) -> dict[str, Bone]:
    candidates = {"nose": [bone for part in ("nose", "head") for bone in bones if parse_label(bone.name, (), {part})]}
    for side in SIDES:
        for part in ("eye", "eye_inner", "eye_outer", "ear", "mouth"):
            candidates[side + part] = _named(bones, side, {part.replace("_", "")})
        if wrist := joints.get(side + "wrist"):
            palm = _matching(wrist, "metacarpal|inhand")
            for finger, pattern in _FINGERS.items():
                candidates[side + finger] = [bone for bone in _matching(wrist, pattern) if bone not in palm]
        if ankle := joints.get(side + "ankle"):
            heels = candidates[side + "heel"] = _matching(ankle, "heel")
            toes = _matching(ankle, "toe|ball") + ankle.children
            candidates[side + "toe"] = [bone for bone in toes if any(bone.offset) and bone not in heels]
    return {name: found[0] for name, found in candidates.items() if found}


def _matching(top: Bone, pattern: str) -> list[Bone]:
    return [bone for bone in top.descendants() if re.search(pattern, bone.name.rpartition(":")[2], re.IGNORECASE)]
