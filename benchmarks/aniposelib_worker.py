"""aniposelib with its defaults. `benchmarks.aniposelib` runs this in a venv of its own, and sends it jobs."""

import contextlib
import sys
import time

import numpy as np
from aniposelib.cameras import CameraGroup

for line in sys.stdin:
    job, cameras_path, pixels_path, result_path = line.rstrip("\n").split("\t")
    group, pixels = CameraGroup.load(cameras_path), np.load(pixels_path)
    started = time.process_time()
    with contextlib.redirect_stdout(None):
        if job == "adjust":
            group.bundle_adjust(pixels.reshape(len(pixels), -1, 2))
        else:
            points = [group.triangulate(batch) for batch in pixels.swapaxes(0, 1)]
    cpu_s = time.process_time() - started
    if job == "adjust":
        group.dump(cameras_path)
    else:
        np.save(result_path, points)
    print(cpu_s, flush=True)
