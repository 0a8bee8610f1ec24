"""A synthetic rigged glTF: a box on each bone, in any naming, rest pose, axes and size."""

import json
import struct
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

CENTRAL = {
    "hips": (None, 0.98),
    "spine": ("hips", 1.1),
    "chest": ("spine", 1.3),
    "neck": ("chest", 1.5),
    "head": ("neck", 1.6),
}
SIDED = ("collar", "upper_arm", "forearm", "hand", "thigh", "shin", "foot")
NAMINGS = {
    "mixamo": (
        "mixamorig:{}",
        "mixamorig:{Side}{}",
        "Hips Spine Spine2 Neck Head Shoulder Arm ForeArm Hand UpLeg Leg Foot",
    ),
    "vroid": (
        "J_Bip_C_{}",
        "J_Bip_{S}_{}",
        "Hips Spine Chest Neck Head Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot",
    ),
    "unreal": ("{}", "{}_{s}", "pelvis spine_01 spine_03 neck_01 head clavicle upperarm lowerarm hand thigh calf foot"),
    "rigify": (
        "DEF-{}",
        "DEF-{}.{S}",
        "spine spine.001 spine.003 spine.004 spine.006 shoulder upper_arm forearm hand thigh shin foot",
    ),
    "biped": (
        "Bip01 {}",
        "Bip01 {S} {}",
        "Pelvis Spine Spine2 Neck Head Clavicle UpperArm Forearm Hand Thigh Calf Foot",
    ),
    "creator": (
        "CC_Base_{}",
        "CC_Base_{S}_{}",
        "Hip Waist Spine02 NeckTwist01 Head Clavicle Upperarm Forearm Hand Thigh Calf Foot",
    ),
}
_BOX = np.array(list(product((-0.05, 0.05), repeat=3)))
_FACES = np.array(
    [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3]
)


def rest_pose(arms_down_deg=0.0, elbows_deg=0.0):
    """Each bone's parent and place, facing +z."""
    bones = {bone: (parent, np.array([0, y, 0])) for bone, (parent, y) in CENTRAL.items()}
    down, bent = np.radians([arms_down_deg, elbows_deg])
    for side, x in (("l", 1), ("r", -1)):
        shoulder, along = np.array([0.2 * x, 1.45, 0]), np.array([x * np.cos(down), -np.sin(down), 0])
        elbow = shoulder + 0.3 * along
        wrist = elbow + 0.25 * (along * np.cos(bent) + (0, 0, np.sin(bent)))
        places = (
            (0.05 * x, 1.45, 0),
            shoulder,
            elbow,
            wrist,
            (0.1 * x, 0.93, 0),
            (0.13 * x, 0.5, 0.02),
            (0.15 * x, 0.05, 0),
        )
        parents = ("chest", *(f"{side}_{each}" for each in SIDED[:3]), "hips", f"{side}_thigh", f"{side}_shin")
        bones |= {f"{side}_{bone}": (up, np.array(at)) for bone, up, at in zip(SIDED, parents, places, strict=True)}
    return bones


def mannequin(naming="mixamo", *, scale=1.0, turn_deg=(0, 0), **resting):
    """Its JSON and its buffer. The nodes are in `rest_pose`'s order, under a root turned about y, then x."""
    bones, (central, sided, words) = rest_pose(**resting), NAMINGS[naming]
    order, words = list(bones), dict(zip((*CENTRAL, *SIDED), words.split(), strict=True))
    nodes = []
    for bone, (parent, at) in bones.items():
        side = {"s": bone[0], "S": bone[0].upper(), "Side": "Left" if bone[0] == "l" else "Right"}
        name = central.format(words[bone]) if bone in CENTRAL else sided.format(words[bone[2:]], **side)
        children = [order.index(each) for each, (above, _) in bones.items() if above == bone]
        nodes.append(
            {"name": name, "translation": list(at - (bones[parent][1] if parent else 0)), "children": children}
        )
    rotation = list(Rotation.from_euler("yx", turn_deg, degrees=True).as_quat())
    nodes += [
        {"name": "Head", "mesh": 0, "skin": 0},
        {"children": [0, len(order)], "scale": [scale] * 3, "rotation": rotation},
    ]
    places, count = np.array([at for _, at in bones.values()]), len(order)
    unbind = np.tile(np.eye(4), (count, 1, 1))
    unbind[:, 3, :3] = -places
    arrays = [
        ("VEC3", 5126, (places[:, None] + _BOX).reshape(-1, 3).astype("<f4")),
        ("VEC4", 5123, (np.arange(count).repeat(8)[:, None] * (1, 0, 0, 0)).astype("<u2")),
        ("VEC4", 5126, np.tile((1, 0, 0, 0), (8 * count, 1)).astype("<f4")),
        ("SCALAR", 5123, (8 * np.arange(count)[:, None] + _FACES).ravel().astype("<u2")),
        ("MAT4", 5126, unbind.astype("<f4")),
    ]
    binary, views, accessors = b"", [], []
    for kind, component, array in arrays:
        accessors.append({"bufferView": len(views), "type": kind, "componentType": component, "count": len(array)})
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes})
        binary += array.tobytes()
    accessors[0] |= {"min": arrays[0][2].min(axis=0).tolist(), "max": arrays[0][2].max(axis=0).tolist()}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [count + 1]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "indices": 3}]}],
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": 4}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }, binary


def glb(document, binary):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
