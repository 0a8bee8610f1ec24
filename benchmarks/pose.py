"""Frames per CPU-second and keypoint agreement, side by side with stock MediaPipe 0.10.21.

    python -m benchmarks.pose [VIDEO...]

Both sides are timed from opening the file to the last keypoint: decoding and loading the networks count, imports
do not. Agreement is the mean distance, in torso lengths, over the joints that stock calls visible.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import DATA
from benchmarks.peers import peer_python
from eightcount.arrays import FloatArray
from eightcount.capture.video import track_dancer
from eightcount.motion.skeleton import Joint

# The last release that can turn smoothing off. It needs numpy 1, hence its own venv.
STOCK = "mediapipe==0.10.21"
# Every real clip of one dancer at 30 fps.
CLIPS = [
    "pair-feels-real/a.mp4",
    "pair-feels-real/b.mp4",
    "pair-upper-body/a.mp4",
    "pair-upper-body/b.mp4",
    "solo/dim-room.mp4",
]
MODES = {"default": False, "every frame": True}


def run_stock(python: Path, video: Path) -> tuple[float, FloatArray]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "stock.npz"
        run = subprocess.run(
            [python, "-m", "benchmarks.pose_stock", video, output],
            capture_output=True,
            text=True,
            cwd=Path(__file__).parents[1],
        )
        if run.returncode:
            sys.exit(run.stderr)
        with np.load(output) as result:
            return float(result["cpu_s"]), result["keypoints"]


def distances_in_torsos(stock: FloatArray, keypoints_px: FloatArray) -> FloatArray:
    """One for each joint that stock calls visible; NaN where we have no pose."""
    shoulders_px = stock[:, [Joint.L_SHOULDER, Joint.R_SHOULDER], :2].mean(axis=1)
    hips_px = stock[:, [Joint.L_HIP, Joint.R_HIP], :2].mean(axis=1)
    torso_px = np.nanmedian(np.linalg.norm(shoulders_px - hips_px, axis=1))
    return (np.linalg.norm(keypoints_px - stock[..., :2], axis=2) / torso_px)[stock[..., 2] > 0.5]


def print_row(name: str, frames: int, cpu_s: dict[str, float], distances: dict[str, FloatArray]) -> None:
    cells = [name, str(frames), f"{frames / cpu_s['stock']:.0f}"]
    for mode in MODES:
        cells.append(f"{frames / cpu_s[mode]:.0f} ({cpu_s['stock'] / cpu_s[mode]:.2f}x)")
        cells.append(f"{np.nanmean(distances[mode]):.1%}, {np.isnan(distances[mode]).mean():.1%} missing")
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    videos = [Path(argument).resolve() for argument in sys.argv[1:]] or [DATA / "video" / clip for clip in CLIPS]
    python = peer_python("stock", STOCK)
    print(
        "| Clip | Frames | Stock, frames/CPU-s | Default | From stock | Every frame | From stock |\n" + "|---" * 7 + "|"
    )
    results = []
    for video in videos:
        stock_s, stock = run_stock(python, video)
        cpu_s, distances = {"stock": stock_s}, {}
        for mode, every_frame in MODES.items():
            started_s = time.process_time()
            track = track_dancer(video, every_frame=every_frame)
            cpu_s[mode] = time.process_time() - started_s
            distances[mode] = distances_in_torsos(stock, track.keypoints_px)
        print_row(f"{video.parent.name}/{video.name}", len(stock), cpu_s, distances)
        results.append((len(stock), cpu_s, distances))
    frames, costs, errors = zip(*results, strict=True)
    total_s = {name: sum(cost[name] for cost in costs) for name in costs[0]}
    print_row("All", sum(frames), total_s, {mode: np.concatenate([each[mode] for each in errors]) for mode in MODES})


if __name__ == "__main__":
    main()
