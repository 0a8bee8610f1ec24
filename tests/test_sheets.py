import io
import zipfile
from datetime import date

import pytest
import xlsxwriter

from eightcount.errors import BadInputError
from eightcount.sheets.rows import read_rows
from eightcount.spreadsheet import xlsx_bytes


def workbook(*cells):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for cell in cells:
            sheet.write(*cell)
    return file.getvalue()


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_workbook_reads_like_the_same_table_as_text():
    table = [["Spring"], [], ["Name", "Born", "Score"], ["Zoë", date(2015, 3, 4), 7.0], [], ["=1+1", None, 7.25]]
    book = read_rows("a.xlsx", xlsx_bytes({"Notes": [["Fees"]], "Dancers": table}), ["name"])
    text = read_rows("a.csv", "Name;Born;Score\nZoë;2015-03-04;7\n=1+1;;7.25".encode(), ["name"])
    assert [[cell.text for cell in row.values()] for row in book] == [[c.text for c in row.values()] for row in text]
    assert book[1]["name"].place == "a.xlsx, sheet Dancers, line 6"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook((0, 0, "name"), (1_000_000, 16_000, "stray")), "1,000,000 cells"),
        (lambda: workbook(*[(row, 0, "x" * 30_000) for row in range(1000)]), "20 MB"),
        (lambda: zipped({"xl/workbook.xml": bytes(21 * 10**6)}), "20 MB"),
        (lambda: zipped({"xl/workbook.xml": "<"}), "damaged"),
        (lambda: zipped({"content.xml": ""}), "not an Excel workbook"),
        (lambda: workbook((0, 0, "name"))[:900], "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "old Excel file"),
        (lambda: b"name\n" * 20_001, "20,000 rows"),
        (lambda: b"name" + b"," * 100_000 + b"\nx" * 19_000, "1,000,000 cells"),
        (lambda: zipped({"xl/workbook.xml": '<?xml version="1.0" encoding="x"?><sheetData/>'}), "damaged"),
        (lambda: "name\nZoë".encode("cp1252"), "not UTF-8 text. Save it as an Excel workbook .* or as CSV UTF-8"),
    ],
)
def test_a_file_that_is_too_large_or_no_workbook_is_refused_with_its_cause(make, message):
    with pytest.raises(BadInputError, match=message):
        read_rows("roster", make(), ["name"])
