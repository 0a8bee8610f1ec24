"""The real motion that training starts from, split so that some dancers and genres are never seen."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from eightcount.demo import faults
from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import Joint
from eightcount_training.tree import links_of

FPS = 30
# The only sets whose licences let weights be shipped.
SETS = ("aistpp", "cmu_salsa", "cmu_solo")
# In these sets a dancer has one genre, so a genre takes its dancers with it.
TEST_GENRES = ("lock", "la_hiphop", "ballet_jazz")
VALIDATION_GENRES = ("middle_hiphop", "waack")
# CMU's takes have no music.
UNTIMED_BPM = 120
MAX_COUNTS = 32


@dataclass(frozen=True, slots=True, eq=False)
class Dance:
    """At 30 frames a second from time 0, which is count 1, and facing +z on the whole."""

    motion: Motion
    bpm: float
    dancer: str
    genre: str
    routine: str  # the same for dancers of one move to one tune

    @property
    def count_s(self) -> float:
        return 60 / self.bpm


@dataclass(frozen=True, slots=True)
class Split:
    training: Sequence[Dance]
    validation: Sequence[Dance]  # chooses between models
    test: Sequence[Dance]  # only reported on


class _Row(BaseModel):
    file: str
    subject: str
    genre: str = ""
    bpm: float = Field(UNTIMED_BPM, ge=40, le=240)
    same_take_group: str = ""


def read_split(folder: Path) -> Split:
    dances = [dance for name in SETS for dance in _read_set(folder, name)]
    split = Split(
        [dance for dance in dances if dance.genre not in (*TEST_GENRES, *VALIDATION_GENRES)],
        [dance for dance in dances if dance.genre in VALIDATION_GENRES],
        [dance for dance in dances if dance.genre in TEST_GENRES],
    )
    if not (split.training and split.validation and split.test):
        wanted = f"one of {', '.join(TEST_GENRES)}, one of {', '.join(VALIDATION_GENRES)} and one other"
        raise BadInputError(folder, "it has too few genres to keep some out of training", f"Give it {wanted}")
    return split


def _read_set(folder: Path, name: str) -> Iterator[Dance]:
    index = folder / name / "index.csv"
    if not index.is_file():
        raise BadInputError(folder, f"it has no {name}/index.csv", f"Name the folder that holds {', '.join(SETS)}")
    try:
        rows = [_Row.model_validate(row) for row in csv.DictReader(index.read_text("utf-8-sig").splitlines())]
    except ValueError as error:
        remedy = "Give each row a file, a subject and, if there is such a column, a bpm from 40 to 240"
        raise BadInputError(index, "it is not a comma-separated list of dances", remedy) from error
    for row in rows:
        motion, count_s = read_motion(index.parent / row.file), 60 / row.bpm
        if np.isnan(links_of(motion)).any():
            raise BadInputError(index.parent / row.file, "some joints are missing", "Take it out of index.csv")
        # Under an eight is too short to be a take.
        for start_s in np.arange(0, motion.duration_s - 8 * count_s, MAX_COUNTS * count_s):
            part = facing_front(excerpt(motion, start_s, MAX_COUNTS * count_s))
            routine = f"{row.same_take_group or row.file} from {start_s:.0f} s"
            yield Dance(part, row.bpm, row.subject, row.genre or name, routine)


def excerpt(motion: Motion, start_s: float, duration_s: float) -> Motion:
    """At FPS, from time 0."""
    times_s = np.arange(int(min(duration_s, motion.duration_s - start_s) * FPS + 1e-6) + 1) / FPS
    return replace(resample_motion(motion, np.minimum(start_s + times_s, motion.times_s[-1])), times_s=times_s)


def facing_front(motion: Motion) -> Motion:
    x, _, z = np.nanmean(motion.joints_m[:, Joint.L_HIP] - motion.joints_m[:, Joint.R_HIP], axis=0)
    return faults.placed(motion, turn_deg=float(np.degrees(np.arctan2(z, x))))
