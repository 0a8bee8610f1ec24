"""Exported files, read by bvhio and trc-data-reader, which share no code with Eightcount's readers."""

import gc
import tracemalloc
from dataclasses import replace
from pathlib import Path

import bvhio
import numpy as np
import pytest
from trc import TRCData

from eightcount.demo.routine import teacher_motion
from eightcount.errors import BadInputError
from eightcount.export import motion_bytes
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_NAMES, Joint
from eightcount_cli.main import main

BONES = {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand", "hip": "UpLeg", "knee": "Leg", "ankle": "Foot"}
BONES |= {finger: "Hand" + finger.title() for finger in ("thumb", "index", "pinky")}


def bone_name(joint):
    side, part = {"l_": "Left", "r_": "Right"}.get(joint[:2]), joint[2:]
    return side + BONES.get(part, part.title().replace("_", "")) if side else joint.title()


def exported(path, motion):
    path.write_bytes(motion_bytes(path, motion))
    return path


def read_elsewhere(path):
    """Times from the first frame, and (frames, 33, 3) joints. One that is absent or on its parent is NaN."""
    if path.suffix == ".trc":
        (table := TRCData()).load(path)
        assert (table["Units"], table["NumFrames"]) == ("m", len(table["Time"]))
        return np.array(table["Time"]) - table["Time"][0], np.stack([table[name] for name in JOINT_NAMES], axis=1)
    header, root = bvhio.readAsBvh(str(path)), bvhio.readAsHierarchy(str(path))
    bones = {bone.Name: bone for bone, *_ in root.layout()}
    joints_m = np.full((header.FrameCount, len(JOINT_NAMES), 3), np.nan)
    for frame, pose_m in enumerate(joints_m):
        root.loadPose(frame)
        for joint, bone in enumerate(bones.get(bone_name(name)) for name in JOINT_NAMES):
            if bone and np.linalg.norm(bone.PositionWorld - bone.Parent.PositionWorld) > 2e-5:
                pose_m[joint] = bone.PositionWorld
    return np.arange(header.FrameCount) * header.FrameTime, joints_m


def check_same(times_s, joints_m, motion):
    np.testing.assert_allclose(times_s, motion.times_s - motion.times_s[0], atol=0.0012)
    assert (np.isfinite(joints_m).all(axis=-1) == motion.seen).all()
    assert np.nanmax(np.linalg.norm(joints_m - motion.joints_m, axis=-1)) < 0.002


def worst_error_m(times_s, joints_m, motion):
    """At the take's own times, as a player would show them. The last may be past the file's end."""
    own_s = motion.times_s[:-1] - motion.times_s[0]
    played_m = np.apply_along_axis(lambda values: np.interp(own_s, times_s, values), 0, joints_m)
    errors_m = np.linalg.norm(played_m - motion.joints_m[:-1], axis=-1)
    assert np.isfinite(errors_m).sum() > 0.95 * motion.seen[:-1].sum()
    return np.nanmax(errors_m)


def with_gaps(motion):
    joints_m = motion.joints_m + np.random.default_rng(0).normal(0, 0.02, motion.joints_m.shape)
    joints_m[:3] = joints_m[20:30] = joints_m[:, Joint.R_THUMB] = np.nan
    joints_m[5:9, Joint.L_ELBOW] = joints_m[12, Joint.R_ANKLE] = joints_m[35:40, Joint.L_HIP :] = np.nan
    return Motion.from_joints(motion.times_s, joints_m)


@pytest.mark.parametrize("suffix", [".bvh", ".trc"])
def test_a_noisy_take_with_gaps_reads_the_same_elsewhere_and_here(tmp_path, suffix):
    motion = with_gaps(teacher_motion().between(0, 2))
    check_same(*read_elsewhere(path := exported(tmp_path / f"take{suffix}", motion)), motion)
    check_same((again := read_motion(path)).times_s, again.joints_m, motion)


def test_kinect_motion_whose_bones_vary_and_that_has_gaps_reads_the_same_elsewhere(data, tmp_path):
    motion = read_motion(next((data / "motion/kimore").rglob("p01_ex3.npz"))).between(0, 8)
    forearm_m = np.linalg.norm(motion.joints_m[:, Joint.L_WRIST] - motion.joints_m[:, Joint.L_ELBOW], axis=1)
    assert np.nanmax(forearm_m) - np.nanmin(forearm_m) > 0.02
    assert np.diff(motion.times_s).max() > 0.1
    check_same(*read_elsewhere(exported(tmp_path / "take.trc", motion)), motion)
    assert worst_error_m(*read_elsewhere(exported(tmp_path / "take.bvh", motion)), motion) < 0.01


def test_uneven_frames_become_fine_even_ones_that_pass_through_them(tmp_path):
    motion = teacher_motion().between(0, 1.6)
    jitter_s = np.random.default_rng(1).uniform(-0.2, 0.2, len(motion.times_s)) / motion.fps
    motion = replace(motion, times_s=motion.times_s + jitter_s)
    motion.joints_m[10:20, Joint.L_WRIST] = np.nan
    times_s, joints_m = read_elsewhere(exported(tmp_path / "take.bvh", motion))
    own_s = motion.times_s - motion.times_s[0]
    assert worst_error_m(times_s, joints_m, motion) < 0.01
    assert (np.isnan(joints_m[:, Joint.L_WRIST, 0]) == ((times_s > own_s[9]) & (times_s < own_s[20]))).all()


def test_rotations_alone_carry_the_limbs_and_never_flip(tmp_path):
    bvh = bvhio.readAsBvh(str(exported(tmp_path / "take.bvh", teacher_motion().between(0, 8))))
    bones = {bone.Name: bone for bone, *_ in bvh.Root.layout()}
    for name in ("LeftForeArm", "RightHand", "LeftLeg", "RightFoot"):
        places_m = np.array([key.Position for key in bones[name].Keyframes])
        assert np.abs(places_m - bones[name].Offset).max() < 0.005
    for bone in bones.values():
        turns = np.array([key.Rotation.to_list() for key in bone.Keyframes])
        assert np.abs((turns[1:] * turns[:-1]).sum(axis=1)).min() > np.cos(np.radians(60 / 2))


def test_pose_converts_to_bvh_and_trc_and_refuses_an_empty_take(tmp_path):
    source = exported(tmp_path / "take.npz", motion := teacher_motion().between(0, 1))
    for name in ("a.BVH", "a.trc"):
        main(["pose", str(source), "-o", str(tmp_path / name)])
        check_same((again := read_motion(tmp_path / name)).times_s, again.joints_m, motion)
    with pytest.raises(BadInputError, match="no dancer was seen"):
        motion_bytes(Path("a.bvh"), replace(motion, joints_m=motion.joints_m * np.nan))


@pytest.mark.parametrize("name", ["take.bvh", "take.trc", "take.npz"])
def test_an_export_leaves_nothing_large_for_the_cycle_collector(name):
    """A service collects seldom, so exports one after another would pile up."""
    motion = teacher_motion()
    motion_bytes(Path(name), motion)
    gc.disable()
    tracemalloc.start()
    try:
        size = len(motion_bytes(Path(name), motion))
        left, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left < size / 4
