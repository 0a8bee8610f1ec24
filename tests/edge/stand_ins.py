"""Cameras that misbehave on cue."""

import itertools
import time
from functools import cache

import av
import numpy as np

from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import teacher_motion
from eightcount.vision.frame import Frame


@cache
def room():
    camera = camera_facing_dancer(width_px=320, height_px=180)
    return next(render(camera, [(teacher_motion().joints_m[:1], LOOKS[0])]))


def with_noise(picture, seed, levels=3):
    return np.clip(picture + np.random.default_rng(seed).normal(0, levels, picture.shape), 0, 255).astype(np.uint8)


def frame_of(picture):
    return Frame(av.VideoFrame.from_ndarray(picture, "rgb24"), time.monotonic())


def filming(picture=None, frames=None, fps=30):
    for seed in itertools.islice(itertools.count(), frames):
        time.sleep(1 / fps)
        yield frame_of(with_noise(room() if picture is None else picture, seed))


def repeating(picture):
    while True:
        time.sleep(1 / 30)
        yield frame_of(picture)


class ScriptedCamera:
    """Each opening plays the next script, and the last one plays from then on."""

    def __init__(self, name, *scripts):
        self.name, self._scripts, self.openings = name, scripts or [filming], 0

    def frames(self):
        self.openings += 1
        yield from self._scripts[min(self.openings, len(self._scripts)) - 1]()


def take_until(bank, condition):
    """Every set of frames until `condition(*statuses)` holds. The deadline only ends a test that would hang."""
    taken, deadline_s = [], time.monotonic() + 30
    while not condition(*bank.statuses()):
        assert time.monotonic() < deadline_s, bank.statuses()
        taken.append(bank.next_frames())
    return taken
