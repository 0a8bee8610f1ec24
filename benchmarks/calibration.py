"""How close calibration comes to the true cameras, and how long a solve takes.

Rotation is the mean error of the turn between each pair of cameras. Position is the RMS error of the cameras' centres,
after the rigid fit that best lays the dancer triangulated with one rig over the dancer triangulated with the other,
so an error of scale counts. Targets are in brackets.
"""

import pickle
import sys
import time
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks import DATA
from eightcount.capture.walk import track_walk
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.rig.calibration.headset import HeadsetPath
from eightcount.rig.calibration.refusals import CalibrationRefusedError
from eightcount.rig.calibration.solve import calibrate
from eightcount.rig.cameras import Rig
from eightcount.rig.folder import open_folder
from eightcount.rig.rays import nearest_point
from eightcount.vision.pose import BODY_JOINTS, SEEN

CACHE = Path(__file__).parents[1] / "build" / "calibration"
HEIGHTS_M = {"mv-opencap": 1.85, "mv-pose2sim": 1.70, "rendered": 1.748}
LAGS_S = {"mv-opencap/walk": (5 / 60, 0), "mv-opencap/squat": (3 / 60, 0), "rendered/calibrate-unequal": (0, 0.08)}
UNITS = {"rotation": "{:.3f} rad", "position": "{:.3f} m", "up": "{:.1f} deg", "lag": "{:.1f} ms", "scale": "{:+.1%}"}
# The simulated headset: the true head joint, in a room of its own, on a clock that runs ahead of the cameras'.
HEADSET_ROOM, HEADSET_ORIGIN_M = Rotation.from_euler("y", 2.0), np.array([0.7, 0, -1.2])
HEADSET_DELAY_S, HEADSET_NOISE_M = 0.12, 0.002


@dataclass
class Case:
    footage: str
    lenses_known: bool
    targets: dict = field(default_factory=dict)
    headset: bool = False


CASES = [
    Case("mv-opencap/walk", True, {"rotation": 0.018, "position": 0.05, "lag": 1000 / 120}),
    Case("mv-opencap/squat", True, {"rotation": 0.03}),
    Case("mv-opencap/walk", False, {"rotation": 0.035, "position": 0.2}),
    Case("mv-opencap/squat", False, {"rotation": 0.035, "position": 0.2}),
    Case("rendered/calibrate", True, {"rotation": 0.018}),
    Case("rendered/calibrate", False),
    *(
        Case("rendered/calibrate-unequal", known, {"rotation": 0.03, "position": 0.12, "up": 2, "lag": 10})
        for known in (True, False)
    ),
    *(Case("rendered/calibrate-unequal", known, {"rotation": 0.018}, headset=True) for known in (True, False)),
    *(Case("mv-pose2sim/single", known) for known in (True, False)),
]


def load(footage, *, retrack=False):
    """The tracks by camera, and the true rig."""
    folder, cache = open_folder(DATA / "video" / footage), CACHE / f"{footage.replace('/', '_')}.pickle"
    if retrack or not cache.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(track_walk(dict(zip(folder.rig.names, folder.videos, strict=True)))))
    tracks = pickle.loads(cache.read_bytes())
    sizes = [(track.width_px, track.height_px) for track in tracks.values()]
    return tracks, Rig(tuple(camera.for_picture(*size) for camera, size in zip(folder.rig.cameras, sizes, strict=True)))


def simulated_headset(footage):
    with np.load(DATA / "video" / footage / "truth.npz") as truth:
        head_m = truth["joints"][:, list(truth["joint_names"]).index("head")].astype(float)
        times_s = np.arange(len(head_m)) / truth["fps"] - HEADSET_DELAY_S
    noise_m = np.random.default_rng(0).normal(0, HEADSET_NOISE_M, head_m.shape)
    return HeadsetPath(times_s, HEADSET_ROOM.apply(head_m) + HEADSET_ORIGIN_M + noise_m)


def rotation_error_rad(found, true):
    rooms = [a.rotation.T @ b.rotation for a, b in zip(true.cameras, found.cameras, strict=True)]
    return np.mean([Rotation.from_matrix(a.T @ b).magnitude() for a, b in combinations(rooms, 2)])


def errors(found, true, tracks, lags_s):
    """By the names of UNITS."""
    times_s = next(iter(tracks.values())).times_s
    pixels = np.array(
        [
            resample(
                track.times_s - lag_s,
                np.where(track.confidence[..., None] >= SEEN, track.keypoints_px, np.nan)[:, BODY_JOINTS],
                times_s,
                max_gap_s=MAX_GAP_S,
            )
            for track, lag_s in zip(tracks.values(), lags_s, strict=True)
        ]
    )
    ours, theirs = (nearest_point(rig.centres_m, rig.rays(pixels), np.ones(pixels.shape[:-1])) for rig in (found, true))
    both = np.isfinite(ours + theirs).all(axis=-1)
    ours, theirs = ours[both], theirs[both]
    our_shape, their_shape = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    turn, _ = Rotation.align_vectors(their_shape, our_shape)
    centres_m = turn.apply(found.centres_m - ours.mean(axis=0)) + theirs.mean(axis=0)
    return {
        "rotation": rotation_error_rad(found, true),
        "position": np.sqrt(((centres_m - true.centres_m) ** 2).sum(axis=1).mean()),
        "up": np.degrees(np.arccos(turn.apply((0, 1, 0))[1].clip(max=1))),
        "lag": 1000 * np.ptp([camera.lag_s - lag_s for camera, lag_s in zip(found.cameras, lags_s, strict=True)]),
        "scale": np.linalg.norm(our_shape) / np.linalg.norm(their_shape) - 1,
    }


def measure(case):
    """The calibration, its errors and its CPU-seconds."""
    tracks, true = load(case.footage)
    lenses = {camera.name: camera.lens for camera in true.cameras} if case.lenses_known else None
    headset = simulated_headset(case.footage) if case.headset else None
    started = time.process_time()
    calibration = calibrate(tracks, HEIGHTS_M[case.footage.split("/")[0]], lenses, headset)
    cpu_s = time.process_time() - started
    return calibration, errors(calibration.rig, true, tracks, LAGS_S.get(case.footage, [0] * len(tracks))), cpu_s


def main():
    if "--cached" not in sys.argv:
        for footage in dict.fromkeys(case.footage for case in CASES):
            load(footage, retrack=True)
    for case in CASES:
        title = f"{case.footage}, {'known' if case.lenses_known else 'unknown'} lenses{', headset' * case.headset}"
        try:
            calibration, figures, cpu_s = measure(case)
        except CalibrationRefusedError as refusal:
            print(f"{title}: refused: {refusal}")
            continue
        cells = [
            f"{name} {UNITS[name].format(value)}"
            + (f" [{target:.3g}{' MISSED' * bool(value > target)}]" if (target := case.targets.get(name)) else "")
            for name, value in figures.items()
        ]
        if case.headset:
            cells.append(f"delay {1000 * calibration.rig.cameras[0].lag_s:.0f} ms of {1000 * HEADSET_DELAY_S:.0f}")
        verdict = "good" if calibration.verdict.good else "rough"
        print(f"{title}: {verdict}, {cpu_s:.1f} CPU-s [3]\n    {', '.join(cells)}")


if __name__ == "__main__":
    main()
