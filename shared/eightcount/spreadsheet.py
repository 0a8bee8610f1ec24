"""Writes spreadsheets in which people's text stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

import xlsxwriter

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Value = str | float | date | None


def xlsx_bytes(sheets: Mapping[str, Iterable[Sequence[Value]]]) -> bytes:
    """Each sheet's first row is its header. A time must have no zone, since a spreadsheet has none."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            # Left to itself, it makes formulas and links of some text.
            sheet.add_write_handler(str, type(sheet).write_string)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row, None if number else bold)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
    return file.getvalue()
