"""A spreadsheet's bytes as lines of text cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from eightcount.errors import BadInputError
from eightcount.sheets.workbook import read_workbook

MAX_BYTES = 5 * 10**6
MAX_ROWS = 20_000
_SEPARATORS = ",;\t|"
_SAVE_AS = "Save it as an Excel workbook (.xlsx), or as CSV UTF-8"

Line = tuple[int, list[str]]  # its number, from 1, and its cells without outer spaces


@dataclass(frozen=True, slots=True)
class Grid:
    sheet: str  # "" in a text file
    lines: list[Line]  # none of them empty


def read_grids(source: str, content: bytes) -> Iterator[Grid]:
    """A workbook's visible sheets, or a text file as split at each separator: the caller knows its own header."""
    if len(content) > MAX_BYTES:
        cause = f"it is larger than the limit of {MAX_BYTES // 10**6} MB"
        raise BadInputError(source, cause, "Save only the table, without pictures or other sheets")
    if content.startswith(b"PK\x03\x04"):
        for name, rows in read_workbook(source, content):
            yield Grid(name, _filled(source, enumerate(rows, 1)))
        return
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInputError(source, "it is an old Excel file (.xls), or has a password", _SAVE_AS)
    text = content.decode("utf-8-sig", errors="replace")
    if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
        raise BadInputError(source, "it is not UTF-8 text", _SAVE_AS)
    for separator in _SEPARATORS:
        yield Grid("", _filled(source, _split(source, text, separator)))


def _split(source: str, text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if cells)
    except csv.Error as error:
        raise BadInputError(source, f"line {reader.line_num} is not CSV ({error})", "Check its quotes") from error


def _filled(source: str, lines: Iterable[Line]) -> list[Line]:
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in lines)
    filled = list(islice((line for line in stripped if any(line[1])), MAX_ROWS + 1))
    if len(filled) > MAX_ROWS:
        raise BadInputError(source, f"it is over the limit of {MAX_ROWS:,} rows", "Split it")
    return filled
