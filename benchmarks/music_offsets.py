"""Aligning recordings: the real pairs, real music under synthetic damage, unrelated music, and a 15-minute file."""

import json
import time
import tracemalloc
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from benchmarks import DATA
from benchmarks.music_sounds import across_a_room, excerpt, joined, mixed, noise, steady_beats, talk, tune
from eightcount.music.align import music_offsets
from eightcount.music.audio import Audio, read_audio

TOLERANCE_S = 0.02
START_S = 2.345
DAMAGE = {
    "across a room": lambda audio: audio,
    "and noise as loud as the music": lambda audio: mixed(audio, noise(30), 0),
    "and talk 6 dB louder": lambda audio: mixed(audio, talk(20), 6),
    "only 4 s of it": lambda audio: excerpt(audio, 0, 4),
}


def real_pairs(data: Path) -> Iterator[tuple[str, Audio, Audio, float]]:
    for offsets in sorted(data.glob("video/pair-*/offsets.json")):
        (pair,) = json.loads(offsets.read_text())["pairs"]
        teacher, student = (read_audio(offsets.with_name(pair[role])) for role in ("reference", "other"))
        yield offsets.parent.name, teacher, student, pair["audio"]["offset_s"]


def main() -> None:
    tunes = [read_audio(path) for path in sorted(DATA.glob("music/*.ogg"))]
    for name, teacher, student, offset_s in real_pairs(DATA):
        start_s = time.process_time()
        offsets = music_offsets(teacher, student)
        cpu_s = time.process_time() - start_s
        print(f"{name}: {1000 * (offsets[0].offset_s - offset_s):+.1f} ms off, {len(offsets)} found, {cpu_s:.2f} CPU s")
        tunes.append(teacher)

    heard = [across_a_room(excerpt(audio, START_S, 20), seed) for seed, audio in enumerate(tunes)]
    for name, damage in DAMAGE.items():
        results = [music_offsets(audio, damage(copy)) for audio, copy in zip(tunes, heard, strict=True)]
        right = sum(abs(offsets[0].offset_s + START_S) <= TOLERANCE_S for offsets in results if offsets)
        print(f"{name}: best offset right in {right} of {len(tunes)}; none found in {results.count([])}")
    matches = [bool(music_offsets(*pair)) for pair in combinations(tunes, 2)]
    print(f"unrelated tunes matched: {sum(matches)} of {len(matches)}")

    longest = excerpt(joined(tune(steady_beats(120, 420)), *tunes, tune(steady_beats(100, 60))), 0, 900)
    tracemalloc.start()
    start_s = time.process_time()
    best = music_offsets(longest, across_a_room(excerpt(longest, 700, 20)))[0]
    cpu_s, peak_mb = time.process_time() - start_s, tracemalloc.get_traced_memory()[1] / 1e6
    print(f"20 s in 15 minutes: {1000 * (best.offset_s + 700):+.1f} ms off, {cpu_s:.1f} CPU s, {peak_mb:.0f} MB more")


if __name__ == "__main__":
    main()
