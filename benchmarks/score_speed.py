"""Time and peak memory of the whole `eightcount` command, on usual inputs and on ten times as much."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from benchmarks import DATA
from eightcount.demo import faults
from eightcount.demo.routine import DURATION_S, routine_at
from eightcount.motion.files import write_npz
from eightcount.motion.motion import Motion

PAIR = DATA / "video" / "pair-feels-real"


def measure(label, *arguments):
    started_s = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "eightcount_cli", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    wall_s, cpu_s = time.perf_counter() - started_s, usage.ru_utime + usage.ru_stime
    print(f"{label}: {wall_s:.2f} s, {cpu_s:.2f} CPU-s, {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def looped(video, path, times):
    """The same packets again and again, without decoding."""
    with av.open(video) as source, av.open(path, "w") as target:
        streams = {stream: target.add_stream_from_template(stream) for stream in source.streams}
        for round_ in range(times):
            source.seek(0)
            for packet in source.demux():
                if packet.dts is not None:
                    later = int(round_ * (source.duration / av.time_base + 0.1) / packet.time_base)
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + later,
                        packet.dts + later,
                        streams[packet.stream],
                    )
                    target.mux(packet)
    return path


def motion_files(folder, duration_s):
    """The synthetic routine at a wandering tempo, so that it never repeats exactly."""
    times_s = np.arange(0, duration_s, 1 / 30)
    danced_s = (times_s + 2 * np.sin(times_s / 7)) % DURATION_S
    routine = routine_at(np.arange(0, DURATION_S + 0.01, 0.005))
    teacher = Motion.from_joints(times_s, routine.joints_m[(danced_s / 0.005).astype(int)])
    write_npz(folder / "teacher.npz", teacher)
    write_npz(folder / "student.npz", faults.noisy(faults.smaller(teacher), 0.01))
    return folder / "teacher.npz", folder / "student.npz"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure("--help", "--help")
        for duration_s in (60, 600):
            measure(f"Two {duration_s} s motion files", "score", *motion_files(folder, duration_s))
        report = ("--report", folder / "report.html")
        measure("Two videos of 33 and 38 s, with the report", "score", PAIR / "a.mp4", PAIR / "b.mp4", *report)
        long = [looped(PAIR / f"{each}.mp4", folder / f"{each}.mp4", times) for each, times in (("a", 9), ("b", 8))]
        measure("Two 5-minute videos, with the report", "score", *long, *report)


if __name__ == "__main__":
    main()
