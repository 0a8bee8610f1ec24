import io
from datetime import datetime

import openpyxl

from eightcount.spreadsheet import xlsx_bytes


def test_text_that_looks_like_a_formula_a_link_or_a_number_stays_text():
    texts = ["=1+1", "{=1+1}", "+44 20", "@SUM(A1)", "https://example.org", "007", "<b>Zoë</b>"]
    when = datetime(2026, 3, 4, 17, 30)
    book = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"Scores": [texts, [7.5, None, when]]})))
    header, values = book["Scores"].iter_rows()
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in header] == [(text, "s", None) for text in texts]
    assert [cell.value for cell in values[:3]] == [7.5, None, when]
