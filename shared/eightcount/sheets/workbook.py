"""The sheets of an xlsx file, read only once it is known to fit in memory."""

import io
import re
import zipfile
import zlib
from collections import Counter
from datetime import datetime, time
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eightcount.errors import BadInputError

MAX_UNPACKED_BYTES = 20 * 10**6
MAX_CELLS = 10**6  # from A1 to the last filled row and column, over all sheets
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    expat.ExpatError,
    EOFError,
    RuntimeError,
    ValueError,
    LookupError,
)


def read_workbook(source: str, content: bytes) -> list[tuple[str, list[list[str]]]]:
    """Each visible sheet's name and rows, from row 1. A date is written as 2015-03-04, and a formula as its result."""
    try:
        _check_size(source, content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = dict.fromkeys(sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown)
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except _DAMAGE as error:
        raise BadInputError(source, "the workbook is damaged", "Open it, and save it again as .xlsx") from error
    return [(sheet.name, [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]) for sheet in sheets]


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _check_size(source: str, content: bytes) -> None:
    """Calamine fills in the whole rectangle of a sheet, copies shared text into every cell, and aborts the process
    when memory runs out. A file of 2 kB can ask for gigabytes."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise BadInputError(source, "it is not an Excel workbook", "Save it as .xlsx, or as CSV UTF-8")
        too_large = BadInputError(
            source,
            f"it unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB or {MAX_CELLS:,} cells",
            "Copy the table alone into a new workbook",
        )
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large
        size = _Size()
        for part in archive.infolist():
            with archive.open(part) as file:
                if b"sheetData" in (xml := file.read(part.file_size)) or "sharedstrings" in part.filename.lower():
                    size.add(xml)
    if max(size.cells, size.shared_texts) > MAX_CELLS or size.shared_letters > MAX_UNPACKED_BYTES:
        raise too_large


class _Size:
    def __init__(self) -> None:
        self.cells = self.shared_texts = 0
        self._lengths: list[int] = []  # of each shared text
        self._uses: Counter[int] = Counter()
        self._row = self._column = self._height = self._width = 0
        self._is_shared = False
        self._text: list[str] = []

    @property
    def shared_letters(self) -> int:
        return sum(length * self._uses[index] for index, length in enumerate(self._lengths))

    def add(self, xml: bytes) -> None:
        self._row = self._column = self._height = self._width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler = self._text.append
        parser.Parse(xml, True)
        self.cells += self._height * self._width

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "sst":
                self.shared_texts += max(0, int(attributes.get("uniqueCount", 0)))
            case "si":
                self._text.clear()
            case "row":
                self._row, self._column = abs(int(attributes.get("r", self._row + 1))), 0
            case "c":
                self._column += 1
                self._is_shared = attributes.get("t") == "s"
                if "r" in attributes:
                    self._move_to(attributes["r"])
            case "v" | "is":
                self._text.clear()
                self._height, self._width = max(self._height, self._row), max(self._width, self._column)

    def _move_to(self, address: str) -> None:
        if not (found := _ADDRESS.fullmatch(address.upper())):
            raise ValueError("not a cell's address")
        self._row = int(found[2])
        self._column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(found[1])))

    def _close(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name == "si":
            self._lengths.append(sum(map(len, self._text)))
        elif name == "v" and self._is_shared:
            self._uses[int("".join(self._text) or 0)] += 1
