"""Triangulation and bundle adjustment, side by side with aniposelib's defaults on the same synthetic keypoints.

Times are CPU time, the median of interleaved rounds after one to warm up; ours include undistorting. The adjustment
solves the same problem on both sides: camera poses and free points, by plain least squares, from a start that is off
by 0.05 rad and 0.15 m. A real calibration adds lags, bones and biases; `benchmarks.calibration` times that.
"""

import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.calibration import rotation_error_rad
from benchmarks.peers import peer_python
from eightcount.motion.signal import RATE_HZ, Signal
from eightcount.rig.calibration.adjust import PER_CAMERA, SHIFT, TURN, Estimate, adjust
from eightcount.rig.calibration.terms import BIAS_SHARE, Keypoints
from eightcount.rig.camera_files import read_rig, write_rig
from eightcount.rig.cameras import Rig
from eightcount.rig.rays import nearest_point
from tests.rig.scenes import ring, walk

ANIPOSELIB = "aniposelib==0.8.0"
NOISE_PX, ROUNDS = 2.0, 3
RIGS = (ring(-35, 35), ring(-35, 35, 140, 220))


def triangulate(rig, pixels):
    return nearest_point(rig.centres_m, rig.rays(pixels), np.ones(pixels.shape[:-1]))


def bundle_adjust(rig, pixels):
    count, frames, joints, _ = pixels.shape
    cameras, movable = np.zeros((count, PER_CAMERA)), np.zeros((count, PER_CAMERA), dtype=bool)
    cameras[:, TURN] = Rotation.from_matrix([camera.rotation for camera in rig.cameras]).as_rotvec()
    cameras[:, SHIFT] = [camera.translation_m for camera in rig.cameras]
    movable[1:, TURN] = movable[1:, SHIFT] = True
    # With no bones to tie them together, each point is a frame of its own.
    pixels = pixels.reshape(count, frames * joints, 1, 2)
    estimate = Estimate(cameras, np.zeros((count, 1, 2)), np.zeros(BIAS_SHARE + 1), triangulate(rig, pixels))
    times_s, ones = np.arange(frames * joints) / RATE_HZ, np.ones((frames * joints, 1))
    terms = [
        Keypoints(number, Signal(0, seen), times_s, ones * camera.lens.focal_px, ones[:, 0], 0 * seen, tolerance=1e3)
        for number, camera in enumerate(rig.cameras)
        for seen in [camera.lens.normalize(pixels[number])]
    ]
    free = np.pad(movable.ravel(), (0, len(estimate.shared) - movable.size))
    estimate = adjust(estimate, terms, free, rounds=20)
    poses = zip(rig.cameras, estimate.rotations, estimate.cameras[:, SHIFT], strict=True)
    return Rig(tuple(replace(camera, rotation=turn, translation_m=shift) for camera, turn, shift in poses))


class Peer:
    def __init__(self, worker, folder):
        self._worker = worker
        self.cameras, self.pixels, self.points = (folder / name for name in ("rig.toml", "pixels.npy", "points.npy"))

    def run(self, job, rig, pixels):
        write_rig(rig, self.cameras)
        np.save(self.pixels, pixels)
        print(job, self.cameras, self.pixels, self.points, sep="\t", file=self._worker.stdin, flush=True)
        return float(self._worker.stdout.readline())


def race(ours, theirs):
    """Our result, and both sides' CPU-seconds."""
    times_s = []
    for _ in range(1 + ROUNDS):
        started = time.process_time()
        result = ours()
        times_s.append((time.process_time() - started, theirs()))
    return result, *np.median(times_s[1:], axis=0)


def film(rig, frames):
    joints_m = walk(np.linspace(0, 20, frames))
    pixels = rig.project(joints_m)
    return joints_m, pixels + np.random.default_rng(0).normal(0, NOISE_PX, pixels.shape)


def compare_triangulation(peer, rig, frames, calls):
    joints_m, pixels = film(rig, frames)
    batches = pixels.reshape(len(pixels), calls, -1, 2)
    ours_m, our_s, their_s = race(
        lambda: [triangulate(rig, batch) for batch in batches.swapaxes(0, 1)],
        lambda: peer.run("triangulate", rig, batches),
    )
    x, y, z = np.load(peer.points).reshape(-1, 3).T  # the TOML is z up
    our_mm, their_mm = (
        1000 * np.linalg.norm(np.reshape(points_m, joints_m.shape) - joints_m, axis=-1).mean()
        for points_m in (ours_m, np.c_[x, z, -y])
    )
    print(
        f"triangulate, {len(pixels)} cameras, {frames // calls} frames a call: {their_s / our_s:.1f}x "
        f"({1e6 * our_s / frames:.0f} us a frame v {1e6 * their_s / frames:.0f}), "
        f"error {our_mm:.1f} mm v {their_mm:.1f}"
    )


def compare_adjustment(peer, rig, frames):
    _, pixels = film(rig, frames)
    moved = (camera.nudged(move_m=(0.1, 0.05, -0.1), pan_rad=0.04, tilt_rad=0.03) for camera in rig.cameras[1:])
    start = Rig((rig.cameras[0], *moved))
    ours, our_s, their_s = race(lambda: bundle_adjust(start, pixels), lambda: peer.run("adjust", start, pixels))
    errors = [
        f"{np.linalg.norm(found.project(triangulate(found, pixels)) - pixels, axis=-1).mean():.3f} px and "
        f"{rotation_error_rad(found, rig):.4f} rad"
        for found in (ours, read_rig(peer.cameras))
    ]
    print(
        f"bundle adjustment, {len(pixels)} cameras, {pixels[0].size // 2} points: {their_s / our_s:.1f}x "
        f"({our_s:.3f} s v {their_s:.2f}), error {' v '.join(errors)}"
    )


def main():
    command = [peer_python("aniposelib", ANIPOSELIB), "-P", Path(__file__).with_name("aniposelib_worker.py")]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker,
    ):
        peer = Peer(worker, Path(folder))
        for rig in RIGS:
            compare_triangulation(peer, rig, frames=100, calls=100)
            compare_triangulation(peer, rig, frames=1000, calls=1)
            compare_adjustment(peer, rig, frames=100)


if __name__ == "__main__":
    main()
