"""A studio's criteria and scale, and its list of videos."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from google.protobuf.json_format import MessageToDict, ParseDict
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError
from eightcount_api.v1 import ratings_pb2 as pb
from eightcount_progress.store import CRITERIA
from eightcount_progress.tables.ratings import SchemeRow

# The columns of the downloads, beside which each criterion gets its own.
SHEET_COLUMNS = (
    *("Take or video", "Dancer", "Lesson", "Teacher", "Teacher ID", "Rated (UTC)"),
    *("From", "To", "Scale from", "Scale to"),
)
EVALUATION_COLUMNS = ("file", "dancer", "lesson", "is_reference", "bpm", "offset_s")
SUBJECT_COLUMNS = (SHEET_COLUMNS[0], "video", "take", "file")


def folded(name: str) -> str:
    """The same for every way of typing it."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


async def scheme_of(session: AsyncSession, studio_id: str) -> pb.RatingScheme:
    if row := await session.get(SchemeRow, studio_id):
        return ParseDict(row.scheme, pb.RatingScheme())
    return pb.RatingScheme(
        criteria=[pb.RatingCriterion(name=name.capitalize(), counts_as=name, key=name) for name in CRITERIA],
        options=[pb.ScaleOption(value=value) for value in range(1, 11)],
    )


async def save_scheme(session: AsyncSession, studio_id: str, scheme: pb.RatingScheme) -> None:
    await session.merge(SchemeRow(studio_id=studio_id, scheme=MessageToDict(scheme, preserving_proto_field_name=True)))


def settled(scheme: pb.RatingScheme) -> pb.RatingScheme:
    """With its keys filled in, and in order. Refuses one whose marks could not be told apart."""
    from eightcount.sheets.rows import key_of

    taken = {"", *map(key_of, SHEET_COLUMNS + EVALUATION_COLUMNS + SUBJECT_COLUMNS)}
    for criterion in scheme.criteria:
        criterion.name, word = " ".join(criterion.name.split()), key_of(criterion.name)
        if word in taken:
            raise InvalidError(f"“{criterion.name}” cannot name a criterion in the spreadsheets. Choose another name.")
        if word in CRITERIA:
            if criterion.counts_as not in ("", word):
                raise InvalidError(f"“{criterion.name}” cannot count as {criterion.counts_as}. Choose another name.")
            criterion.counts_as = word
        criterion.key = criterion.counts_as or folded(criterion.name)
    _once("Two criteria are called", (key_of(each.name) for each in scheme.criteria))
    _once("Two criteria count as", (each.key for each in scheme.criteria))
    _once("Two options have the value", (f"{each.value:g}" for each in scheme.options))
    _once("Two segments are called", (folded(each.name) for each in scheme.chapters))
    _once("Two segments go from", (f"{each.start_s:g} s to {each.end_s:g} s" for each in scheme.chapters))
    _once("Two videos are called", map(folded, scheme.videos))
    if len(scheme.options) < 2:
        raise InvalidError("A scale needs at least two options. Add another.")
    if not all(map(folded, scheme.videos)):
        raise InvalidError("A video in the list has no name. Name it, or take it out.")
    for chapter in scheme.chapters:
        if chapter.end_s <= chapter.start_s:
            raise InvalidError(f"Segment “{chapter.name}” does not end after it starts. Correct its times.")
    scheme.options.sort(key=lambda option: option.value)
    scheme.chapters.sort(key=lambda chapter: chapter.start_s)
    return scheme


def names_for(scheme: pb.RatingScheme, keys: Iterable[str]) -> dict[str, str]:
    """The scheme's criteria by key, and then those of `keys` that it no longer has."""
    names = {criterion.key: criterion.name for criterion in scheme.criteria}
    return names | {key: key for key in sorted(set(keys) - set(names))}


def _once(what: str, words: Iterable[str]) -> None:
    for word, times in Counter(words).items():
        if times > 1:
            raise InvalidError(f"{what} “{word}”. Change or remove one.")
