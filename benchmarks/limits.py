"""Synthetic input just inside and just past each limit on files, read in a process with 4 GB of address space and 120
CPU-seconds. `python -m benchmarks.limits [WORD...]` runs the cases with one of those words in their names."""

import contextlib
import io
import json
import multiprocessing
import os
import pickle
import resource
import sys
import time
import wave
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from eightcount.coaching.coach import review_played
from eightcount.demo.routine import routine_at
from eightcount.motion.files import write_npz
from eightcount.motion.files.checks import MAX_FRAMES
from eightcount.music.grid import CountGrid
from eightcount.scoring.take import Reference
from eightcount.spreadsheet import xlsx_bytes
from eightcount.timing.timeline import Mark, Timeline
from eightcount_cli.main import main as eightcount
from tests.avatar.models import glb, mannequin
from tests.fuzzing import parsers
from tests.motion.figures import bvh_text, dance, trc_text
from tests.vision.films import QUICK, write_video

READERS = {parser.file: parser for parser in parsers.PARSERS}


def long_motion(seconds, fps):
    loop = routine_at(2 + np.arange(15 * fps) / fps)
    frames = np.arange(round(seconds * fps))
    return replace(
        loop,
        times_s=frames / fps,
        joints_m=loop.joints_m[frames % len(loop.times_s)],
        confidence=np.ones((len(frames), 33)),
    )


def npz(seconds, fps, path):
    write_npz(path, long_motion(seconds, fps))


def bvh(frames, path):
    head, rows = bvh_text(frames=240).split("Frames: 240\nFrame Time: 0.016667\n")
    path.write_text(f"{head}Frames: {frames}\nFrame Time: 0.0041667\n" + rows * (frames // 240))


def trc(frames, path):
    lines = trc_text(dance(240)).replace("60\t60\t240", f"240\t240\t{frames}").splitlines()
    cells = [line.split("\t", 2)[2] for line in lines[6:]]
    path.write_text("\n".join([*lines[:6], *(f"{at + 1}\t{at / 240:.4f}\t{cells[at % 240]}" for at in range(frames))]))


def video(size_px, seconds, fps, path):
    pictures = (np.full((size_px[1], size_px[0], 3), 128, np.uint8) for _ in range(round(seconds * fps)))
    write_video(path, pictures, fps=fps, options=QUICK)


def fast_video(frames, path):
    """One picture's packet over and over, since encoding so many would take minutes."""
    video((16, 16), 1, 2, seed := path.with_stem("seed"))
    with av.open(seed) as source, av.open(path, "w") as target:
        stream, picture = target.add_stream_from_template(source.streams.video[0]), bytes(next(source.demux()))
        for frame in range(frames):
            packet = av.Packet(picture)
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 480), frame, frame
            target.mux(packet)


def clicks(seconds, path):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, 48_000, 0, "NONE", ""))
        beat = np.random.default_rng(0).normal(0, 8000, 48_000) * np.exp(-np.arange(48_000) / 2000)
        file.writeframes(beat.astype("<i2").tobytes() * 2 * seconds)


def table(rows, columns, filled=None):
    header = ["Video", "Timing", *(f"c{at}" for at in range(columns - 2))]
    return [header, *([f"v{row % 5000}", "5", *["x"] * ((filled or columns) - 2)] for row in range(rows - 1))]


def text(rows):
    return "\n".join(map(",".join, rows)).encode()


def figure(nodes):
    document, binary = mannequin()
    return glb(document | {"nodes": document["nodes"] + [{}] * (nodes - len(document["nodes"]))}, binary)


def written(content):
    return lambda path: path.write_bytes(content())


def command(*words):
    def run(path):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(said := io.StringIO()):
            failed = eightcount([word.format(path) for word in words])
        return said.getvalue().strip() if failed else ""

    return run


def parser(name):
    def run(path):
        try:
            READERS[name].read(path)
        except READERS[name].refusals as error:
            return str(error)
        return ""

    return run


def practice(marks, _):
    motion = long_motion(899, 30)
    timeline = Timeline([Mark(at * 0.44, at * 37 % 890, (1, 0.75)[at % 2]) for at in range(marks)], 899)
    review_played(Reference.of(motion, CountGrid.steady(120, 0, 899)), motion, timeline)
    return ""


