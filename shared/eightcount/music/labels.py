"""The count grid as an Audacity label track: start, end and label, separated by tabs."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.music.grid import CountGrid

_MAX_BYTES = 1_000_000
_MAX_LINE_CHARS = 200
_SAME_BEAT_S = 0.05
_BEAT_RANGE_S = (0.15, 1.75)
_SECONDS = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_EXPORTED_TIME = re.compile(r"\d+[.,]\d{3,}")
_DAMAGED_TIME = re.compile(r"\d+(:\d|[.,]\w+$)")
_NUMBERED_TITLE = re.compile(r"\s*\d+ +[^\W\d]")
_COUNT = re.compile(r"(?:count|beat)?\s*(-?\d{1,5})(?:[.,]0*)?(?:[\s:!].*)?", re.IGNORECASE)
# A first comma that cannot be a decimal one.
_COMMA_SEPARATED = re.compile(r'"[^"]*",|\S*\.\d*,|\d+,(\s|\d+[,.])')
_HALF_COUNTS = {"&", "+", "and"}


class _Label(NamedTuple):
    time_s: float
    number: int | None


def write_labels(grid: CountGrid, path: Path) -> None:
    path.write_text(labels_text(grid), encoding="utf-8")


def labels_text(grid: CountGrid) -> str:
    """One point label per beat, numbered 1 to 8. The lead-in counts up to 8, as in "5, 6, 7, 8"."""
    lines = []
    for index, time_s in enumerate(grid.beats_s):
        since_first = index - grid.first_count
        # A 1 in a long lead-in would be read as the start of the dance.
        is_early_one = since_first < 0 and since_first % 8 == 0
        lines.append(f"{time_s:.6f}\t{time_s:.6f}\t{'(1)' if is_early_one else since_first % 8 + 1}\n")
    return "".join(lines)


def read_labels(path: Path) -> CountGrid:
    """Each label's start is a beat, and the first one numbered 1 is count 1."""
    labels = _one_per_beat(_parse(path))
    if len(labels) < 2:
        raise BadInputError(path, "it has fewer than two labels with a time", "Put a label on every count")
    beat_s = float(np.median(np.diff([label.time_s for label in labels])))
    if not _BEAT_RANGE_S[0] <= beat_s <= _BEAT_RANGE_S[1]:
        raise BadInputError(path, f"its labels are {beat_s:.3g} s apart", "Put one on every count, timed in seconds")
    labels = _as_numbered(labels, beat_s)
    return CountGrid(np.array([label.time_s for label in labels]), _first_count(labels))


def _read_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise BadInputError(path, "it is over 1 MB, too large for a label track", "Export the labels from Audacity")
    if b"\0" in content:
        raise BadInputError(path, "it is not UTF-8 text", "Save it as UTF-8, or export the labels from Audacity")
    return unicodedata.normalize("NFKC", content.decode("utf-8-sig", errors="replace")).splitlines()


def _parse(path: Path) -> Iterator[_Label]:
    for number, line in enumerate(_read_lines(path), start=1):
        start, *rest = _fields(line)
        is_frequency_range = start == "\\"
        if is_frequency_range or _NUMBERED_TITLE.match(line):
            continue
        if not _SECONDS.fullmatch(start):
            # A title or a note holds no beat, but a line with a damaged time does.
            if _DAMAGED_TIME.match(start) or (rest and _EXPORTED_TIME.fullmatch(rest[0])):
                raise BadInputError(path, f"line {number} starts with {start[:20]!r}", "Give a time in seconds there")
            continue
        time_s = float(start.replace(",", "."))
        if abs(time_s) > MAX_DURATION_S + 1:
            raise BadInputError(
                path, f"line {number} is past the limit of {MAX_DURATION_S // 60} minutes", "Give times in seconds"
            )
        text = _label_text(time_s, rest)
        if text.lower() not in _HALF_COUNTS:
            count = _COUNT.fullmatch(text)
            yield _Label(time_s, int(count[1]) if count else None)


def _fields(line: str) -> list[str]:
    """Split at tabs, or at what a spreadsheet or a typist puts in their place."""
    line = line.strip()[:_MAX_LINE_CHARS]
    separator = next((mark for mark in "\t;|" if mark in line), "," if _COMMA_SEPARATED.match(line) else " ")
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields] or [""]


def _label_text(start_s: float, fields: list[str]) -> str:
    """What follows the end time, which some files leave out."""
    fields = [field for field in fields if field]
    if fields and _SECONDS.fullmatch(fields[0]):
        is_count = len(fields) == 1 and fields[0].isdecimal() and float(fields[0]) != start_s
        if not is_count:
            fields = fields[1:]
    return " ".join(fields)


def _one_per_beat(labels: Iterable[_Label]) -> list[_Label]:
    """In time order. Audacity exports all label tracks as one, so a beat may be there twice."""
    beats: list[_Label] = []
    for label in sorted(labels, key=lambda label: label.time_s):
        if not beats or label.time_s - beats[-1].time_s > _SAME_BEAT_S:
            beats.append(label)
        elif beats[-1].number is None:
            beats[-1] = label
    return beats


def _as_numbered(labels: list[_Label], beat_s: float) -> list[_Label]:
    """Where two numbers agree with the time between them, they overrule a missing label or a stray one."""
    numbered = [(index, label.time_s, label.number) for index, label in enumerate(labels) if label.number is not None]
    cycle = max((number for *_, number in numbered), default=0)
    for (last, end_s, end), (first, start_s, start) in pairwise(reversed(numbered)):
        steps = round((end_s - start_s) / beat_s)
        if 0 < steps < cycle and (end - start) % cycle == steps != last - first:
            times_s = np.linspace(start_s, end_s, steps + 1)[1:-1]
            labels[first + 1 : last] = [
                _Label(time_s, (start + step) % cycle + 1) for step, time_s in enumerate(times_s)
            ]
    return labels


def _first_count(labels: list[_Label]) -> int:
    counts = [label.number for label in labels]
    if 1 in counts:
        return counts.index(1)
    for index, count in enumerate(counts):
        if count:
            return index + (1 - count) % 8
    return 0
