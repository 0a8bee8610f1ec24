"""A synthetic dancer with known joints, and writers that save it as other tools would."""

import warnings

import c3d
import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.motion.skeleton import JOINT_NAMES

FPS = 60
# Each joint's parent, and its offset in metres on the left side. The figure faces +z.
_TRUNK = {"pelvis": (None, (0, 0.95, 0)), "chest": ("pelvis", (0, 0.3, 0)), "nose": ("chest", (0, 0.35, 0))}
_SIDE = {
    "collar": ("chest", (0.04, 0.18, 0)),
    "shoulder": ("collar", (0.14, 0, 0)),
    "elbow": ("shoulder", (0.29, 0, 0)),
    "wrist": ("elbow", (0.25, 0, 0)),
    "hip": ("pelvis", (0.09, -0.04, 0)),
    "knee": ("hip", (0, -0.42, 0)),
    "ankle": ("knee", (0, -0.42, 0)),
    "toe": ("ankle", (0, -0.05, 0.15)),
}
RIG = _TRUNK | {
    side + name: (parent if parent in _TRUNK else side + parent, (sign * x, y, z))
    for side, sign in (("l_", 1), ("r_", -1))
    for name, (parent, (x, y, z)) in _SIDE.items()
}
SCORED = [name for name in RIG if name in JOINT_NAMES]


def angles_deg(frames):
    """Three smooth Euler angles a joint."""
    random = np.random.default_rng(1)
    times_s = np.arange(frames)[:, None] / FPS
    return {name: 12 * np.sin(random.uniform(2, 6, 3) * times_s + random.uniform(0, 6, 3)) for name in RIG}


def dance(frames=30, order="ZXY"):
    """(frames, 3) metres by joint name, from SciPy's rotations: a route independent of the reader's."""
    places, turns = {None: np.zeros((frames, 3))}, {None: Rotation.identity(frames)}
    for (name, (parent, offset)), angles in zip(RIG.items(), angles_deg(frames).values(), strict=True):
        places[name] = places[parent] + turns[parent].apply(offset)
        turns[name] = turns[parent] * Rotation.from_euler(order, angles, degrees=True)
    return {name: places[name] for name in SCORED}


def assert_same_dance(motion, joints, atol=1e-4):
    expected = np.full(motion.joints_m.shape, np.nan)
    for name, points in joints.items():
        expected[:, JOINT_NAMES.index(name)] = points
    np.testing.assert_allclose(motion.joints_m, expected, atol=atol)
    np.testing.assert_array_equal(motion.confidence > 0, motion.seen)


def bvh_text(rename=str, *, frames=30, order="ZXY", scale=100, all_positions=False, t_pose_frames=0, twists=False):
    lines, columns, angles = ["HIERARCHY"], [], angles_deg(frames)

    def add(name):
        parent, offset = RIG[name]
        offset = np.multiply(offset, scale)
        has_twist = twists and name.endswith(("elbow", "wrist"))
        if has_twist:
            offset /= 2
            lines.extend([f"JOINT {rename(parent)}Roll", "{", "OFFSET {} {} {}".format(*offset), "CHANNELS 0"])
        channels = [f"{axis}rotation" for axis in order]
        if all_positions or not parent:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(np.tile(offset, (t_pose_frames + frames, 1)))
        columns.append(np.pad(angles[name], ((t_pose_frames, 0), (0, 0))))
        lines.extend([f"{'JOINT' if parent else 'ROOT'} {rename(name)}", "{", "OFFSET {} {} {}".format(*offset)])
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        children = [child for child in RIG if RIG[child][0] == name]
        for child in children:
            add(child)
        lines.extend(([] if children else ["End Site", "{", "OFFSET 0 1 0", "}"]) + ["}"] * (1 + has_twist))

    add("pelvis")
    lines += ["MOTION", f"Frames: {t_pose_frames + frames}", f"Frame Time: {1 / FPS:.6f}"]
    lines += [" ".join(f"{value:.5f}" for value in row) for row in np.hstack(columns)]
    return "\n".join(lines).replace("nose", "Head") + "\n"


def trc_text(markers, *, unit="mm", scale=1000):
    table = np.hstack(list(markers.values())) * scale
    lines = [
        "PathFileType\t4\t(X/Y/Z)\tdance.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{FPS}\t{FPS}\t{len(table)}\t{len(markers)}\t{unit}",
        "Frame#\tTime\t" + "\t\t\t".join(markers),
        "\t\t" + "\t".join(f"{axis}{number + 1}" for number in range(len(markers)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(table):
        cells = "\t".join("" if np.isnan(value) else f"{value:.5f}" for value in row)
        lines.append(f"{frame + 1}\t{frame / FPS:.3f}\t{cells}".rstrip())
    return "\n".join(lines) + "\n"


def write_c3d(path, markers, *, point_scale=-1.0):
    """Millimetres, z up. NaN becomes a negative residual."""
    writer = c3d.Writer(point_rate=FPS, point_scale=point_scale, point_units="mm")
    for frame in np.stack(list(markers.values()), axis=1):
        points = np.zeros((len(markers), 5), dtype=np.float32)
        points[:, :3] = np.nan_to_num(frame[:, [0, 2, 1]]) * (1000, -1000, 1000)
        points[:, 3] = np.where(np.isnan(frame[:, 0]), -1, 0)
        writer.add_frames([(points, np.zeros((0, 0)))])
    writer.set_point_labels(list(markers))
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path


def save_npz(path, markers, **arrays):
    joints = np.stack(list(markers.values()), axis=1)
    np.savez(path, **{"joints": joints, "joint_names": list(markers), "fps": FPS} | arrays)
    return path


def save_text(path, text):
    path.write_bytes(text.encode())
    return path
