"""Finds the figure's bones in a studio's own model, and what takes its rest pose, axes and size to the figure's."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar import algebra as al
from eightcount.avatar.algebra import DOWN, Rotation, Vector
from eightcount.avatar.gltf import Gltf, Node, read_gltf
from eightcount.avatar.skeleton import LEG_M
from eightcount.errors import BadInputError
from eightcount.motion.files.bones import Bone, find_joints

# The joint at which each of a limb's bones starts.
_LIMBS = (
    {"upper_arm": "shoulder", "forearm": "elbow", "hand": "wrist"},
    {"thigh": "hip", "shin": "knee", "foot": "ankle"},
)
_NO_TURN = (0.0, 0.0, 0.0, 1.0)
_MAX_DEPTH = 100
_RIGIFY_HEAD = "spine.006"
# From the hips to the head, in legs. A model is given the dancer's legs, so a longer body would leave the picture.
_LONGEST_BODY = 1.3
_NAMING = "Name its bones as Mixamo, VRM, Unreal or Rigify does, such as LeftHand, LeftFoot and Head"


@dataclass(frozen=True, slots=True)
class FittedBone:
    bone: str
    node: int
    fix: Rotation  # from the model's rest pose, once turned, to the figure's


@dataclass(frozen=True, slots=True)
class Fit:
    turn: Rotation  # stands the model up, facing +z
    scale: float
    bones: list[FittedBone]
    triangles: int


def fit_model(content: bytes, name: str) -> Fit:
    gltf = read_gltf(content, name)
    nodes, places = _find_bones(gltf, name), _places(gltf)
    at = {bone: places[node] for bone, node in nodes.items()}
    hips = al.middle(at["l_thigh"], at["r_thigh"])
    leg = al.length(al.minus(at["l_thigh"], at["l_shin"])) + al.length(al.minus(at["l_shin"], at["l_foot"]))
    body, across = al.minus(at["head"], hips), al.minus(at["l_thigh"], at["r_thigh"])
    if not (np.isfinite(list(at.values())).all() and 1e-6 < min(leg, al.length(across), al.length(body)) < 1e6):
        raise BadInputError(name, "its bones all lie in one place", "Export it in its rest pose")
    if al.length(body) > _LONGEST_BODY * leg:
        raise BadInputError(name, "its legs are too short for a dancer's steps", "Use a model with a person's build")
    x, y, z, w = al.upright(_nearest_axis(body), al.unit(across))
    turn = (-x, -y, -z, w)
    fixes = _fixes({bone: al.rotated(turn, place) for bone, place in at.items()})
    bones = [FittedBone(bone, node, fixes.get(bone, _NO_TURN)) for bone, node in nodes.items()]
    return Fit(turn, LEG_M / leg, bones, gltf.triangles())


def _find_bones(gltf: Gltf, name: str) -> dict[str, int]:
    tree = _tree(gltf, name)
    try:
        joints = find_joints(Path(name), list(tree.values()))
    except BadInputError:
        raise BadInputError(name, "its skeleton is not one person's arms and legs", _NAMING) from None
    wanted = {f"{side}_{bone}": f"{side}_{joint}" for side in "lr" for limb in _LIMBS for bone, joint in limb.items()}
    wanted["head"] = "nose"
    if missing := [bone for bone, joint in wanted.items() if joint not in joints]:
        words = (f" {bone}".replace(" l_", " left ").replace(" r_", " right ").replace("_", " ") for bone in missing)
        raise BadInputError(name, f"no bone was found for its{','.join(words)}", _NAMING)
    found = {bone: joints[joint] for bone, joint in wanted.items()}
    chest = _fork(found["l_upper_arm"], found["r_upper_arm"])
    hips = chest and _fork(chest, found["l_thigh"], found["r_thigh"])
    if not chest or not hips or len({hips, chest, *found.values()}) < len(found) + 2:
        raise BadInputError(name, "its limbs do not hang from a chest and hips", "Export it with its bones' hierarchy")
    found |= {"hips": hips, "chest": chest}
    for bone, base, end in (("spine", hips, chest), ("neck", chest, found["head"])):
        between = (each for each in end.ancestors() if each.parent is base)
        if (first := next(between, None)) and first not in found.values():
            found[bone] = first
    numbers = {bone: number for number, bone in tree.items()}
    return {bone: numbers[each] for bone, each in found.items()}


def _tree(gltf: Gltf, name: str) -> dict[int, Bone]:
    """Only joints keep their names, since a mesh too may be called Head."""
    names = _vrm_names(gltf) or {
        joint: gltf.nodes[joint].name.replace(_RIGIFY_HEAD, "head")
        for skin in gltf.skins
        for joint in skin.joints
        if joint < len(gltf.nodes)
    }
    tree: dict[int, Bone] = {}
    for index, parent in gltf.walk():
        above = None if parent is None else tree[parent]
        bone = tree[index] = Bone(names.get(index, ""), gltf.nodes[index].translation, {}, above)
        if above:
            above.children.append(bone)
        if sum(1 for _ in bone.ancestors()) > _MAX_DEPTH:
            raise BadInputError(name, f"its bones are nested over {_MAX_DEPTH} deep", "Export only its deforming bones")
    return tree


def _vrm_names(gltf: Gltf) -> dict[int, str]:
    """A VRM says which node is which, whatever they are called."""
    with suppress(KeyError, TypeError, AttributeError):
        return {each["node"]: bone for bone, each in gltf.extensions["VRMC_vrm"]["humanoid"]["humanBones"].items()}
    with suppress(KeyError, TypeError):
        return {each["node"]: str(each["bone"]) for each in gltf.extensions["VRM"]["humanoid"]["humanBones"]}
    return {}


def _fork(first: Bone, *others: Bone) -> Bone | None:
    """The lowest bone above them all."""
    return next((each for each in first.ancestors() if all(each in other.ancestors() for other in others)), None)


def _places(gltf: Gltf) -> dict[int, Vector]:
    worlds: dict[int | None, FloatArray] = {None: np.eye(4)}
    with np.errstate(all="ignore"):
        for index, parent in gltf.walk():
            worlds[index] = worlds[parent] @ _matrix(gltf.nodes[index])
    return {index: tuple(world[:3, 3].tolist()) for index, world in worlds.items() if index is not None}


def _matrix(node: Node) -> FloatArray:
    if node.matrix:
        return np.array(node.matrix).reshape(4, 4).T
    matrix, (x, y, z) = np.eye(4), np.diag(node.scale)
    matrix[:3, :3] = al.rotated(node.rotation, (x, y, z))
    matrix[:3, 3] = node.translation
    return matrix


def _nearest_axis(direction: Vector) -> Vector:
    axis = int(np.argmax(np.abs(direction)))
    return tuple((np.eye(3)[axis] * np.sign(direction[axis])).tolist())


def _fixes(at: dict[str, Vector]) -> dict[str, Rotation]:
    """Lets each limb hang, from a T, an A or a bent pose. A hand goes with its forearm, and a foot stays flat."""
    fixes = {}
    for side in "lr":
        for limb in _LIMBS:
            fix, (upper, lower, end) = _NO_TURN, (f"{side}_{bone}" for bone in limb)
            for bone, child in ((upper, lower), (lower, end)):
                along = al.rotated(fix, al.unit(al.minus(at[child], at[bone])))
                fix = fixes[bone] = al.product(al.swing(along, DOWN), fix)
        fixes[f"{side}_hand"] = fixes[f"{side}_forearm"]
    return fixes
