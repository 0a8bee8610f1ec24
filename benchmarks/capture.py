"""How well a rig's videos become motion: joint errors against known answers, and keeping dancers apart.

The arguments, if any, are folders under the data's `video`.
"""

import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import DATA, capture_shelf
from eightcount.arrays import FloatArray
from eightcount.capture.folder import capture_folder
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import JOINT_NAMES
from eightcount.vectors import nearest_rotation
from eightcount.vision.pose import BODY_JOINTS

VIDEO = DATA / "video"
TAKES = [
    *(f"mv-opencap/{take}" for take in ("walk", "squat")),
    *(f"rendered/{take}" for take in ("teacher", "student", "calibrate", "calibrate-unequal", "couple")),
    *(f"mv-pose2sim/{take}" for take in ("single", "two")),
]
NAMES = [JOINT_NAMES[joint] for joint in BODY_JOINTS]


def truth(path: Path) -> tuple[FloatArray, FloatArray]:
    """Times, and (frames, 12, 3) shoulders, elbows, wrists, hips, knees and ankles."""
    with np.load(path) as archive:
        joints_m = archive["joints"][:, [list(archive["joint_names"]).index(name) for name in NAMES]]
        return np.arange(len(joints_m)) / float(archive["fps"]), joints_m


def opencap_reference(path: Path) -> tuple[FloatArray, FloatArray]:
    markers = path.read_text().splitlines()[3].lower().split()[2:]
    rows = np.loadtxt(path, skiprows=6)
    columns = [markers.index(name.replace("_", "")) for name in NAMES]
    return rows[:, 1], rows[:, 2:].reshape(len(rows), -1, 3)[:, columns]


def body_at(motion: Motion, times_s: FloatArray) -> FloatArray:
    return resample_motion(motion, times_s).joints_m[:, BODY_JOINTS]


def errors_m(found_m: FloatArray, true_m: FloatArray) -> FloatArray:
    return np.linalg.norm(found_m - true_m, axis=-1)


def rigidly_fitted(found_m: FloatArray, true_m: FloatArray) -> FloatArray:
    seen = np.isfinite(found_m + true_m).all(axis=-1)
    found_middle_m, true_middle_m = found_m[seen].mean(axis=0), true_m[seen].mean(axis=0)
    rotation = nearest_rotation((found_m[seen] - found_middle_m).T @ (true_m[seen] - true_middle_m))
    return (found_m - found_middle_m) @ rotation + true_middle_m


def opencap_errors_m(motion: Motion, folder: Path) -> FloatArray:
    times_s, true_m = opencap_reference(folder / "reference.trc")
    return errors_m(rigidly_fitted(body_at(motion, times_s), true_m), true_m)


class Identity(NamedTuple):
    """A frame is seen if most of its body joints are, and follows whoever those are nearest to."""

    person: int  # whom the first seen frame follows
    frames_seen: float
    frames_wholly_seen: float
    follows_other: float
    ends_as_self: bool
    error_mm: float


def identity(motion: Motion, times_s: FloatArray, people_m: list[FloatArray]) -> Identity:
    errors = np.array([errors_m(body_at(motion, times_s), true_m) for true_m in people_m])
    shares_seen = np.isfinite(errors[0]).mean(axis=1)
    seen = shares_seen > 0.5
    nearest = np.nanmean(errors[:, seen], axis=2).argmin(axis=0)
    own = int(nearest[0])
    ends_as_self = nearest[-1] == own and times_s[-1] - times_s[seen][-1] < 0.5
    wholly, error_mm = np.mean(shares_seen == 1), 1000 * np.nanmean(errors[own])
    return Identity(own, seen.mean(), wholly, np.mean(nearest != own), bool(ends_as_self), error_mm)


def couple_identities(dancers: list[Motion], folder: Path) -> list[Identity]:
    (times_s, first_m), (_, second_m) = (truth(folder / f"truth{number}.npz") for number in (0, 1))
    return [identity(dancer, times_s, [first_m, second_m]) for dancer in dancers]


def report(folder: Path) -> None:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    dancers = capture_folder(folder).dancers
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    print(f"{folder.relative_to(VIDEO)}: {len(dancers)} dancer(s) in {wall_s:.1f} s, {cpu_s:.1f} CPU-s")
    if (folder / "reference.trc").exists():
        report_errors(opencap_errors_m(dancers[0], folder), "after a rigid fit (target 30)")
    elif (folder / "truth.npz").exists():
        times_s, true_m = truth(folder / "truth.npz")
        report_errors(errors_m(body_at(dancers[0], times_s), true_m), "(target 42, with 95% seen)")
    elif (folder / "truth0.npz").exists():
        for each in couple_identities(dancers, folder):
            print(
                f"  dancer {each.person}: seen in {each.frames_seen:.1%} of frames (target 70%; every joint in "
                f"{each.frames_wholly_seen:.1%}), {each.follows_other:.1%} follow the other (2%), "
                f"ends as themselves: {each.ends_as_self}, {each.error_mm:.1f} mm"
            )
    else:
        for dancer in dancers:
            print(f"  {dancer.seen[:, BODY_JOINTS].mean():.1%} of joints seen")


def report_errors(errors: FloatArray, target: str) -> None:
    print(f"  {1000 * np.nanmean(errors):.1f} mm {target}, {np.isfinite(errors).mean():.1%} of joints seen")


def main() -> None:
    for name in sys.argv[1:] or TAKES:
        report(VIDEO / name)
    if not sys.argv[1:]:
        capture_shelf.main()


if __name__ == "__main__":
    main()
