"""Runs in librosa's own environment: for each .npy path on standard input, prints its beats and the CPU time."""

import json
import sys
import time

import librosa
import numpy as np

for line in sys.stdin:
    samples = np.load(line.strip())
    start_s = time.process_time()
    _, beats_s = librosa.beat.beat_track(y=samples, sr=int(sys.argv[1]), units="time")
    print(json.dumps([beats_s.tolist(), time.process_time() - start_s]), flush=True)
