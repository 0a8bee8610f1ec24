"""The `eightcount` command, start-up included."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.features.costs import Cost
from benchmarks.features.inputs import COUPLE_BPM, GROUP_SIZE, Inputs

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURED = """
import os, subprocess, sys, time
began_s = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def costs(inputs: Inputs) -> Iterator[tuple[str, Cost]]:
    out, group = inputs.folder, [inputs.dancer(number) for number in range(GROUP_SIZE)]
    teacher, student = group[:2]
    videos = [inputs.video(f"pair-feels-real/{name}.mp4") for name in "ab"]
    walk, report = inputs.cameras("rendered/calibrate"), ["--report", out / "report.html"]
    marked = [f"{teacher.name},move {move},{2 + 4 * move},{5 + 4 * move}" for move in range(2 * inputs.scale)]
    (out / "examples.csv").write_text("\n".join(["file,move,start_s,end_s", *marked]), encoding="utf-8")
    (out / "two.csv").write_text("\n".join(["file,move,start_s,end_s", *marked[:2]]), encoding="utf-8")
    _run("moves", "learn", out / "two.csv", "-o", out / "moves.npz")
    runs: dict[str, list[str | Path]] = {
        "--help": ["--help"],
        "score, two 60 s motion files": ["score", teacher, student],
        "score --report, the same": ["score", teacher, student, *report],
        "score --report, videos of 33 and 38 s": ["score", *videos, *report],
        "pose, a 33 s video": ["pose", videos[0], "-o", out / "pose.npz"],
        "pose, two cameras for 15 s": ["pose", walk, "-o", out / "pose.npz"],
        "pose, 60 s of motion to BVH": ["pose", student, "-o", out / "student.bvh"],
        "pose, that BVH to TRC": ["pose", out / "student.bvh", "-o", out / "student.trc"],
        "pose, that TRC to .npz": ["pose", out / "student.trc", "-o", out / "pose.npz"],
        "beats, 33 s": ["beats", videos[0], "-o", out / "counts.txt"],
        "calibrate, a 15 s walk": ["calibrate", walk, "--height", "1.75", "-o", out / "cameras.json"],
        "sync --report, six 60 s motion files": ["sync", *group, "--bpm", "120", *report],
        "sync, an 8 s video of two": ["sync", inputs.video("group/duo.mp4")],
        "couple, 60 s": ["couple", *inputs.couple(), "--bpm", str(COUPLE_BPM)],
        "moves poses, a 33 s video": ["moves", "poses", videos[0]],
        "moves learn, two moves": ["moves", "learn", out / "examples.csv", "-o", out / "many.npz"],
        "moves find, in 60 s of motion": ["moves", "find", out / "moves.npz", student],
    }
    for name, arguments in runs.items():
        yield re.sub(r"^[^,]+", r"`\g<0>`", name), _run(*arguments)


def _run(*arguments: str | Path) -> Cost:
    command = [sys.executable, "-c", _MEASURED, sys.executable, "-m", "eightcount_cli", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        raise SystemExit(run.stderr)
    return Cost(*map(float, run.stdout.split()))
