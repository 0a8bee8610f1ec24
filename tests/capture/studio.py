"""Synthetic footage of a rig, for the real networks to look at."""

from dataclasses import replace

import av
import numpy as np

from eightcount.demo.render import render
from eightcount.film import write_film
from eightcount.rig.camera_files import write_rig
from eightcount.rig.cameras import Rig
from eightcount.vision.frame import Frame

FPS = 30


def pictures(camera, people, times_s):
    """`people` pairs each function of true time with a look."""
    return render(camera, [(person(times_s - (camera.lag_s or 0)), look) for person, look in people])


def film_folder(folder, rig, people, duration_s, *, state_lags=True):
    folder.mkdir(exist_ok=True)
    for camera in rig.cameras:
        write_film(folder / f"{camera.name}.mp4", pictures(camera, people, np.arange(duration_s * FPS) / FPS), FPS)
    unstated = Rig(tuple(replace(camera, lag_s=None) for camera in rig.cameras))
    write_rig(rig if state_lags else unstated, folder / "cameras.json")
    return folder


def frame(picture, time_s):
    return Frame(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24"), float(time_s))


def live_frames(rig, people, start_s, end_s):
    """A frame from every camera at a time."""
    times_s = np.arange(round(start_s * FPS), round(end_s * FPS)) / FPS
    films = [pictures(camera, people, times_s) for camera in rig.cameras]
    for time_s, *shots in zip(times_s, *films, strict=True):
        yield {name: frame(shot, time_s) for name, shot in zip(rig.names, shots, strict=True)}
