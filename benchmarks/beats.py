"""Beat finding beside librosa: accuracy, and CPU time on the same decoded samples.

`python -m benchmarks.beats [FOLDER]`. Each clip has a .beats file: seconds, then place in the bar (0 if unknown).
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import DATA
from benchmarks.music_sounds import RATE, joined, sound
from benchmarks.peers import peer_python
from eightcount.arrays import FloatArray
from eightcount.music.audio import Audio, read_audio
from eightcount.music.beats import find_counts
from eightcount.music.grid import CountGrid

TOLERANCE_S = 0.07
LIBROSA = "librosa==0.11.0"


def f_measure(found_s: FloatArray, true_s: FloatArray) -> float:
    """Beats are over two tolerances apart, so none can match twice."""
    hits = (np.abs(found_s[:, None] - true_s) <= TOLERANCE_S).any(axis=0).sum()
    return float(2 * hits / (len(found_s) + len(true_s)))


def labelled_clips(folder: Path) -> Iterator[tuple[str, Audio, FloatArray, FloatArray]]:
    """Name, sound, beat times and downbeat times."""
    for labels in sorted(folder.glob("*.beats")):
        (clip,) = set(folder.glob(f"{labels.stem}.*")) - {labels}
        beats_s, places = np.loadtxt(labels, unpack=True)
        yield labels.stem, read_audio(clip), beats_s, beats_s[places == 1]


@contextmanager
def librosa_tracker() -> Iterator[Callable[[Audio], tuple[FloatArray, float]]]:
    """Yields a function from sound to librosa's beats and CPU time."""
    python = peer_python("librosa", LIBROSA)
    command = [python, "-P", Path(__file__).with_name("music_librosa.py"), str(RATE)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker,
    ):

        def track(audio: Audio) -> tuple[FloatArray, float]:
            path = Path(folder) / "samples.npy"
            np.save(path, audio.samples)
            print(path, file=worker.stdin, flush=True)
            beats_s, cpu_s = json.loads(worker.stdout.readline())
            return np.array(beats_s), cpu_s

        yield track


def timed_counts(audio: Audio) -> tuple[CountGrid | None, float]:
    uncached = sound(audio.samples)
    start_s = time.process_time()
    return find_counts(uncached), time.process_time() - start_s


def main() -> None:
    clips = list(labelled_clips(Path(sys.argv[1]) if sys.argv[1:] else DATA / "music"))
    rows, ones = [], []
    print(f"{'':32}{'F-measure':>20}{'CPU ms':>20}\n{'':32}" + f"{'eightcount':>12}{'librosa':>8}" * 2)
    with librosa_tracker() as track:
        # The first call compiles librosa's kernels, which is not counted.
        track(clips[0][1])
        timed_counts(clips[0][1])
        for name, audio, beats_s, downbeats_s in clips:
            (grid, cpu_s), (peer_beats_s, peer_cpu_s) = timed_counts(audio), track(audio)
            accuracy = f_measure(grid.beats_s, beats_s) if grid else 0
            rows.append((accuracy, f_measure(peer_beats_s, beats_s), 1000 * cpu_s, 1000 * peer_cpu_s))
            if len(downbeats_s):
                ones.append(bool(grid and np.abs(downbeats_s - grid.time_s(1)).min() <= TOLERANCE_S))
            print("{:32.32}{:12.2f}{:8.2f}{:12.0f}{:8.0f}".format(name, *rows[-1]))
        means = np.mean(rows, axis=0)
        print("{:32}{:12.2f}{:8.2f}{:12.0f}{:8.0f}".format("mean", *means), f" ({means[3] / means[2]:.1f}x)")
        longest = sound(np.resize(joined(*(audio for _, audio, *_ in clips)).samples, 15 * 60 * RATE))
        cpu_s, peer_cpu_s = timed_counts(longest)[1], track(longest)[1]
        print(f"{'15 minutes':52}{1000 * cpu_s:12.0f}{1000 * peer_cpu_s:8.0f}  ({peer_cpu_s / cpu_s:.1f}x)")
    print(f"Count 1 is on a downbeat in {sum(ones)} of {len(ones)} clips. librosa finds no downbeats.")


if __name__ == "__main__":
    main()