SCORE = command("score", "{}", "{}", "--bpm", "240", "--report", "{}.html")
POSE, BEATS = command("pose", "{}", "-o", "{}.npz"), command("beats", "{}", "-o", "{}.txt")
LABELS, FIGURE, PICKLE = parser("labels.csv"), parser("figure.glb"), parser("take.pkl")
# Name, file, how it is written, how it is read, and whether it should be.
CASES = [
    ("Two 15-minute motions at 240 fps, to a report", "a.npz", partial(npz, 900, 240), SCORE, True),
    ("Motion of 15:02", "a.npz", partial(npz, 902, 30), SCORE, False),
    ("BVH at the limit of frames", "a.bvh", partial(bvh, MAX_FRAMES), POSE, True),
    ("BVH a second longer", "a.bvh", partial(bvh, MAX_FRAMES + 240), POSE, False),
    ("TRC at the limit of frames", "a.trc", partial(trc, MAX_FRAMES), POSE, True),
    ("TRC a frame longer", "a.trc", partial(trc, MAX_FRAMES + 1), POSE, False),
    ("Video of 4096x2304", "a.mp4", partial(video, (4096, 2304), 0.5, 30), POSE, True),
    ("Video of 4098x2304", "a.mp4", partial(video, (4098, 2304), 0.1, 30), POSE, False),
    ("Video of an empty room for 15:00", "a.mp4", partial(video, (64, 64), 900, 5), POSE, True),
    ("Video of 15:02", "a.mp4", partial(video, (64, 64), 902, 5), POSE, False),
    ("Video of 8 minutes at 480 fps", "a.mp4", partial(fast_video, 8 * 60 * 480), POSE, False),
    ("Music of 15:00", "a.wav", partial(clicks, 900), BEATS, True),
    ("Music of 15:02", "a.wav", partial(clicks, 902), BEATS, False),
    ("Practice with 2,000 jumps in 15 minutes", "none", lambda _: None, partial(practice, 2000), True),
    ("Sheet of 20,000 rows and 50 columns", "a.csv", written(lambda: text(table(20_000, 50))), LABELS, True),
    ("Sheet of 20,001 rows", "a.csv", written(lambda: text(table(20_001, 2))), LABELS, False),
    ("Sheet of 15,000 columns, in 300 kB", "a.csv", written(lambda: text(table(20_000, 15_000, 2))), LABELS, False),
    ("Workbook of a million cells", "a.xlsx", written(lambda: xlsx_bytes({"a": table(20_000, 50, 3)})), LABELS, True),
    ("Workbook a column wider", "a.xlsx", written(lambda: xlsx_bytes({"a": table(20_000, 51, 3)})), LABELS, False),
    ("Avatar of 1,000 nodes", "a.glb", written(partial(figure, 1000)), FIGURE, True),
    ("Avatar of 1,001 nodes", "a.glb", written(partial(figure, 1001)), FIGURE, False),
    ("Avatar with 4 MB of nodes", "a.glb", written(partial(figure, 990_000)), FIGURE, False),
    (
        "Avatar with 20 MB of nodes",
        "a.gltf",
        written(lambda: json.dumps({"nodes": [{}] * 4_900_000}).encode()),
        FIGURE,
        False,
    ),
    ("Pickle of 99 MB", "a.pkl", written(lambda: pickle.dumps({"a": np.ones(12_400_000)})), PICKLE, True),
    ("Pickle of 99 MB of empty lists", "a.pkl", written(lambda: b"]" * 99_000_000), PICKLE, False),
    ("Pickle of 7 bytes that asks for 2 GB", "a.pkl", written(lambda: b"}r\0\0\0\x08."), PICKLE, False),
]


def measured(read, path, results):
    for limit, most in ((resource.RLIMIT_AS, 4 * 10**9), (resource.RLIMIT_CPU, 120)):
        resource.setrlimit(limit, (most, most))
    refusal = read(path).replace(f"{path.parent}{os.sep}", "")
    results.put((refusal, time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000))


def apart(work, *arguments):
    (process := multiprocessing.get_context("fork").Process(target=work, args=arguments)).start()
    process.join()
    return process.exitcode


def main(*words):
    """Memory includes what this module has imported, which the first row shows."""
    wrong, cases = 0, [case for case in CASES if not words or any(word in case[0] for word in words)]
    for name, file, write, read, fits in [("Nothing", "none", lambda _: None, lambda _: "", True), *cases]:
        with TemporaryDirectory() as folder:
            path, results = Path(folder) / file, multiprocessing.SimpleQueue()
            assert not apart(write, path)
            if code := apart(measured, read, path, results):
                print(f"| {name} | DIED with {code} |", flush=True)
                wrong += 1
                continue
            refusal, cpu_s, megabytes = results.get()
        wrong += fits == bool(refusal)
        print(f"| {name} | {cpu_s:.1f} CPU-s | {megabytes:.0f} MB | {refusal or 'read'} |", flush=True)
    return wrong


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
