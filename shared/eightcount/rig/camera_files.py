"""Camera files: our cameras.json, and the TOML of Pose2Sim, aniposelib and Caliscope."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
import tomli_w
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, field_validator

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.formats import check_format
from eightcount.limits import MAX_DURATION_S
from eightcount.rig.cameras import Camera, Lens, Rig
from eightcount.saving import replace_file

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1_000_000
MAX_RIG_SPAN_M = 200
FIX_THE_FILE = "Correct it, or make a new one with `eightcount calibrate`"

# Rotations that take a world with the named vertical axis to ours.
Y_UP_FROM: dict[str, FloatArray] = {
    "+Y": np.eye(3),
    "-Y": np.diag([1.0, -1, -1]),
    "+Z": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-Z": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "+X": np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]),
    "-X": np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
}

Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Vector = tuple[Number, Number, Number]
Matrix = tuple[Vector, Vector, Vector]
Pixels = Annotated[int, Field(gt=0, le=100_000)]


class _CameraEntry(BaseModel):
    """One camera, under our keys or the TOML's. A file of lenses alone has no R or t."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)

    name: str = Field(min_length=1)
    width: Pixels
    height: Pixels
    K: Matrix = Field(validation_alias=AliasChoices("K", "matrix"))
    dist: list[Annotated[float, Field(ge=-1e4, le=1e4)]] = Field(
        [], max_length=5, validation_alias=AliasChoices("dist", "distortions")
    )
    R: Matrix | Vector | None = Field(None, validation_alias=AliasChoices("R", "rotation"))
    t: Vector | None = Field(None, validation_alias=AliasChoices("t", "translation"))
    lag_s: float | None = Field(None, ge=-MAX_DURATION_S, le=MAX_DURATION_S)
    fisheye: bool = False

    @field_validator("K")
    @classmethod
    def _is_a_lens(cls, matrix: Matrix) -> Matrix:
        if min(matrix[0][0], matrix[1][1]) < 1 or matrix[2] != (0, 0, 1):
            raise ValueError("it must have positive focal lengths and the last row 0, 0, 1")
        return matrix

    @field_validator("R")
    @classmethod
    def _is_a_rotation(cls, rotation: Matrix | Vector | None) -> Matrix | Vector | None:
        matrix = np.array(rotation)
        if matrix.ndim == 2 and (np.abs(matrix @ matrix.T - np.eye(3)).max() > 0.01 or np.linalg.det(matrix) < 0):
            raise ValueError("it is not a rotation")
        return rotation

    @field_validator("fisheye")
    @classmethod
    def _is_not_fisheye(cls, fisheye: bool) -> bool:
        if fisheye:
            raise ValueError("the fisheye lens model is not supported")
        return fisheye

    def lens(self) -> Lens:
        return Lens(self.width, self.height, np.array(self.K), np.pad(np.array(self.dist), (0, 5 - len(self.dist))))


class _CameraFile(BaseModel):
    world_up: Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z", "UNKNOWN"] = "UNKNOWN"
    cameras: list[_CameraEntry] = Field(min_length=1)

    @field_validator("world_up", mode="before")
    @classmethod
    def _spell_axis(cls, axis: object) -> object:
        return axis.strip().upper().rjust(2, "+") if isinstance(axis, str) else axis

    @field_validator("cameras")
    @classmethod
    def _have_their_own_names(cls, cameras: list[_CameraEntry]) -> list[_CameraEntry]:
        if len({camera.name.casefold() for camera in cameras}) < len(cameras):
            raise ValueError("two cameras have the same name")
        return cameras


def read_rig(path: Path, content: bytes | None = None) -> Rig:
    """The cameras of a .json or .toml file, turned so that y is up. With `content`, the path only names it."""
    file = _read(path, content)
    cameras = []
    for entry in file.cameras:
        if entry.R is None or entry.t is None:
            raise BadInputError(
                path, f"it has the lens of {entry.name} but not its place", "Pass it to `eightcount calibrate --lenses`"
            )
        rotation = np.array(entry.R)
        # Through a rotation vector, so that a matrix typed with few digits becomes an exact rotation.
        rotation_vector = rotation if rotation.ndim == 1 else cv2.Rodrigues(rotation)[0]
        rotation = np.asarray(cv2.Rodrigues(rotation_vector)[0], dtype=float)
        cameras.append(Camera(entry.name, entry.lens(), rotation, np.array(entry.t), entry.lag_s))
    rig = Rig(tuple(cameras))
    if (span := np.ptp(rig.centres_m, axis=0).max()) > MAX_RIG_SPAN_M:
        raise BadInputError(path, f"its cameras are {span:.0f} apart, which cannot be metres", "Convert it to metres")
    # Where the file does not say, up is the axis nearest to the top of the pictures.
    pictures_up = -sum(camera.rotation[1] for camera in cameras)
    likeliest = max(Y_UP_FROM.values(), key=lambda turn: float(turn[1] @ pictures_up))
    return rig.in_frame(Y_UP_FROM.get(file.world_up, likeliest), np.zeros(3))


