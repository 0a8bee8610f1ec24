"""Matching people across five views, on the Shelf sequence. It has OpenPose's joints and no video.

So this runs everything after the pose network, with no clothes to go by.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks import DATA
from eightcount.arrays import FloatArray, IntArray
from eightcount.capture.trail import Trail
from eightcount.motion.skeleton import JOINT_COUNT, JOINT_NAMES, Joint
from eightcount.rig.camera_files import read_rig
from eightcount.rig.cameras import Camera
from eightcount.rig.matching import hips_m
from eightcount.rig.replay import replay
from eightcount.rig.sighting import Sighting
from eightcount.vectors import length
from eightcount.vision.appearance import Appearance
from eightcount.vision.pose import BODY_JOINTS, Pose

SHELF = DATA / "video" / "mv-shelf"
FPS = 25
OPENPOSE = (
    "nose neck r_shoulder r_elbow r_wrist l_shoulder l_elbow l_wrist mid_hip r_hip r_knee r_ankle l_hip l_knee l_ankle "
    "r_eye l_eye r_ear l_ear l_toe l_small_toe l_heel r_toe r_small_toe r_heel"
)
OURS = np.array([JOINT_NAMES.index(name) if name in JOINT_NAMES else -1 for name in OPENPOSE.split()])
LIMBS = [("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")]
PARTS = [(f"{side}_{a}", f"{side}_{b}") for a, b in LIMBS for side in "lr"] + [("neck", "mid_hip")]
MIN_LIMB_SCORE = 0.3
MIN_BODY_JOINTS = 6


def people_in(kinds: IntArray, limbs: IntArray) -> Iterator[list[int]]:
    """Joins one picture's joints along limbs, the best first, never giving a person two of one kind."""
    groups: dict[int, list[int]] = {}
    for start, end in limbs.tolist():
        first, second = groups.setdefault(start, [start]), groups.setdefault(end, [end])
        if not set(kinds[first]) & set(kinds[second]):
            first += second
            groups.update(dict.fromkeys(second, first))
    return iter({id(group): group for group in groups.values()}.values())


def as_sighting(camera: Camera, time_s: float, joints: IntArray, pixels: FloatArray) -> Sighting | None:
    found = np.zeros(JOINT_COUNT, bool)
    found[joints[joints >= 0]] = True
    if found[BODY_JOINTS].sum() < MIN_BODY_JOINTS:
        return None
    keypoints_px = np.zeros((JOINT_COUNT, 2))
    keypoints_px[joints[joints >= 0]] = pixels[joints >= 0]
    # Our network guesses the joints it cannot see. Here the found joint with the nearest number stands in.
    nearest = np.flatnonzero(found)[np.abs(np.arange(JOINT_COUNT)[:, None] - np.flatnonzero(found)).argmin(axis=1)]
    keypoints_px = keypoints_px[nearest]
    axis_px = np.array([hips_m(keypoints_px), keypoints_px[Joint.NOSE] - 1])
    pose = Pose(time_s, keypoints_px, found.astype(float), np.zeros((JOINT_COUNT, 3)), axis_px, 1.0)
    return Sighting.of(camera, pose, Appearance(np.full((5, 3), np.nan)))


def follow(frames: int) -> list[FloatArray]:
    """Each person's (frames, 33, 3) joints."""
    rig = read_rig(SHELF / "cameras.json")
    found = dict(np.load(SHELF / "keypoints2d.npz"))
    limbs = found["limb"][np.argsort(-found["limb_score"])[: (found["limb_score"] > MIN_LIMB_SCORE).sum()]]
    limb_pictures = found["frame"][limbs[:, 0]].astype(int) * len(rig.cameras) + found["camera"][limbs[:, 0]]
    trails = defaultdict(lambda: Trail(rig))
    sightings = (
        as_sighting(camera, frame / FPS, OURS[found["joint"][rows]], found["xy"][rows])
        for frame in range(frames)
        for number, camera in enumerate(rig.cameras)
        for rows in people_in(found["joint"], limbs[limb_pictures == frame * len(rig.cameras) + number])
    )
    replay(rig, filter(None, sightings), lambda body, news: trails[body].add(news))
    lags_s, times_s = [0.0] * len(rig.cameras), np.arange(frames) / FPS
    return [trail.motion(lags_s, times_s).joints_m for body, trail in trails.items() if body.proven]


def part_ends(joints: dict[str, FloatArray]) -> FloatArray:
    """(frames, parts, 2, 3)"""
    joints |= {
        "neck": (joints["l_shoulder"] + joints["r_shoulder"]) / 2,
        "mid_hip": (joints["l_hip"] + joints["r_hip"]) / 2,
    }
    return np.moveaxis(np.array([[joints[name] for name in part] for part in PARTS]), 2, 0)


def percent_correct_parts() -> list[tuple[float, int, int]]:
    """For each actor: PCP, the frames with truth, and how many of our identities they had.

    A part is correct if its ends are, on average, within half its length. The usual tenth part, the head, is left out,
    as the skeleton has no top of the head.
    """
    with np.load(SHELF / "reference.npz") as reference:
        actors_m = reference["xyz"].transpose(1, 2, 0, 3)[..., [0, 2, 1]] * (1, 1, -1)  # z up to y up
        actors = [part_ends(dict(zip(reference["joints"], actor_m, strict=True))) for actor_m in actors_m]
    people = follow(actors_m.shape[2])
    found_m = np.array([part_ends(dict(zip(JOINT_NAMES, each.swapaxes(0, 1), strict=True))) for each in people])
    results = []
    for true_m in actors:
        present = np.isfinite(true_m).all(axis=(1, 2, 3))
        errors_m = np.nan_to_num(length(found_m - true_m).mean(axis=-1), nan=1.0)[:, present]
        nearest = errors_m.mean(axis=-1).argmin(axis=0)
        correct = errors_m[nearest, np.arange(present.sum())] <= length(np.diff(true_m[present], axis=2))[..., 0] / 2
        results.append((100 * correct.mean(), int(present.sum()), len(set(nearest[correct.any(axis=1)]))))
    return results


def main() -> None:
    print("mv-shelf, PCP of limbs and trunk:")
    for actor, (pcp, frames, identities) in enumerate(percent_correct_parts(), start=1):
        print(f"  actor {actor}: {pcp:.1f}% over {frames} frames, as {identities} of our identities")


if __name__ == "__main__":
    main()
