"""Each parser that we wrote: a sound sample, and a reader that goes on to use what it read."""

import json
import pickle
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
from pydantic import TypeAdapter, ValidationError

from eightcount.avatar.fitting import fit_model
from eightcount.demo.render import camera_facing_dancer
from eightcount.demo.routine import count_grid, routine_at
from eightcount.errors import BadInputError
from eightcount.evaluation.plain_pickle import read_arrays
from eightcount.evaluation.table import read_table
from eightcount.export import motion_bytes
from eightcount.motion.files import read_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.music.labels import labels_text, read_labels
from eightcount.rig.calibration.headset import read_headset_path
from eightcount.rig.camera_files import read_rig, rig_json, write_rig
from eightcount.rig.cameras import Rig
from eightcount.scoring.take import score_take
from eightcount.spreadsheet import xlsx_bytes
from eightcount.together.couples.level_files import read_levels
from eightcount.together.groups.files import read_fit
from eightcount.together.groups.limbs import LIMBS
from eightcount_api.conversions import pack_joints, timeline_of
from eightcount_api.errors import RefusalError
from eightcount_api.v1.bus_pb2 import Chunk
from eightcount_api.v1.common_pb2 import Timeline
from eightcount_api.v1.ratings_pb2 import RatingScheme
from eightcount_api.v1.roster_pb2 import RosterFile
from eightcount_api.validation import validate
from eightcount_edge.hosted.spool import NewerFormatError, Opened, Piece, Spool
from eightcount_edge.unity.client import Client
from eightcount_gateway.live.messages import FinishMessage, ScreenMessage
from eightcount_progress.assembly import assemble, read_chunk
from eightcount_progress.ratings.reading import read_file
from eightcount_progress.ratings.scheme import settled
from eightcount_studio.enrolment import columns, entries
from tests.avatar.models import glb, mannequin
from tests.fuzzing.mutation import mutated
from tests.motion.figures import bvh_text, dance, save_npz, trc_text, write_c3d
from tests.services.ratings.test_rating_files import CONFIG, OUTPUT, TABLE

ID = "0" * 32
MOTION = routine_at(2 + np.arange(45) / 15)
RIG = Rig((camera_facing_dancer(0), camera_facing_dancer(70, name="side")))
ROSTER = [
    ["Name", "Born", "Class", "Email", "Parent", "Parent email"],
    ["Dancer One", "2015-03-04", "Jazz", "", "Parent One", "one@example.org"],
    ["Two, Dancer", "25/12/1990", "Jazz; Tap", "two@example.org", "", ""],
]
RATINGS = "file,dancer,lesson,is_reference,bpm,timing\n.,t,x,1,120,\n..,a,x,0,120,7.5\n/,b,x,0,120,3\n"
SOCKET_MESSAGE = TypeAdapter(ScreenMessage)
SLOW_S = 2.0


@dataclass(frozen=True)
class Parser:
    file: str
    sample: Callable  # of a path that it may write
    read: Callable  # a path
    refusals: tuple = (BadInputError, RefusalError)

    def attempt(self, path, content):
        """Whether it was read. Raises whatever is neither a result nor a quick refusal in one short line."""
        path.write_bytes(content)
        started_s, refusal = time.process_time(), ""
        try:
            self.read(path)
        except self.refusals as error:
            refusal = str(error) if isinstance(error, BadInputError | RefusalError) else "refused"
        assert refusal.isprintable(), ascii(refusal)
        assert len(refusal.replace(str(path), "")) < 500, refusal[:600]
        assert time.process_time() - started_s < SLOW_S
        return not refusal

    def damaged(self, sample, seed):
        return mutated(sample, Random(f"{self.file} {seed}"))


def as_json(value):
    return json.dumps(value, allow_nan=False).encode()


def motion(path):
    read = read_motion(path)
    assert not read.confidence[~read.seen].any()
    as_json(score_take(MOTION, read).to_json())
    as_json(score_take(read, MOTION, grid=count_grid(), offset_s=0.0).to_json())
    motion_bytes(path.with_suffix(".trc"), read)


def cameras(path):
    rig = read_rig(path)
    rig_json(rig)
    for camera in rig.cameras:
        assert np.isfinite(camera.rays(np.array([[camera.lens.width_px / 2, camera.lens.height_px / 2]]))).all()
        camera.project(MOTION.joints_m)


def camera_toml(path):
    write_rig(RIG, path)
    return path.read_bytes()


def labels(path):
    as_json(score_take(MOTION, MOTION, grid=read_labels(path), offset_s=0.0).to_json())


def roster(path):
    request = RosterFile(content=path.read_bytes())
    if not entries.column_problem((table := columns.read_table(request)).columns):
        entries.read_entries(table, request, date(2027, 1, 1))


@cache
def scheme():
    return settled(read_file("", as_json(CONFIG), RatingScheme(), ""))


def ratings(path):
    if isinstance(read := read_file(path.name, path.read_bytes(), scheme(), ""), RatingScheme):
        validate(read)
        settled(read)


