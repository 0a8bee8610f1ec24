"""Reads the config.json and output.json of Esaki and Nagao's annotation tool, and tables of labels."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

from eightcount.errors import BadInputError
from eightcount.sheets.rows import Cell, key_of, read_rows
from eightcount_api.ids import is_id
from eightcount_api.v1 import ratings_pb2 as pb
from eightcount_progress.ratings.marks import Mark, Marks, Place, check_part
from eightcount_progress.ratings.scheme import SHEET_COLUMNS, SUBJECT_COLUMNS, folded
from eightcount_progress.store import CRITERIA

MAX_RATED = 5000
_MAX_NAME = 200
_MAX_SECONDS = 86_400
_CONFIG_KEYS = {"labels", "options", "chapter", "id", "urls"}
_VIDEO_ENDING = re.compile(r"\.(mp4|mov|m4v|webm|mkv|avi|npz)$")
_CONTROL = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_AS_SAVED = "Give the file as the annotation tool saves it"


@dataclass(slots=True)
class Labels:
    """By a take's id, or by a video's folded name."""

    marks: dict[str, Marks] = field(default_factory=dict)
    unknown_criteria: dict[str, None] = field(default_factory=dict)
    other_teachers_rows: int = 0

    def add(self, subject: str, part: tuple[float, float], cell: Cell, key: str | None, scale: Mark) -> None:
        if key is None:
            if cell.column not in self.unknown_criteria and cell.is_number and _is_rated(cell):
                self.unknown_criteria[cell.column] = None
            return
        if not _is_rated(cell):
            return
        value = cell.number(scale.low, scale.high, "Correct it, or set the studio's scale to the file's first")
        assert value is not None
        mark = scale._replace(value=value)
        if self.marks.setdefault(subject, {}).setdefault(Place(key, *part), mark) != mark:
            raise cell.refusal("but was rated differently further up", "Keep one of the two")
        if len(self.marks) > MAX_RATED:
            raise BadInputError(cell.place, f"it is past the limit of {MAX_RATED:,} takes and videos", "Split the file")


def read_file(source: str, content: bytes, scheme: pb.RatingScheme, teacher_id: str) -> pb.RatingScheme | Labels:
    """A config gives a scheme that is yet to be checked. Labels are read by the studio's present `scheme`."""
    # Past a byte order mark, and the zeros of UTF-16.
    if not re.match(rb"[\s\0\xef\xbb\xbf\xff\xfe]*{", content) and not source.lower().endswith(".json"):
        return _table_labels(source, content, scheme, teacher_id)
    document = _object(source, "it", _parsed(source, content))
    if _CONFIG_KEYS & set(map(key_of, document)) or not all(key.strip().isdecimal() for key in document):
        return _config(source, {key_of(key): value for key, value in document.items()}, scheme)
    return _tool_labels(source, document, scheme)


def _is_rated(cell: Cell) -> bool:
    """The paper's data set writes -1 for what was not rated."""
    return not cell.is_blank and not re.fullmatch(r"-1([.,]0*)?", cell.word)


