"""Turns a copy of DDPA, the data set of Esaki and Nagao, into motion files and a ratings table."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eightcount.errors import BadInputError
from eightcount.evaluation.plain_pickle import read_arrays
from eightcount.evaluation.table import OPTIONAL, REQUIRED
from eightcount.motion.files import write_npz
from eightcount.motion.files.assemble import assemble
from eightcount.motion.files.checks import check_frames
from eightcount.motion.files.space import Y_UP
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_NAMES
from eightcount.scoring.review import Criterion
from eightcount.sheets.rows import Cell, read_sheet

FPS = 60
BPM = 161
FIRST_COUNT_S = 9.9
COUNTS = 40
UNRATED = -1
# By the array's key. The 18 joints are named for the bone that starts at them: hips, chest, neck and head come first.
_JOINTS = {
    "keypoints3d": JOINT_NAMES,
    "position18": (
        *("", "", "", "nose"),
        *(f"{side}_{joint}" for side in "lr" for joint in ("shoulder", "elbow", "wrist")),
        *(f"{side}_{joint}" for side in "lr" for joint in ("hip", "knee", "ankle", "toe")),
    ),
}


@dataclass(frozen=True, slots=True)
class Imported:
    table: Path
    takes: int
    missing: tuple[str, ...]  # files that the annotations name and the copy lacks


def import_ddpa(folder: Path, output: Path) -> Imported:
    """`folder` holds annotations.csv and, at any depth, the pickles. `output` must be new or empty."""
    sheet = read_sheet(folder / "annotations.csv", ("Dancer", "DataPath", "IsReference", *Criterion))
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise BadInputError(output, "it exists and is not an empty folder", "Give a new folder")
    # Of two editions, keypoints2024 sorts last and wins.
    pickles = {path.name: path for path in sorted(folder.rglob("*.pkl"))}
    names = [Path(cells["datapath"].filled().text).name for cells in sheet]
    found = [(pickles[name], cells) for name, cells in zip(names, sheet, strict=True) if name in pickles]
    if not found:
        raise BadInputError(folder, "it has none of the .pkl files that annotations.csv names", "Unpack them into it")
    # Everything is read before anything is written, so that a refusal leaves no half-made folder.
    motions = {f"{path.stem}.npz": _read_take(path) for path, _ in found}
    rows = [_row(f"{path.stem}.npz", cells) for path, cells in found]

    output.mkdir(parents=True, exist_ok=True)
    for name, motion in motions.items():
        write_npz(output / name, motion)
    table = output / "ratings.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([(*REQUIRED, *OPTIONAL, *Criterion), *rows])
    return Imported(table, len(rows), tuple(name for name in names if name not in pickles))


def _row(file: str, cells: dict[str, Cell]) -> list[object]:
    dancer = cells["dancer"].filled()
    # The table is opened in spreadsheets, where other first characters start a formula.
    for cell in (dancer, cells["datapath"]):
        if not Path(cell.text).name[:1].isalnum() or not cell.text[0].isalnum():
            raise cell.refusal("which starts with neither a letter nor a digit", "Use the original annotations.csv")
    ratings = [cells[criterion].number(UNRATED, 10) for criterion in Criterion]
    rated = ["" if rating in (None, UNRATED) else f"{rating:g}" for rating in ratings]
    return [file, dancer.text, "ddpa", int(cells["isreference"].flag()), BPM, 0, *rated]


def _read_take(path: Path) -> Motion:
    """From count 1 to the end of the routine. All takes share the music's clock."""
    arrays = read_arrays(path)
    key = next(
        (key for key, names in _JOINTS.items() if key in arrays and arrays[key].shape[1:] == (len(names), 3)), ""
    )
    if not key:
        cause = "it has neither `keypoints3d` [frames, 33, 3] nor `position18` [frames, 18, 3]"
        raise BadInputError(path, cause, "Use the data set's original files")
    frames = len(arrays[key])
    check_frames(path, frames, FPS)
    joints = {name: np.c_[arrays[key][:, at], np.ones(frames)] for at, name in enumerate(_JOINTS[key]) if name}
    with np.errstate(all="ignore"):
        motion = assemble(path, np.arange(frames) / FPS, joints, unit="m", usual_up_axis=Y_UP)
    if motion.duration_s <= FIRST_COUNT_S:
        raise BadInputError(path, f"it ends before count 1, at {FIRST_COUNT_S} s", "Use the data set's original files")
    return motion.between(FIRST_COUNT_S, FIRST_COUNT_S + COUNTS * 60 / BPM)