def unity(path):
    reply = json.loads(Client(SimpleNamespace(rig=RIG), None, lambda: True).answer(path.read_bytes()))
    assert reply["message"]


def unity_path(path):
    request = {"type": "calibration", "action": "trajectry", "data": path.read_text(errors="replace")}
    path.write_bytes(as_json(request))
    unity(path)


def chunk(_):
    trips = [{"sent_s": at, "shared_s": 1000 + at, "received_s": at + 0.01} for at in (2, 3, 4)]
    joints = pack_joints(MOTION.joints_m[:3], MOTION.confidence[:3])
    return Chunk(
        clock_id=ID, times_s=MOTION.times_s[:3].tobytes(), joints=joints, round_trips=trips
    ).SerializeToString()


def assembled(path):
    read_chunk(path.read_bytes())
    assemble([path.read_bytes()], 1000, 1010)


def spooled(name):
    def fresh(path):
        shutil.rmtree(path.parent / ID, ignore_errors=True)
        spool = Spool(path.parent)
        spool.open(ID, Opened(kind="take", screen_id=ID, started_unix_s=1000))
        spool.write(Piece(ID, 0, "chunk"), b"a message")
        return spool

    def sample(path):
        fresh(path)
        return (path.parent / ID / name).read_bytes()

    def read(path):
        spool = fresh(path) if not (path.parent / ID).exists() else Spool(path.parent)
        shutil.copy(path, path.parent / ID / name)
        (item,) = spool.items()
        assert spool.read(item.unsent[0]) in (b"a message", None)

    return Parser(name, sample, read, (NewerFormatError, BadInputError))


def socket(path):
    if isinstance(message := SOCKET_MESSAGE.validate_json(path.read_bytes(), strict=True), FinishMessage):
        validate(timeline := Timeline(marks=message.marks, end_s=message.end_s))
        timeline_of(timeline).in_music_time(MOTION)


def finish(_):
    marks = [{"clock_s": 2 + at, "music_s": at, "speed": speed} for at, speed in ((0, 1), (1, 0), (1.5, 0.75))]
    return as_json({"type": "finish", "id": 1, "take_id": ID, "marks": marks, "end_s": 5})


def stored(file, read):
    return Parser(
        file, lambda _: max((Path(__file__).parents[1] / "stored" / "sets").glob(f"*/{file}")).read_bytes(), read
    )


def synchrony_fit(path):
    if (fit := read_fit(path)).used:
        as_json([fit.similarity(np.full(len(LIMBS), 0.3)), fit.text])


def csv_of(rows):
    return "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows).encode()


POSITIONS = [{"timestamp": 1000 * at, "position": {"x": at, "y": 1.6, "z": 0}} for at in range(3)]
PARSERS = [
    Parser("take.bvh", lambda _: bvh_text(frames=100).encode(), motion),
    Parser("take.trc", lambda _: trc_text(dance(100)).encode(), motion),
    Parser("take.c3d", lambda path: write_c3d(path, dance(100)).read_bytes(), motion),
    Parser("theirs.npz", lambda path: save_npz(path, dance(100)).read_bytes(), motion),
    Parser("ours.npz", lambda _: npz_bytes(MOTION), motion),
    Parser("cameras.json", lambda _: rig_json(RIG).encode(), cameras),
    Parser("cameras.toml", camera_toml, cameras),
    Parser("head.json", lambda _: as_json({"times_s": [0, 1], "positions_m": [[0, 1, 0]] * 2}), read_headset_path),
    Parser("counts.txt", lambda _: labels_text(count_grid()).encode(), labels),
    Parser("figure.glb", lambda _: glb(*mannequin()), lambda path: as_json(asdict(fit_model(path.read_bytes(), "")))),
    Parser("roster.csv", lambda _: csv_of(ROSTER), roster),
    Parser("roster.xlsx", lambda _: xlsx_bytes({"Dancers": ROSTER}), roster),
    Parser("ratings.csv", lambda _: RATINGS.encode(), read_table),
    Parser("config.json", lambda _: as_json(CONFIG), ratings),
    Parser("output.json", lambda _: as_json(OUTPUT), ratings),
    Parser("labels.csv", lambda _: TABLE.encode(), ratings),
    Parser("take.pkl", lambda _: pickle.dumps({"keypoints3d": np.ones((2, 3)), "fps": 60}, 4), read_arrays),
    Parser("unity", lambda _: as_json({"id": "1", "type": "time", "action": "sync", "data": "1000"}), unity),
    Parser("unity-path", lambda _: as_json({"transforms": POSITIONS}), unity_path),
    Parser("chunk", chunk, assembled),
    spooled("0000.chunk"),
    spooled("opened.json"),
    stored("synchrony-fit.json", synchrony_fit),
    stored("couple-levels.json", lambda path: read_levels(path, "basics")),
    Parser("socket", finish, socket, (ValidationError, RefusalError)),
]
