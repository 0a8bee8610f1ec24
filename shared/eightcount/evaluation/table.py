"""The ratings table: one row for each take, one column for each criterion."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.sheets.rows import Cell, key_of, read_sheet

REQUIRED = ("file", "dancer", "lesson", "is_reference")
OPTIONAL = ("bpm", "offset_s")
MAX_ROWS = 3000
MAX_CRITERIA = 30


@dataclass(frozen=True, slots=True)
class Row:
    file: str  # as the table has it
    path: Path
    dancer: str  # these two in lower case
    lesson: str
    is_reference: bool
    bpm: float | None
    offset_s: float | None  # this take's clock minus the reference's


@dataclass(frozen=True, slots=True, eq=False)
class RatingsTable:
    rows: tuple[Row, ...]
    criteria: tuple[str, ...]  # as the header spells them
    ratings: FloatArray  # (rows, criteria), NaN where blank
    ignored_columns: tuple[str, ...]  # those without a single number


def read_table(path: Path) -> RatingsTable:
    """Keeps the rows that are rated or are references."""
    sheet = read_sheet(path, REQUIRED)
    others = [key for key in sheet[0] if key not in map(key_of, REQUIRED + OPTIONAL)]
    if len(sheet) > MAX_ROWS or len(others) > MAX_CRITERIA:
        raise BadInputError(path, f"it is over the limit of {MAX_ROWS} rows or {MAX_CRITERIA} criteria", "Split it")
    criteria = [key for key in others if any(cells[key].is_number for cells in sheet)]
    if not criteria:
        raise BadInputError(path, "it has no ratings", "Add a column of numbers from 1 to 10 for each criterion")
    remedy = "Rate from 1 to 10 or leave the cell empty, and delete columns of numbers that are not ratings"
    ratings = np.array([[cells[key].number(1, 10, remedy) for key in criteria] for cells in sheet], dtype=float)
    kept = [at for at, cells in enumerate(sheet) if cells["isreference"].flag() or np.isfinite(ratings[at]).any()]
    rows = tuple(_row(path.parent, sheet[at]) for at in kept)

    dancers: dict[Path, str] = {}
    for at, row in zip(kept, rows, strict=True):
        # One recording on both sides of a split would be its own answer.
        if not row.is_reference and dancers.setdefault(row.path, row.dancer) != row.dancer:
            raise sheet[at]["file"].refusal("which an earlier row gives to another dancer", "Correct one of them")
    if len(set(dancers.values())) < 2:
        cause = "fewer than two dancers have a rated take that is not a reference"
        raise BadInputError(path, cause, "Rate more dancers: each is predicted from the others")
    names = {key: sheet[0][key].column for key in others}
    ignored = tuple(name for key, name in names.items() if key not in criteria)
    return RatingsTable(rows, tuple(names[key] for key in criteria), ratings[kept], ignored)


def _row(folder: Path, cells: dict[str, Cell]) -> Row:
    return Row(
        file=cells["file"].text.replace("\\", "/"),
        path=cells["file"].path(folder),
        dancer=cells["dancer"].filled().word,
        lesson=cells["lesson"].filled().word,
        is_reference=cells["isreference"].flag(),
        bpm=cells["bpm"].number(40, 240) if "bpm" in cells else None,
        offset_s=cells["offsets"].number(-MAX_DURATION_S, MAX_DURATION_S) if "offsets" in cells else None,
    )
