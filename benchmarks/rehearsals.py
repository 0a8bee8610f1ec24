"""How long a rehearsal takes at each step, through REST on a real `eightcount up`, and what that does to other calls.

The real duo's video, then synthetic motion files: a usual group, and one with ten times as much dancing.
"""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import httpx
import numpy as np

from benchmarks import DATA
from benchmarks.lesson_making import as_owner
from benchmarks.load.system import System, running
from eightcount.demo import faults
from eightcount.demo.routine import BEAT_S, BPM, COUNTS, FIRST_COUNT_S, routine_at
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion

_POLL_S = 0.05
_FPS = 30


def main() -> None:
    with TemporaryDirectory() as folder, running(Path(folder), "--demo") as system, as_owner(system) as client:
        with _timed(system, client, "idle"):
            time.sleep(3)
        _measure(system, client, "video", {"duo.mp4": (DATA / "video/group/duo.mp4").read_bytes()})
        for dancers, length_s in ((6, 60), (12, 300)):
            print(f"{dancers} dancers for {length_s} s")
            _measure(system, client, "files", {f"{place}.npz": _danced(place, length_s) for place in range(dancers)})


def _danced(place: int, length_s: float) -> bytes:
    once = routine_at(np.arange(round(COUNTS * BEAT_S * _FPS)) / _FPS + FIRST_COUNT_S - 0.01 * place)
    frames = np.arange(round(length_s * _FPS))
    motion = Motion.from_joints(frames / _FPS, once.joints_m[frames % len(once.times_s)])
    return npz_bytes(faults.placed(faults.noisy(motion, 0.01, seed=place), at_m=(1.5 * place, 0)))


def _measure(system: System, client: httpx.Client, source: str, files: Mapping[str, bytes]) -> None:
    path = f"rehearsals/{client.post('rehearsals', json={'source': source, 'bpm': BPM}).json()['rehearsal_id']}"
    with _timed(system, client, f"{source} to tracks"):
        for number, content in enumerate(files.values(), start=1):
            client.put(f"{path}/files/{number}", content=content)
        rehearsal = client.post(f"{path}/submit", json={"file_names": list(files)}).json()
        while rehearsal["state"] == "tracking":
            time.sleep(5 * _POLL_S)
            rehearsal = client.get(path).json()
    if rehearsal["failure"]:
        raise SystemExit(rehearsal["failure"])
    adult = {"name": "Dancer", "role": "student", "minor": False}
    matches = [
        {"track": track["number"], "dancer_id": client.post("members", json=adult).json()["member_id"]}
        for track in rehearsal["tracks"]
    ]
    with _timed(system, client, "match"):
        client.post(f"{path}/match", json={"matches": matches})
    for step in ("synchrony", "replay", "clip?first_count=9"):
        with _timed(system, client, step):
            client.get(f"{path}/{step}", timeout=180)
    peaks_mb = system.peak_memory_mb()
    print(
        "  peak memory so far: " + ", ".join(f"{it} {peaks_mb[it]:.0f} MB" for it in ("progress", "video", "scoring"))
    )


@contextmanager
def _timed(system: System, client: httpx.Client, step: str) -> Iterator[None]:
    """Meanwhile, a small call to the scoring service shows how long its event loop is held up."""
    done, waits_ms = Event(), list[float]()

    def probe() -> None:
        while not waits_ms or not done.wait(4 * _POLL_S):
            waits_ms.append(client.get("synchrony/fit").elapsed.total_seconds() * 1000)

    cpu_s, began_s = system.cpu_s(), time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        probing = pool.submit(probe)
        try:
            yield
        finally:
            done.set()
        probing.result()
    took = f"{time.monotonic() - began_s:.1f} s, {(system.cpu_s() - cpu_s).total():.1f} CPU-s"
    print(f"  {step}: {took}; another call took {np.median(waits_ms):.0f} ms, and at most {max(waits_ms):.0f}")


if __name__ == "__main__":
    main()
