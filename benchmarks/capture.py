"""How well a rig's videos become motion: joint errors against known answers, and keeping dancers apart."""

import json
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks import DATA
from eightcount.arrays import FloatArray
from eightcount.capture.folder import capture_folder
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import JOINT_NAMES
from eightcount.vision.pose import BODY_JOINTS

VIDEO = DATA / "video"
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
    left, _, right = np.linalg.svd((found_m[seen] - found_middle_m).T @ (true_m[seen] - true_middle_m))
    return (found_m - found_middle_m) @ left @ right + true_middle_m


def identity(motion: Motion, times_s: FloatArray, people_m: list[FloatArray]) -> dict[str, float]:
    """A frame is seen if most of its body joints are, and follows whoever those are nearest to."""
    errors = np.array([errors_m(body_at(motion, times_s), true_m) for true_m in people_m])
    seen = np.isfinite(errors[0]).mean(axis=1) > 0.5
    nearest = np.nanmean(errors[:, seen], axis=2).argmin(axis=0)
    own = nearest[0]
    return {
        "is": int(own),
        "frames_seen": seen.mean(),
        "joints_seen": np.isfinite(errors[own]).mean(),
        "follows_other": (nearest != own).mean(),
        "ends_as_self": bool(nearest[-1] == own),
        "last_seen_s": times_s[seen][-1],
        "error_mm": 1000 * np.nanmean(errors[own]),
    }


def captured(name: str) -> list[Motion]:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    dancers = capture_folder(VIDEO / name)
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    print(f"{name}: {len(dancers)} dancer(s) in {wall_s:.1f} s ({cpu_s:.1f} CPU-s)")
    return dancers


def report_errors(errors: FloatArray, target_mm: int) -> None:
    print(f"  {1000 * np.nanmean(errors):.1f} mm (target {target_mm}), {np.isfinite(errors).mean():.1%} of joints seen")


def opencap(take: str) -> None:
    times_s, true_m = opencap_reference(VIDEO / "mv-opencap" / take / "reference.trc")
    found_m = body_at(captured(f"mv-opencap/{take}")[0], times_s)
    report_errors(errors_m(rigidly_fitted(found_m, true_m), true_m), 30)


def rendered(take: str) -> None:
    times_s, true_m = truth(VIDEO / "rendered" / take / "truth.npz")
    report_errors(errors_m(body_at(captured(f"rendered/{take}")[0], times_s), true_m), 42)


def couple() -> None:
    (times_s, first_m), (_, second_m) = (truth(VIDEO / "rendered" / "couple" / f"truth{n}.npz") for n in (0, 1))
    for dancer in captured("rendered/couple"):
        figures = identity(dancer, times_s, [first_m, second_m])
        print("  " + json.dumps({key: round(float(value), 3) for key, value in figures.items()}))


def pose2sim(take: str) -> None:
    for dancer in captured(f"mv-pose2sim/{take}"):
        print(f"  {dancer.seen[:, BODY_JOINTS].mean():.1%} of joints seen")


def main() -> None:
    cases = {
        **{take: lambda take=take: opencap(take) for take in ("walk", "squat")},
        **{take: lambda take=take: rendered(take) for take in ("teacher", "student", "calibrate", "calibrate-unequal")},
        "couple": couple,
        **{take: lambda take=take: pose2sim(take) for take in ("single", "two")},
    }
    for name in sys.argv[1:] or cases:
        cases[name]()


if __name__ == "__main__":
    main()
