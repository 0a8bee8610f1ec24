import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.errors import BadInputError
from eightcount.spreadsheet import xlsx_bytes
from eightcount_api.errors import InvalidError
from eightcount_api.v1.ratings_pb2 import RatingScheme
from eightcount_progress.ratings.reading import read_file
from eightcount_progress.ratings.scheme import settled
from tests.services.ratings.school import School

CONFIG = {
    "chapter": {"1": [9.9, 12.7], "2": [12.7, 15.8]},
    "labels": ["Timing", "Présence"],
    "options": {"1": "\N{FULLWIDTH DIGIT ONE}\N{IDEOGRAPHIC SPACE}Lost", "2": "2", "10": "10 out of this world"},
    "id": ["A", "É"],
    "urls": {"A": "https://example.org/a"},
}
OUTPUT = {"1": {"1": {"Timing": "", "Présence": ""}}, "2": {"2": {"Timing": "7.5", "Présence": "2"}}}
TABLE = "Video,From,To,Timing,Présence\nA,9.9,12.7,-1,\nÉ,12.7,15.8,7.5,2\n"
MARKS = {"é": {("timing", 12.7, 15.8): (7.5, 1, 10), ("présence", 12.7, 15.8): (2, 1, 10)}}


def as_json(value, encoding="utf-8"):
    return json.dumps(value, ensure_ascii=False).encode(encoding)


def read(content, name="file"):
    scheme = settled(read_file("", as_json(CONFIG), RatingScheme(), ""))
    return read_file(name, content, scheme, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_the_annotation_tools_files_are_read_in_any_unicode(encoding):
    scheme = settled(read(as_json({f" {key.upper()}": value for key, value in CONFIG.items()}, encoding)))
    assert [(each.key, each.counts_as) for each in scheme.criteria] == [("timing", "timing"), ("présence", "")]
    assert [(each.value, each.caption) for each in scheme.options] == [(1, "Lost"), (2, ""), (10, "out of this world")]
    assert (scheme.videos, scheme.chapters[1].end_s) == (["A", "É"], 15.8)
    assert read(as_json(OUTPUT, encoding)).marks == MARKS


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;;\r\n").encode("utf-8-sig"),
        ("[Spring] ratings\n\n" + TABLE.replace(",", "\t").replace("É\t", "C:\\clips\\E\u0301.MOV\t")).encode(),
        xlsx_bytes(
            {"": [["Ratings"], [], ["file", "from", "to", "timing", "PRÉSENCE"], ["É.mp4", 12.7, 15.8, 7.5, 2]]}
        ),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content, "labels.csv").marks == MARKS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_json(CONFIG, "utf-8").replace("é".encode(), b"\xe9"), "not UTF-8"),
        (TABLE.encode("utf-16"), "not UTF-8"),
        (b'{"labels": ["a",]}', "line 1, column"),
        (b'{"labels": ' + b"[" * 100_000, "nested too deeply"),
        (b'{"labels": ["a"], "labels": ["b"]}', "stands twice"),
        (as_json(CONFIG | {"options": {"good": ""}}), "'good', not a number"),
        (as_json(CONFIG | {"chapter": {"1": [1]}}), "not a start and an end"),
        (as_json({"people": []}), "no `labels`"),
        (as_json({"3": {}}), "rates video 3"),
        (as_json({"1": {"9": {}}}), "rates chapter '9'"),
        (TABLE.replace("7.5", "11").encode(), "line 3: `Timing` is '11'"),
        (f"{TABLE}é,12.7,15.8,6,\n".encode(), "rated differently"),
        (TABLE.replace("15.8", "1").encode(), "must end after it starts"),
        (TABLE.replace("12.7,15", ",15").encode(), "only one of `From` and `To`"),
        (b"Name,Timing\nA,1\n", "no column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)


KEYS = st.sampled_from([*CONFIG, "1", "2", "Timing", "\ud800", "²"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)


@given(st.sampled_from([CONFIG, OUTPUT]), st.dictionaries(KEYS, VALUES, max_size=2))
def test_no_json_gets_anything_but_a_result_or_a_refusal(base, changes):
    try:
        assert read(json.dumps(base | changes).encode())
    except BadInputError as error:
        assert error.remedy  # noqa: PT017


async def test_labels_follow_their_config_and_a_bad_file_changes_nothing(stack):
    school = await School.open(stack)

    async def imported(content):
        return await school.ask("ImportRatingFile", file_name="a file", content=content)

    with pytest.raises(InvalidError, match=r"Import the config\.json"):
        await imported(as_json(OUTPUT))
    scheme = (await imported(as_json(CONFIG))).scheme
    for bad, cause in (
        (as_json(CONFIG | {"labels": ["Flow", "FLOW"]}), "Two criteria are called"),
        (as_json(CONFIG | {"labels": ["Dancer"]}), "cannot name a criterion"),
        (as_json(CONFIG | {"labels": [str(number) for number in range(31)]}), "more than 30"),
        (f"{TABLE}B,,,eleven,\n".encode(), "line 4"),
        (f"Take,Timing\n{'0' * 32},5\n".encode(), "does not have them: 1"),
    ):
        with pytest.raises(InvalidError, match=f"a file.*{cause}"):
            await imported(bad)
    assert (await school.ask("GetRatingScheme"), await school.marks("É")) == (scheme, {})
    result = await imported(as_json(OUTPUT | {"1": {"1": {"Flow": "3"}}}))
    assert (result.marks, await school.marks("É")) == (2, MARKS["é"])
    assert "“Flow”" in result.notes[0]
