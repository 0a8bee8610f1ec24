"""The edge agent on two 720p, 30 fps files played in real time: pose rate, cores, delay and memory.

python -m benchmarks.live [--seconds 30]      one dancer, then two
python -m benchmarks.live --minutes 10        whether memory stays flat
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import DATA
from eightcount.demo.figure import LOOKS
from eightcount_edge.agent import Agent
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.choose import cameras_of_rig
from tests.capture.studio import film_folder
from tests.rig.stage import dancer, make_rig

# Synthetic pictures. The couple hide each other at times, and a hidden dancer has no pose.
ALONE, COUPLE = (DATA / "video" / "rendered" / name for name in ("calibrate", "couple"))
WARM_UP_S = 3.0


class TimedBank(CameraBank):
    """Notes when the oldest frame of each step was captured, which is before it is decoded."""

    captured_s = 0.0

    def next_frames(self):
        frames = super().next_frames()
        self.captured_s = min((frame.time_s for frame in frames.values()), default=0.0)
        return frames


def run_for(agent, seconds):
    end_s = time.monotonic() + seconds
    agent.run(until=lambda: time.monotonic() > end_s)


def open_set(folder, pose):
    rig, sources = cameras_of_rig(None, [str(folder)], loop=True)
    bank = TimedBank(sources)
    return bank, Agent(bank, rig, pose=pose)


def measure(folder, dancers, pose, seconds):
    bank, agent = open_set(folder, pose)
    delays_s = []
    with agent, bank:
        run_for(agent, WARM_UP_S)
        agent.consumers.append(lambda poses: delays_s.extend([time.monotonic() - bank.captured_s] * len(poses)))
        dropped, cpu_s = sum(camera.dropped for camera in bank.statuses()), time.process_time()
        run_for(agent, seconds)
        cores = (time.process_time() - cpu_s) / seconds
        dropped = sum(camera.dropped for camera in bank.statuses()) - dropped
    median_ms, p95_ms = 1000 * np.percentile(delays_s, (50, 95))
    print(
        f"{folder.name}, {dancers} dancing: {len(delays_s) / seconds / dancers:.1f} poses/s each, {cores:.2f} cores, "
        f"capture to pose {median_ms:.0f} ms (p95 {p95_ms:.0f} ms), {dropped} frames dropped"
    )


def side_by_side(folder):
    people = [(dancer(at_m=(x_m, 0)), look) for x_m, look in zip((-0.9, 0.9), LOOKS, strict=False)]
    return film_folder(folder / "side-by-side", make_rig(width_px=1280, height_px=720), people, 17)


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def soak(pose, minutes):
    bank, agent = open_set(COUPLE, pose)
    times_min, sizes_mb = np.linspace(0, minutes, 21)[1:], []
    with agent, bank:
        for time_min in times_min:
            poses = agent.pose_count
            run_for(agent, 60 * times_min[0])
            sizes_mb.append(resident_mb())
            print(f"{time_min:5.1f} min: {sizes_mb[-1]:.0f} MB, {agent.pose_count - poses} poses", flush=True)
    growth = np.polyfit(times_min[4:], sizes_mb[4:], 1)[0]
    print(f"After the first fifth: {min(sizes_mb[4:]):.0f} to {max(sizes_mb[4:]):.0f} MB, {growth:+.2f} MB a minute")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--pose", choices=("litert", "mediapipe"), default="litert")
    arguments = parser.parse_args()
    if arguments.minutes:
        soak(arguments.pose, arguments.minutes)
        return
    with tempfile.TemporaryDirectory() as folder:
        for videos, dancers in ((ALONE, 1), (side_by_side(Path(folder)), 2), (COUPLE, 2)):
            measure(videos, dancers, arguments.pose, arguments.seconds)


if __name__ == "__main__":
    main()