def read_lenses(path: Path, content: bytes | None = None) -> dict[str, Lens]:
    """The lenses of a camera file by name, and nothing else from it."""
    return {entry.name: entry.lens() for entry in _read(path, content).cameras}


def write_rig(rig: Rig, path: Path) -> None:
    """Writes Pose2Sim's TOML (z up) to a .toml, and our JSON (y up) to anything else."""
    if _is_toml(path):
        replace_file(path, _toml(rig.in_frame(Y_UP_FROM["+Z"].T, np.zeros(3))).encode())
    else:
        replace_file(path, rig_json(rig).encode())


def rig_json(rig: Rig) -> str:
    entries = [
        _lens_entry(camera.name, camera.lens)
        | {"R": camera.rotation.tolist(), "t": camera.translation_m.tolist(), **_lag_entry(camera)}
        for camera in rig.cameras
    ]
    return _json(entries, world_up="+Y")


def write_lenses(lenses: Mapping[str, Lens], path: Path) -> None:
    if _is_toml(path):
        raise BadInputError(path, "lenses alone are saved as JSON", "Give a name that ends in .json")
    replace_file(path, lenses_json(lenses).encode())


def lenses_json(lenses: Mapping[str, Lens]) -> str:
    return _json(_lens_entry(name, lens) for name, lens in lenses.items())


def _is_toml(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _read(path: Path, content: bytes | None) -> _CameraFile:
    if content is None:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise BadInputError(path, "it is too large to be a camera file", "Give a cameras.json or a camera TOML")
    try:
        fields = _from_toml(tomllib.loads(content.decode("utf-8-sig"))) if _is_toml(path) else json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadInputError(path, f"it is not {'TOML' if _is_toml(path) else 'JSON'} ({error})", FIX_THE_FILE) from None
    check_format(path, isinstance(fields, dict) and fields.get("version"), FORMAT_VERSION)
    try:
        return _CameraFile.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"][:3]) or "the top level"
        problem = re.sub(r"^Value error, | or instance of \w+$", "", first["msg"])
        raise BadInputError(path, f"{place} is wrong ({problem})", FIX_THE_FILE) from None


def _from_toml(document: dict[str, Any]) -> dict[str, Any]:
    """Caliscope nests numbered tables under `cameras`; Pose2Sim and aniposelib have a top-level table for each."""
    metadata = document.pop("metadata", None)
    nested = document.get("cameras")
    tables = {f"cam_{number}": table for number, table in nested.items()} if isinstance(nested, dict) else document
    cameras = []
    for key, table in tables.items():
        if isinstance(table, dict) and "size" in table and not table.get("ignore"):
            size = table["size"] if isinstance(table["size"], list) else []
            # Caliscope writes the word for a value it has not measured yet.
            known = {field: value for field, value in table.items() if value != "null"}
            cameras.append({"name": key, **dict(zip(("width", "height"), size, strict=False)), **known})
    return {**(metadata if isinstance(metadata, dict) else {}), "cameras": cameras}


def _lens_entry(name: str, lens: Lens) -> dict[str, Any]:
    size = {"width": lens.width_px, "height": lens.height_px}
    return {"name": name, **size, "K": lens.matrix.tolist(), "dist": lens.distortion.tolist()}


def _lag_entry(camera: Camera) -> dict[str, float]:
    return {} if camera.lag_s is None else {"lag_s": float(camera.lag_s)}


def _json(entries: Iterable[dict[str, Any]], **fields: str) -> str:
    return json.dumps({"version": FORMAT_VERSION, **fields, "cameras": list(entries)}, indent=1, allow_nan=False) + "\n"


def _toml(rig: Rig) -> str:
    # aniposelib orders cameras by their tables' names, so those are numbered.
    tables: dict[str, Any] = {
        f"cam_{number}": {
            "name": camera.name,
            "size": [camera.lens.width_px, camera.lens.height_px],
            "matrix": camera.lens.matrix.tolist(),
            "distortions": camera.lens.distortion.tolist(),
            "rotation": cv2.Rodrigues(camera.rotation)[0].ravel().tolist(),
            "translation": camera.translation_m.tolist(),
            "fisheye": False,
            **_lag_entry(camera),
        }
        for number, camera in enumerate(rig.cameras)
    }
    return tomli_w.dumps(tables | {"metadata": {"adjusted": False, "error": 0.0, "world_up": "+Z"}})
