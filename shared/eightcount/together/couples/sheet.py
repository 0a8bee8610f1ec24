"""The labels sheet: one row for each recording, with its couple and their level."""

import re
from dataclasses import dataclass
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.sheets.rows import Cell, read_sheet
from eightcount.together.couples import BPM_RANGE
from eightcount.together.couples.levels import MAX_RECORDINGS
from eightcount.together.couples.sources import Sources

REQUIRED = ("file", "couple", "level")
_LEVELS = {
    "beginner": r"1([.,]0*)?|b|beg\.?|beginners?|novice",
    "intermediate": r"2([.,]0*)?|i|int\.?|intermediates?",
    "advanced": r"3([.,]0*)?|a|adv\.?|advanced|experts?",
}
_SEQUENCES = {"basics": r"basics?( steps?)?", "improvisation": r"improv?\.?|improvi[sz](ation|ed)|free ?style"}
_BETWEEN_NAMES = re.compile(r"\s*(?:[&+/;]|\band\b)\s*")


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # the sheet and line
    sources: Sources
    people: frozenset[str]
    level: str
    sequence: str
    span_s: tuple[float, float]


def read_labels_sheet(path: Path) -> list[Row]:
    """Rows without a level are left out, and so are repeats."""
    sheet = [cells for cells in read_sheet(path, REQUIRED) if not cells["level"].is_blank]
    if not sheet:
        raise BadInputError(path, "no row has a level", "Write beginner, intermediate or advanced under `level`")
    if len(sheet) > MAX_RECORDINGS:
        raise BadInputError(path, f"it is over the limit of {MAX_RECORDINGS} labelled rows", "Keep the newest")
    rows: dict[object, Row] = {}
    couples: dict[Path, frozenset[str]] = {}
    for cells in sheet:
        row = _row(path.parent, cells)
        # One recording on both sides of a split would be its own answer.
        if any(couples.setdefault(each, row.people) != row.people for each in row.sources.paths):
            raise cells["couple"].refusal("but an earlier row gives its file to another couple", "Correct one of them")
        if rows.setdefault((row.sources.paths, row.span_s, row.sequence), row).level != row.level:
            raise cells["level"].refusal("but an earlier row gives its file another level", "Correct one of them")
    return list(rows.values())


def _row(folder: Path, cells: dict[str, Cell]) -> Row:
    given = {key: cell for key, cell in cells.items() if not cell.is_blank}

    def number(key: str, low: float, high: float) -> float | None:
        return given[key].number(low, high) if key in given else None

    paths = (cells["file"].filled(), *([given["followerfile"]] if "followerfile" in given else []))
    leader = number("leader", 1, 2)
    span_s = (number("starts", 0, MAX_DURATION_S) or 0, number("ends", 1, MAX_DURATION_S) or float("inf"))
    if span_s[0] >= span_s[1]:
        raise given["ends"].refusal("which is not after the start", "Give both in seconds")
    return Row(
        place=cells["file"].place,
        sources=Sources(
            tuple(cell.path(folder) for cell in paths),
            bpm=number("bpm", *BPM_RANGE),
            counts=given["counts"].path(folder) if "counts" in given else None,
            music=given["music"].path(folder) if "music" in given else None,
            leader=round(leader) if leader else None,
        ),
        people=frozenset(filter(None, _BETWEEN_NAMES.split(word := cells["couple"].filled().word)))
        or frozenset([word]),
        level=_one_of(cells["level"], _LEVELS),
        sequence=_one_of(given["sequence"], _SEQUENCES) if "sequence" in given else "basics",
        span_s=span_s,
    )


def _one_of(cell: Cell, spellings: dict[str, str]) -> str:
    for name, pattern in spellings.items():
        if re.fullmatch(pattern, cell.word):
            return name
    raise cell.refusal(f"not one of {', '.join(spellings)}", "Correct it, or leave the cell empty")
