"""What live capture costs: two 720p videos are decoded and stepped through, a frame at a time, as fast as they go.

The argument, if any, is the number of minutes over which to watch memory.
"""

import heapq
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np

from benchmarks.capture import VIDEO, errors_m, truth
from eightcount.capture.live import DancerPose, LiveCapture
from eightcount.motion.resample import resample
from eightcount.rig.folder import open_folder
from eightcount.vision.decode import open_video
from eightcount.vision.frame import Frame
from eightcount.vision.pose import BODY_JOINTS


def arrivals(folder: Path, start_s: float = 0) -> Iterator[tuple[str, Frame]]:
    source = open_folder(folder)
    with ExitStack() as stack:
        streams = [
            zip(repeat(name), stack.enter_context(open_video(path)).frames())
            for name, path in zip(source.rig.names, source.videos, strict=True)
        ]
        for name, frame in heapq.merge(*streams, key=lambda arrival: arrival[1].time_s):
            yield name, replace(frame, time_s=start_s + frame.time_s)


def cost(folder: Path) -> None:
    """Capture to pose is worked out from the steps' wall times, as if each frame had arrived on time."""
    delays_s: list[float] = []
    poses: list[DancerPose] = []
    with LiveCapture(open_folder(folder).rig) as capture:
        cpu_s, clock_s, free_s = time.process_time(), time.perf_counter(), 0.0
        for name, frame in arrivals(folder):
            new = capture.step({name: frame})
            clock_s, spent_s = (now_s := time.perf_counter()), now_s - clock_s
            # Until someone is found, a running agent drops frames rather than queueing them.
            free_s = max(free_s, frame.time_s) + spent_s if poses else frame.time_s
            delays_s += [free_s - frame.time_s] * len(new)
            poses += new
        cores = (time.process_time() - cpu_s) / frame.time_s
    print(f"{folder.name}: {cores:.2f} cores with decoding, {1000 * np.quantile(delays_s, 0.95):.0f} ms at p95")
    truths = [truth(path) for path in sorted(folder.glob("truth*.npz"))]
    for dancer_id in sorted({pose.dancer_id for pose in poses}):
        times_s = np.array([pose.time_s for pose in poses if pose.dancer_id == dancer_id])
        found_m = np.array([pose.joints_m[BODY_JOINTS] for pose in poses if pose.dancer_id == dancer_id])
        error_m = min(np.nanmean(errors_m(found_m, resample(*each, times_s, max_gap_s=1))) for each in truths)
        print(
            f"  dancer {dancer_id}: {(len(times_s) - 1) / np.ptp(times_s):.1f} poses a second, {1000 * error_m:.0f} mm"
        )


def memory(folder: Path, minutes: float) -> None:
    peaks_mb, time_s = [], 0.0
    with LiveCapture(open_folder(folder).rig) as capture:
        while time_s < 60 * minutes:
            for name, frame in arrivals(folder, time_s):
                capture.step({name: frame})
            time_s = frame.time_s + 1 / 30
            peaks_mb.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    print(
        f"Peak memory by quarter of {minutes:g} minutes: {[int(part.max()) for part in np.array_split(peaks_mb, 4)]} MB"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        memory(VIDEO / "rendered" / "calibrate", float(sys.argv[1]))
    else:
        for take in ("teacher", "calibrate", "couple"):
            cost(VIDEO / "rendered" / take)
