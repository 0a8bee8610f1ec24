"""Each format that is a file, or a JSON value in a row: how to write a synthetic sample, and how to open one.

`reopened` reads a sample and writes what it read again, so that a test can see whether anything was lost.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.simulated_teacher import rated, students_of
from eightcount.coaching.tips import advise
from eightcount.demo import faults
from eightcount.fitting.studio import FitResult, fit_studio
from eightcount.fitting.summary import TakeSummary, summarise
from eightcount.lessons.edit import Edit
from eightcount.motion.files import read_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.filming import Filming
from eightcount.moves.footage import HISTOGRAM_SHAPE, REGISTERS, Footage
from eightcount.music.labels import labels_text, read_labels
from eightcount.rig.camera_files import lenses_json, read_lenses, read_rig, rig_json
from eightcount.scoring.take import assess
from eightcount.timing.clock import RoundTrip
from eightcount.together.couples.level_files import levels_bytes, read_levels
from eightcount.together.couples.levels import LEVELS, as_lists, train_levels
from eightcount.together.groups.fit import Fit, Rating, fit_to_ratings
from eightcount.together.groups.limbs import LIMBS
from eightcount_api.conversions import review_of
from eightcount_cli.local.home import Home, Lasting
from eightcount_edge.hosted import calibrations, clock
from eightcount_edge.hosted.pairing import Pairing, read_pairing
from eightcount_edge.hosted.spool import Opened, Piece, Spool
from eightcount_studio.lessons.drafts import Draft
from tests.couples.test_levels import couples
from tests.fitting.lesson import GRID, LESSON
from tests.fuzzing.parsers import ID, RIG, as_json, chunk
from tests.scoring.takes import hidden

SECRET = "0" * 64
PIECE = Piece(ID, 0, "chunk")


@dataclass(frozen=True)
class Format:
    file: str
    sample: Callable[[], bytes]
    reopened: Callable  # a path to bytes
    version: str | None = "format"  # the key, with dots; None where the format is another tool's


def dumped(model):
    return model.model_dump_json().encode()


def motion():
    seen = hidden(LESSON.teacher.between(2, 2.2), faults.LEFT_ARM, 2.1)
    return npz_bytes(replace(seen, single_view=True, filming=Filming(400, 0.5, 0.25)))


def assessed():
    return assess(LESSON, hidden(faults.late(LESSON.teacher, 0.15), faults.LEFT_LEG), offset_s=0.0)


def review():
    made = assessed().review
    return as_json(replace(made, advice=advise(made)).to_json())


def studio_fit():
    takes = [take for student in students_of([LESSON], dancers=10, takes_each=3) for take in student]
    return dumped(fit_studio(rated(takes, np.random.default_rng(0))))


def draft():
    beats_s = tuple(GRID.beats_s[:9])
    edit = Edit((0, 9), (1, 8), beats_s, 1, beats_s)
    return dumped(Draft(submission=2, has_music=True, videos=[{"startS": 0.5}], shows_video=False, edit=edit))


def pairing():
    names = {"studio_id": ID, "rig_id": ID, "studio_name": "Sample studio", "nats_url": "tls://example.org:4222"}
    return dumped(Pairing(**names, jwt="not a token", seed="not a key"))


def rigs_cameras():
    calibration = {"number": 3, "cameras": rig_json(RIG)}
    return dumped(calibrations._Stored(in_use=calibration, latest=calibration | {"number": 4}))


def clocks():
    return dumped(clock._Clocks(clocks=[{"id": ID, "zero_unix_s": 1000, "burst": [RoundTrip(1, 1001, 1.01)]}]))


def write_spool(folder):
    spool = Spool(folder)
    spool.tidy()
    spool.open(ID, Opened(kind="take", screen_id=ID, started_unix_s=1000))
    spool.write(PIECE, chunk(None))


def as_model(file, sample, model, version="format"):
    return Format(file, sample, lambda path: dumped(model.model_validate_json(path.read_bytes())), version)


def synchrony_fit():
    distances = np.random.default_rng(0).uniform(0, 0.6, (24, len(LIMBS)))
    ratings = [Rating(str(at % 4), tuple(row), 0.5, 1 - row.mean()) for at, row in enumerate(distances)]
    return as_json(fit_to_ratings(ratings).to_json())


def couple_levels():
    recordings = couples(12, apart=10, levels=LEVELS[:2], eights=3)
    return levels_bytes({"basics": train_levels(recordings)}, {"basics": recordings})


def reopened_levels(path):
    model, saved = read_levels(path, "basics"), json.loads(path.read_bytes())
    saved["sequences"]["basics"] |= {"rows": as_lists(model.rows), "classes": model.classes.tolist()}
    saved["sequences"]["basics"]["report"] |= {"method": model.method, "levels": model.levels}
    return as_json(saved)


def footage():
    random, times_s = np.random.default_rng(0), np.arange(3) / 30
    hog, hof = random.integers(0, 255, (2, 3, *HISTOGRAM_SHAPE), np.uint8)
    return Footage(times_s, hog, hof, *random.random((2, 3)), random.random((3, REGISTERS))).to_bytes()


LAGGING = replace(RIG, cameras=tuple(replace(camera, lag_s=0.04 * at) for at, camera in enumerate(RIG.cameras)))
LENSES = {camera.name: camera.lens for camera in RIG.cameras}
FORMATS = [
    Format("motion.npz", motion, lambda path: npz_bytes(read_motion(path)), "format_version"),
    Format("cameras.json", lambda: rig_json(LAGGING).encode(), lambda it: rig_json(read_rig(it)).encode(), "version"),
    Format(
        "lenses.json", lambda: lenses_json(LENSES).encode(), lambda it: lenses_json(read_lenses(it)).encode(), "version"
    ),
    Format("counts.txt", lambda: labels_text(GRID).encode(), lambda it: labels_text(read_labels(it)).encode(), None),
    Format("review.json", review, lambda path: as_json(review_of(path.read_text()).to_json())),
    as_model("summary.json", lambda: dumped(summarise(assessed())), TakeSummary),
    as_model("studio-fit.json", studio_fit, FitResult, "fit.format"),
    Format(
        "synchrony-fit.json", synchrony_fit, lambda it: as_json(Fit.from_json(json.loads(it.read_bytes())).to_json())
    ),
    Format("couple-levels.json", couple_levels, reopened_levels, "format_version"),
    Format("footage.npz", footage, lambda path: Footage.from_bytes(path.read_bytes()).to_bytes()),
    as_model("lesson.json", draft, Draft),
    Format(
        "secret.json",
        lambda: dumped(Lasting(secret=SECRET, nats_port=4222)),
        lambda it: dumped(Home(it.parent).lasting()),
    ),
    Format("pairing.json", pairing, lambda path: dumped(read_pairing(path.parent)), "version"),
    Format("calibrations.json", rigs_cameras, lambda path: dumped(calibrations._Stored.read(path)), "version"),
    Format("clocks.json", clocks, lambda path: dumped(clock._Clocks.read(path)), "version"),
]
