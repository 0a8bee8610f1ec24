"""Synthetic takes: a rendered figure, filmed by a random ring of cameras and seen by the real pose network."""

import pickle
from dataclasses import dataclass

import av
import cv2
import numpy as np

from benchmarks import DATA
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.rig.cameras import Camera, Lens, Rig
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Region
from eightcount.vision.track import PoseTrack

CAMERAS = 6
# Takes from the first seeds have frames enough to calibrate from. The rest only add bodies and poses to learn from.
DENSE_SEEDS, DENSE_FPS, SPARSE_FPS = 48, 5, 2
DURATION_S = 12
# The sources of video/rendered/calibrate and calibrate-unequal, on which calibration is measured.
KEPT_OUT = ("60_01", "61_01", "60_05", "61_05")


@dataclass
class Take:
    motion: str
    height_m: float
    rig: Rig
    tracks: dict
    turns: dict  # (frames, 3, 3) by bone
    heads_m: dict  # (frames, 3) by bone


def cached_takes(folder, seeds):
    """Films those that the folder lacks, at up to 8 CPU-seconds each."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = {seed: folder / f"{seed}.pickle" for seed in seeds}
    if missing := [seed for seed, path in paths.items() if not path.exists()]:
        from benchmarks.calibration_figure import Figure, Mesh, Painter

        mesh, network = Mesh(), LandmarkNetwork()
        painter = Painter(mesh)
        for seed in missing:
            rng = np.random.default_rng(seed)
            fps = DENSE_FPS if seed < DENSE_SEEDS else SPARSE_FPS
            paths[seed].write_bytes(pickle.dumps(film(Figure(mesh, rng), painter, network, fps, rng)))
    return [pickle.loads(path.read_bytes()) for path in paths.values()]


def random_mocap(fps, rng):
    folder, pattern = [("cmu_salsa", "*"), ("cmu_solo", "*"), ("aistpp", "g[!B]*")][rng.choice(3, p=[0.5, 0.25, 0.25])]
    paths = [path for path in sorted((DATA / "motion" / folder).glob(f"{pattern}.npz")) if path.stem not in KEPT_OUT]
    path = paths[rng.integers(len(paths))]
    with np.load(path) as file:
        joints, names, mocap_fps = file["joints"].astype(float), list(file["joint_names"]), float(file["fps"])
    span = min(len(joints), int(DURATION_S * mocap_fps))
    joints = joints[rng.integers(len(joints) - span + 1) + np.linspace(0, span - 1, fps * DURATION_S).astype(int)]
    joints -= joints[:, 0].mean(axis=0) * (1, 0, 1)
    # A long walk would leave the ring.
    travel = joints[:, :1] * (1, 0, 1)
    joints -= travel * max(0, 1 - 1.3 / np.linalg.norm(travel, axis=-1).max(initial=1e-9))
    return path.stem, dict(zip(names, joints.swapaxes(0, 1), strict=True))


def random_ring(rng):
    cameras = []
    for number, bearing in enumerate((np.arange(CAMERAS) + rng.random() + rng.normal(0, 0.25, CAMERAS)) / CAMERAS):
        distance_m = rng.uniform(2.7, 5)
        centre_m = distance_m * np.array([np.sin(2 * np.pi * bearing), 0, np.cos(2 * np.pi * bearing)])
        centre_m[1] = rng.uniform(0.7, 2.3)
        lens = Lens.ideal(1280, 720, distance_m * rng.uniform(190, 270))
        cameras.append(Camera.aimed(f"cam{number}", lens, centre_m, np.array([0, 0.9, 0])))
    return Rig(tuple(cameras))


def random_background(rng, side_px):
    wall, floor = rng.uniform(60, 230) + rng.normal(0, 20, (2, 3)) + [[0], [rng.normal(-20, 30)]]
    picture = np.where(np.arange(side_px)[:, None, None] < side_px * rng.uniform(0.4, 0.8), wall, floor)
    clutter = cv2.resize(rng.normal(0, rng.choice([0, 25]), (9, 9, 3)), (side_px, side_px), None, 0, 0, rng.integers(2))
    return (picture + clutter).clip(0, 255).astype("u1")


def film(figure, painter, network, fps, rng):
    name, mocap = random_mocap(fps, rng)
    posed, rig = figure.pose(mocap, rng), random_ring(rng)
    hips_m, neck_m = (posed.heads_m["LeftUpLeg"] + posed.heads_m["RightUpLeg"]) / 2, posed.heads_m["Neck"]
    frames, side_px = len(hips_m), painter.SIDE_PX
    backgrounds = [random_background(rng, side_px) for _ in rig.cameras]
    lights = rng.normal((0, 0.4, 0), 0.35, (3, 3))
    pixels, world_m = (
        np.full((CAMERAS, frames, JOINT_COUNT, 2), np.nan),
        np.full((CAMERAS, frames, JOINT_COUNT, 3), np.nan),
    )
    confidence = np.zeros((CAMERAS, frames, JOINT_COUNT))
    region_m = np.full(CAMERAS, 1.45 * figure.height_m)
    for frame in range(frames):
        vertices_m = figure.vertices(posed, frame)
        lit = 0.45 + 0.55 * np.maximum(figure.normals(vertices_m) @ lights.T, 0).sum(axis=1, keepdims=True)
        painter.load(vertices_m, (figure.colours * lit).clip(0, 1))
        for view, camera in enumerate(rig.cameras):
            # A tracker frames the body from the picture before; here the truth does, with the last size found.
            hips_px, neck_px = camera.project(np.array([hips_m[frame], neck_m[frame]]))
            px_per_m = camera.lens.focal_px / (camera.rotation[2] @ hips_m[frame] + camera.translation_m[2])
            window_px = 1.1 * region_m[view] * px_per_m
            middle, (across, down) = (side_px - 1) / 2, neck_px - hips_px
            region = Region(*rng.normal(middle, 2, 2), side_px / 1.1, np.arctan2(across, -down) + rng.normal(0, 0.03))
            picture = painter.draw(camera, hips_px, window_px, backgrounds[view])
            picture = cv2.GaussianBlur(picture, (3, 3), 0.5)
            if pose := network.infer(Frame(av.VideoFrame.from_ndarray(picture, "rgb24"), 0), region):
                pixels[view, frame] = hips_px + (pose.keypoints_px - middle) * window_px / side_px
                confidence[view, frame], world_m[view, frame] = pose.confidence, pose.world_m
                found_m = pose.region.side_px * window_px / side_px / px_per_m
                region_m[view] = np.clip(found_m, 1.1 * figure.height_m, 1.9 * figure.height_m)
    tracks = {
        camera: PoseTrack(np.arange(frames) / fps, pixels[view], confidence[view], world_m[view], 1280, 720)
        for view, camera in enumerate(rig.names)
    }
    turns = {bone: turn.as_matrix() for bone, turn in posed.turns.items()}
    return Take(name, figure.height_m, rig, tracks, turns, posed.heads_m)
