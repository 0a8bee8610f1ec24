"""TRC marker tables. An empty cell is a hidden marker, so rows are split by their separator, never by white space."""

import csv
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from math import nan
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.motion.files.assemble import assemble_each
from eightcount.motion.files.checks import (
    MAX_FRAMES,
    check_complete,
    check_frames,
    parsing,
    text_lines,
)
from eightcount.motion.files.markers import Dancer, columns_of, find_dancers, place_each
from eightcount.motion.files.space import Y_UP

_MAX_HEADER_LINES = 100
_LABEL_ROW = re.compile(r'[\s,;"]*frame ?#?"? *(?P<separator>[\t,;| ])[\s"]*time', re.IGNORECASE)
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}
# Times written with two decimals are up to this far from the truth.
_TIME_ROUNDING_S = 0.0101


class _Header(NamedTuple):
    lines: int
    separator: str
    settings: dict[str, str]
    frame_column: int
    labels: list[str]


def read_trc(path: Path, most: int) -> list[Dancer]:
    lines = text_lines(path)
    with parsing(path, "a TRC file"):
        header = _read_header(path, lines)
        people = find_dancers(path, header.labels, most=most)
        fps, stated_frames = _number(header.settings["datarate"]), int(_number(header.settings["numframes"]))
        check_frames(path, max(stated_frames, 1), fps)
        columns = [0, 1, *(2 + 3 * marker + axis for marker in columns_of(people) for axis in range(3))]
        table = _read_table(path, lines, header, [header.frame_column + column for column in columns])
    check_complete(path, len(table), stated_frames)
    joints = place_each(people, table[:, 2:].reshape(len(table), -1, 3))
    times_s = _times_s(table[:, 0], table[:, 1], fps)
    motions = assemble_each(path, times_s, joints, unit=header.settings.get("units", ""), usual_up_axis=Y_UP)
    return [Dancer(person.name, motion) for person, motion in zip(people, motions, strict=True)]


def _read_header(path: Path, lines: Iterator[str]) -> _Header:
    above: list[str] = []
    for line in islice(lines, _MAX_HEADER_LINES):
        above.append(line)
        if match := _LABEL_ROW.match(line):
            break
    else:
        raise BadInputError(path, "it has no row that starts with Frame# and Time", "Export it again as TRC")
    rows = [[cell.strip() for cell in row] for row in _rows(iter(above), match["separator"])]
    *settings, label_row = [row for row in rows if any(row)]
    keys, values = (" ".join(row).lower().split() for row in settings[-2:])
    frame_column = next(column for column, cell in enumerate(label_row) if cell)
    cells = label_row[frame_column + 2 :]
    # A label normally heads its three columns, but some tools write the labels side by side.
    labels = [cell for cell in cells if cell] if any(cells[1::3] + cells[2::3]) else cells[::3]
    return _Header(len(above), match["separator"], dict(zip(keys, values, strict=False)), frame_column, labels)


def _rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _read_table(path: Path, lines: Iterator[str], header: _Header, columns: list[int]) -> FloatArray:
    """(frames, columns). Rows may stop early, when their last markers are hidden, or run on with unnamed markers."""
    numbers = array("d")
    pick, width = itemgetter(*columns), max(columns) + 1
    for line, row in enumerate(_rows(lines, header.separator), start=header.lines + 1):
        cells = pick(row + [""] * (width - len(row)))
        is_axis_row = not numbers and any(cell.strip().lower() in ("x", "x1") for cell in row)
        if is_axis_row or not any(map(str.strip, cells)):
            continue
        try:
            numbers.extend([float(cell) if cell else nan for cell in cells])
        except ValueError:
            numbers.extend(_typed_number(path, line, cell) for cell in cells)
        if len(numbers) > MAX_FRAMES * len(columns):
            break
    return np.frombuffer(numbers).reshape(-1, len(columns))


def _number(cell: str) -> float:
    return nan if cell.strip().lower() in _MISSING else float(cell.replace(",", "."))


def _typed_number(path: Path, line: int, cell: str) -> float:
    try:
        return _number(cell)
    except ValueError:
        cause = f"line {line} has {cell[:30]!r} where a number belongs"
        raise BadInputError(path, cause, "Write plain numbers, or export it again") from None


def _times_s(frame_numbers: FloatArray, written_s: FloatArray, fps: float) -> FloatArray:
    """The time column is often rounded, which would add jitter; the frame rate stands in wherever the two agree."""
    even_s: FloatArray = np.nan_to_num(written_s[0]) + (frame_numbers - frame_numbers[0]) / fps
    is_unset = not np.nan_to_num(written_s).any()
    return even_s if is_unset or (np.abs(even_s - written_s) <= _TIME_ROUNDING_S).all() else written_s