def _parsed(source: str, content: bytes) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if seen.setdefault(key, value) != value:
                raise BadInputError(source, f"{key[:60]!r} stands twice in one object", "Keep one of the two")
        return seen

    try:
        return json.loads(content, object_pairs_hook=unique, parse_int=str, parse_float=str)
    except UnicodeDecodeError:
        raise BadInputError(source, "it is not UTF-8 text", "Save it as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno} is not JSON ({error.msg})"
        raise BadInputError(source, cause, "Look there for a stray comma, a comment or curly quotes") from None
    except RecursionError:
        raise BadInputError(source, "it is nested too deeply", _AS_SAVED) from None


def _object(source: str, what: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInputError(source, f"{what} is not an object in braces", _AS_SAVED)
    return value


def _cell(source: str, what: str, value: Any) -> Cell:
    """Numbers were parsed as text, so that they are read like those that the tool writes in quotes."""
    if not isinstance(value, str | None):
        raise BadInputError(source, f"{what[:60]!r} is neither text nor a number", _AS_SAVED)
    if _CONTROL.search(what + (text := " ".join((value or "").split()))):
        raise BadInputError(source, f"{what[:60]!r} holds a control character", "Type it again")
    return Cell(source, what, text)


def _cells(source: str, what: str, values: Any) -> list[Cell]:
    if not isinstance(values, list):
        raise BadInputError(source, f"`{what}` is not a list in square brackets", _AS_SAVED)
    return [_cell(source, what, value) for value in values]


def _number(cell: Cell, most: float) -> float:
    if (number := cell.number(0, most, "Correct it")) is None:
        raise cell.refusal("not a number", "Correct it")
    return number


def _config(source: str, config: dict[str, Any], present: pb.RatingScheme) -> pb.RatingScheme:
    for key in ("labels", "options"):
        if not config.get(key):
            raise BadInputError(source, f"it has no `{key}`", "Give a config.json with `labels` and `options`")
    scheme, counts_as = pb.RatingScheme(), {key_of(each.name): each.counts_as for each in present.criteria}
    for label in _cells(source, "labels", config["labels"]):
        scheme.criteria.add(name=label.text, counts_as=counts_as.get(key_of(label.text), ""))
    for key, caption in _object(source, "`options`", config["options"]).items():
        value = _number(_cell(source, "options", key), 100)
        words = _cell(source, f"options.{key}", caption).text.split()
        # The tool's captions begin with their own number, which is shown here anyway.
        is_numbered = words and folded(words[0]).rstrip(".:") == folded(key)
        scheme.options.add(value=value, caption=" ".join(words[1:] if is_numbered else words))
    for key, span in _object(source, "`chapter`", config.get("chapter") or {}).items():
        times_s = [_number(cell, _MAX_SECONDS) for cell in _cells(source, f"chapter.{key}", span)]
        if len(times_s) != 2:
            raise BadInputError(source, f"`chapter.{key}` is not a start and an end", "Write it as [9.9, 12.7]")
        scheme.chapters.add(name=_cell(source, "chapter", key).text, start_s=times_s[0], end_s=times_s[1])
    scheme.videos.extend(cell.text for cell in _cells(source, "id", config.get("id") or []))
    return scheme


def _tool_labels(source: str, document: dict[str, Any], scheme: pb.RatingScheme) -> Labels:
    """Nested by the video's place in the config's `id`, from 1, then by chapter, then by label."""
    labels, keys, scale = Labels(), _criterion_keys(scheme), _scale(scheme)
    videos = {str(number): folded(name) for number, name in enumerate(scheme.videos, 1)}
    chapters = {folded(each.name): (each.start_s, each.end_s) for each in scheme.chapters}
    remedy = "Import the config.json that it was rated with first"
    for number, by_chapter in document.items():
        if folded(number) not in videos:
            raise BadInputError(source, f"it rates video {number:.20}, and the studio's list has {len(videos)}", remedy)
        for chapter, given in _object(source, f"video {number}", by_chapter).items():
            if folded(chapter) not in chapters:
                raise BadInputError(source, f"it rates chapter {chapter[:60]!r}, which the studio has not", remedy)
            place = f"{source}, video {number}, chapter {chapter}"
            for label, value in _object(place, "it", given).items():
                cell = _cell(place, label, value)
                labels.add(videos[folded(number)], chapters[folded(chapter)], cell, keys.get(key_of(label)), scale)
    return labels


def _table_labels(source: str, content: bytes, scheme: pb.RatingScheme, teacher_id: str) -> Labels:
    labels, keys = Labels(), _criterion_keys(scheme)
    not_criteria = {*map(key_of, SHEET_COLUMNS + SUBJECT_COLUMNS)}
    for subject, cells in _rows(source, content):
        if "teacherid" in cells and cells["teacherid"].word != teacher_id:
            labels.other_teachers_rows += 1
            continue
        start, end, low, high = (
            cells[key].number(0, most) if key in cells else None
            for key, most in (("from", _MAX_SECONDS), ("to", _MAX_SECONDS), ("scalefrom", 100), ("scaleto", 100))
        )
        place, usual = next(iter(cells.values())).place, _scale(scheme)
        scale = Mark(0, usual.low if low is None else low, usual.high if high is None else high)
        if scale.low >= scale.high:
            raise BadInputError(place, "its scale does not go from low to high", "Correct `Scale from` or `Scale to`")
        if (start is None) != (end is None):
            raise BadInputError(place, "it has only one of `From` and `To`", "Fill in both, or neither")
        if fault := check_part(start or 0, end or 0, in_counts=is_id(subject)):
            raise BadInputError(place, fault, "Correct `From` and `To`, or leave both empty")
        for key, cell in cells.items():
            if key not in not_criteria:
                labels.add(subject, (start or 0, end or 0), cell, keys.get(key), scale)
    return labels


def _rows(source: str, content: bytes) -> Iterator[tuple[str, dict[str, Cell]]]:
    """Each with the take or video that it rates."""
    for column in SUBJECT_COLUMNS:
        try:
            rows = read_rows(source, content, [column])
        except BadInputError as error:
            if f"no column `{column}`" in error.cause:
                continue
            raise
        for cells in rows:
            cell = cells[key_of(column)].filled()
            name = cell.word if column == SUBJECT_COLUMNS[0] else _stem(cell.word)
            if not 0 < len(name) <= _MAX_NAME or _CONTROL.search(name):
                raise cell.refusal(f"not a plain name of up to {_MAX_NAME} characters", "Correct it")
            yield name, cells
        return
    remedy = "Add a header row with `Video` and the names of your criteria"
    raise BadInputError(source, f"it has no column `{SUBJECT_COLUMNS[0]}`, `Video`, `Take` or `File`", remedy)


def _stem(name: str) -> str:
    return PureWindowsPath(name).stem if _VIDEO_ENDING.search(name) else name


def _criterion_keys(scheme: pb.RatingScheme) -> dict[str, str]:
    return {name: name for name in CRITERIA} | {key_of(each.name): each.key for each in scheme.criteria}


def _scale(scheme: pb.RatingScheme) -> Mark:
    return Mark(0, scheme.options[0].value, scheme.options[-1].value)
