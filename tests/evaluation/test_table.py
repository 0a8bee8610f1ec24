import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.evaluation.table import read_table

CLEAN = """file,dancer,lesson,is_reference,timing,Stage presence
takes/t.npz,teacher,waltz,1,,
takes/a.npz,ann,waltz,0,7.5,4
takes/b.npz,bo,waltz,0,,9.25
"""
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    (tmp_path / "takes").mkdir()
    for name in "tab":
        (tmp_path / "takes" / f"{name}.npz").touch()

    def run(content):
        (tmp_path / "ratings.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "ratings.csv")

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS.replace("7.5", "7,5").replace("9.25", "9,25"),
        CLEAN.replace("7.5", '"7,5"'),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Spring term, class 2;;;\n\n" + SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("file,dancer,lesson,is_reference,timing", "FILE,Dancer,Lesson,Is Reference,TIMING"),
        CLEAN.replace("ann,waltz", "ANN,Waltz ").replace(",1,", ",TRUE,").replace(",0,", ",no,"),
        CLEAN.replace(",1,,", ",1.0").replace(",0,,", ",,N/A,"),
        CLEAN.replace("takes/", "takes\\"),
        CLEAN + "takes/not-yet.npz,cy,waltz,0,,\n",
        "".join(f"{at or ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
        CLEAN.replace("presence", "presence,notes").replace("9.25", '9.25,"good; but late, twice"'),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, tmp_path, text):
    table = read(text)
    assert [(row.path, row.dancer, row.lesson, row.is_reference) for row in table.rows] == [
        (tmp_path / "takes/t.npz", "teacher", "waltz", True),
        (tmp_path / "takes/a.npz", "ann", "waltz", False),
        (tmp_path / "takes/b.npz", "bo", "waltz", False),
    ]
    assert [name.lower() for name in table.criteria] == ["timing", "stage presence"]
    np.testing.assert_equal(table.ratings, [[np.nan, np.nan], [7.5, 4], [np.nan, 9.25]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column `file`"),
        (CLEAN.replace("dancer", "pupil"), "no column `dancer`"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.replace("7.5", "7,5"), "line 3: it has more cells.*decimal comma"),
        (CLEAN.replace("7.5", "75"), "line 3: `timing` is '75', not a number from 1 to 10"),
        (CLEAN.replace("9.25", "good"), "line 4: `Stage presence` is 'good'"),
        (CLEAN.replace(",1,", ",maybe,"), "neither yes nor no"),
        (CLEAN.replace("ann", ""), "line 3: `dancer` is empty"),
        (CLEAN.replace("a.npz", "c.npz"), "line 3: .*does not exist"),
        (CLEAN.replace("b.npz", "a.npz"), "line 4: .*another dancer"),
        (CLEAN.replace("bo", "Ann"), "fewer than two dancers"),
        (CLEAN.replace("Stage presence", "Timing"), "two columns are called `Timing`"),
        (CLEAN.replace("7.5,4", ",").replace("9.25", ""), "no ratings"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("ann", "zoë").encode("cp1252"), "not UTF-8"),
        pytest.param(CLEAN + '"' + "x" * 200_000, "not CSV", id="open quote"),
        pytest.param(CLEAN + "\n" * 5_000_000, "limit of 5 MB", id="large"),
        pytest.param(CLEAN + "takes/a.npz,ann,waltz,0,7,4\n" * 3000, "limit of 3000 rows", id="long"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_its_cause(read, content, message):
    with pytest.raises(BadInputError, match=message):
        read(content)
