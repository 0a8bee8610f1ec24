"""A spreadsheet's rows by column, below whatever title it has."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.sheets.grids import MAX_BYTES, Line, read_grids
from eightcount.sheets.workbook import MAX_CELLS

_NO_VALUE = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null", "none"}
_YES = {"1", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "ja", "oui"}
_NO = {"0", "false", "f", "no", "n", "falsch", "faux", "falso", "nein", "non"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")


@dataclass(frozen=True, slots=True)
class Cell:
    place: str  # the file and line
    column: str  # as the header spells it
    text: str

    @property
    def word(self) -> str:
        """The same for every way of typing it."""
        return " ".join(unicodedata.normalize("NFKC", self.text).casefold().replace("\N{MINUS SIGN}", "-").split())

    @property
    def is_blank(self) -> bool:
        return self.word in _NO_VALUE

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.word))

    def number(self, low: float, high: float, remedy: str = "Correct it, or leave the cell empty") -> float | None:
        """None if blank. No range here reaches 1,000, so a comma is always a decimal one."""
        if self.is_blank:
            return None
        if not self.is_number or not low <= (value := float(self.word.replace(",", "."))) <= high:
            raise self.refusal(f"not a number from {low:g} to {high:g}", remedy)
        return value

    def flag(self) -> bool:
        word = re.sub(r"[.,]0*$", "", self.word)
        if word not in _YES | _NO | _NO_VALUE:
            raise self.refusal("neither yes nor no", "Write 1 or 0")
        return word in _YES

    def path(self, folder: Path) -> Path:
        """Of a file or folder that exists, written from the sheet's own folder."""
        path = folder / self.filled().text.replace("\\", "/")
        # Path.exists raises for a name that is too long.
        if not os.path.exists(path):  # noqa: PTH110
            raise self.refusal("which does not exist", "Give its path from the table's own folder")
        return path.resolve()

    def filled(self) -> "Cell":
        if not self.text:
            raise BadInputError(self.place, f"`{self.column}` is empty", "Fill it in, or delete the row")
        return self

    def refusal(self, cause: str, remedy: str) -> BadInputError:
        return BadInputError(self.place, f"`{self.column}` is {self.text[:60]!r}, {cause}", remedy)


def read_sheet(path: Path, required: Sequence[str]) -> list[dict[str, Cell]]:
    with path.open("rb") as file:
        return read_rows(str(path), file.read(MAX_BYTES + 1), required)


def read_rows(source: str, content: bytes, required: Sequence[str]) -> list[dict[str, Cell]]:
    """The rows below the first line that has the required columns, by `key_of` their column. Unnamed columns go."""
    missing = list(required)
    for grid in read_grids(source, content):
        lines = iter(grid.lines)
        for _, header in lines:
            keys = {key_of(name) for name in header}
            missing = min(missing, [name for name in required if key_of(name) not in keys], key=len)
            if not missing:
                return _rows(f"{source}, sheet {grid.sheet}" if grid.sheet else source, header, lines)
    raise BadInputError(source, f"it has no column `{missing[0]}`", f"Add a header row with {', '.join(required)}")


def key_of(column: str) -> str:
    """`Is Reference` and `is_reference` are one column."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", column).casefold())


def _rows(source: str, header: list[str], lines: Iterator[Line]) -> list[dict[str, Cell]]:
    columns: dict[str, int] = {}
    for index, name in enumerate(header):
        if key_of(name) and columns.setdefault(key_of(name), index) != index:
            raise BadInputError(source, f"two columns are called `{name}`", "Rename or delete one")
    rows: list[dict[str, Cell]] = []
    last_named = max(columns.values())
    for number, cells in lines:
        if len(rows) * len(header) >= MAX_CELLS:
            raise BadInputError(source, f"it is over the limit of {MAX_CELLS:,} cells", "Delete the unused columns")
        place = f"{source}, line {number}"
        if cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[last_named + 1 :]):
            remedy = "Name every column, and put quotes round a cell with a comma in it, such as a decimal comma"
            raise BadInputError(place, "it has more cells than the header has names", remedy)
        cells += [""] * (len(header) - len(cells))
        rows.append({key: Cell(place, header[index], cells[index]) for key, index in columns.items()})
    if not rows:
        raise BadInputError(source, "it has no rows below its header", "Fill it in")
    return rows
