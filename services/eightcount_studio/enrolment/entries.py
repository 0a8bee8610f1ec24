"""What each row of a roster says about one person."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date

from eightcount.sheets.rows import Cell
from eightcount_api.errors import InvalidError
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.validation import DEFAULT_MAX_LENGTH
from eightcount_studio.enrolment.births import ADULT_YEARS, DateColumn, years_old
from eightcount_studio.enrolment.columns import Table
from eightcount_studio.enrolment.spelling import folded, words_in
from eightcount_studio.people import roster

_ROLE_WORDS = {
    Role.ROLE_STUDENT: "student dancer pupil child minor adult member schuler schulerin eleve alumno alumna",
    Role.ROLE_TEACHER: "teacher instructor coach staff lehrer lehrerin professeur profesor profesora",
    Role.ROLE_GUARDIAN: "guardian parent carer mother father eltern",
    Role.ROLE_OWNER: "owner",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_MAX_CLASS_LENGTH = 80
_REMARK = re.compile(r"#.*|(sub|grand )?totals?\b[\W\d]*(students|dancers|members)?[\W\d]*", re.IGNORECASE)


class RowError(Exception):
    def __init__(self, text: str, *, confirmable: bool = False) -> None:
        super().__init__(text)
        self.confirmable = confirmable


@dataclass(slots=True)
class Entry:
    row: pb.RosterRow  # as the preview shows it
    confirmed: bool
    birth: date | None = None
    knows_age: bool = False
    is_lone: bool = False  # it has one cell where most rows have more, as a class's heading or a footnote would
    guardians: list[pb.Relative] = field(default_factory=list)

    def refuse(self, error: RowError) -> None:
        self.row.outcome, self.row.confirmable = pb.ROW_OUTCOME_PROBLEM, error.confirmable
        self.row.notes[:] = [str(error)]


def column_problem(columns: list[str]) -> str:
    if not {"name", "first_name"} & set(columns):
        return "No column of names was found. Say which column holds the name, or the first and last names."
    twice = [each for each in columns if each not in ("ignored", "class") and columns.count(each) > 1]
    return f"Two columns are both set to {twice[0].replace('_', ' ')}. Change one." if twice else ""


def read_entries(table: Table, request: pb.RosterFile, today: date) -> tuple[list[Entry], pb.DateQuestion | None]:
    lines = {number: cells for number, cells in table.lines if cells[: len(table.header[1])] != table.header[1]}
    values = {number: _values(table.columns, cells) for number, cells in lines.items()}
    skipped, confirmed = set(request.skipped_lines), set(request.confirmed_lines)
    births = {line: each["birth_date"] for line, each in values.items() if "birth_date" in each and line not in skipped}
    dates = DateColumn(births, request.date_order, today)
    lone = {line for line, cells in lines.items() if sum(map(bool, cells)) == 1}
    entries = []
    for line, cells in lines.items():
        entry = Entry(pb.RosterRow(line=line, name=_name(values[line], "")[:DEFAULT_MAX_LENGTH]), line in confirmed)
        entries.append(entry)
        if line in skipped or _REMARK.fullmatch(entry.row.name or next(filter(None, cells))):
            entry.row.outcome = pb.ROW_OUTCOME_SKIPPED
            continue
        try:
            if any(cells[len(table.columns) :]):
                raise RowError("It has more cells than the header. Put quotes round a cell that has a comma in it.")
            _read_person(entry, values[line])
            _read_age(entry, values[line], dates, today)
            _read_guardians(entry, values[line])
            entry.is_lone = line in lone and 2 * len(lone) < len(lines)
        except RowError as error:
            entry.refuse(error)
    return entries, dates.question


def _values(columns: list[str], cells: list[str]) -> dict[str, str]:
    """By column, without the blank ones."""
    values: dict[str, str] = {}
    for column, cell in zip(columns, cells, strict=False):
        text = unicodedata.normalize("NFC", re.sub("[\u200b\u200e\u200f\ufeff]", "", cell)).strip()
        # Na and Null are names.
        is_name = column == "name" or column.endswith(("first_name", "last_name"))
        if column != "ignored" and (not Cell("", column, text).is_blank or (is_name and text.isalpha())):
            values[column] = f"{values[column]};{text}" if column in values else text
    return values


def _name(values: dict[str, str], whose: str) -> str:
    parts = values.get(f"{whose}first_name", ""), values.get(f"{whose}last_name", "")
    return " ".join((values.get(f"{whose}name") or " ".join(parts)).split())


def _checked(text: str, max_length: int = DEFAULT_MAX_LENGTH) -> str:
    if len(text) > max_length:
        raise RowError(f"“{text[:30]}…” is over {max_length} characters. Shorten it, or check its quotes.")
    if any(unicodedata.category(letter) == "Cc" for letter in text):
        raise RowError("It has a character that cannot be shown. Type the row again.")
    return text


def _email(text: str) -> str:
    # As a mail program copies it.
    bare = re.sub(r"^mailto:|^[^<@]*<(?=[^<>]*>$)|>$", "", text)
    try:
        return _checked(roster.clean_email(bare))
    except InvalidError:
        raise RowError(f"“{text[:60]}” is not one email address. Correct it, or empty the cell.") from None


def _read_person(entry: Entry, values: dict[str, str]) -> None:
    row = entry.row
    if not _checked(_name(values, "")):
        raise RowError("It has no name. Fill one in, or leave the row out.")
    if any("\n" in text and "," in text for column, text in values.items() if column.endswith("name")):
        raise RowError("A name runs over several lines. Check that its quotes are closed.")
    row.email = _email(values.get("email", ""))
    roles = {_ROLES.get(word) or _ROLES.get(word.removesuffix("s")) for word in words_in(values.get("role", "student"))}
    if len(roles) != 1 or not (role := roles.pop()):
        raise RowError(
            f"“{values['role'][:60]}” is not a role. Write student, teacher or guardian, or ignore the column."
        )
    row.role = role
    names = (
        _checked(" ".join(name.split()), _MAX_CLASS_LENGTH) for name in re.split(r"[;,|\n]", values.get("class", ""))
    )
    row.classes.extend({folded(name): name for name in names if name}.values())


def _read_age(entry: Entry, values: dict[str, str], dates: DateColumn, today: date) -> None:
    if entry.row.role != Role.ROLE_STUDENT:
        return
    ages: list[int] = []
    if re.fullmatch(r"(19|20)\d\d", text := values.get("birth_date", "")) and int(text) < today.year:
        ages = [today.year - int(text) - 1, today.year - int(text)]
        if ages[1] == ADULT_YEARS:
            raise RowError(f"Someone born in {text} may be a minor or an adult. Give the whole date.")
    elif text:
        entry.birth = _birth(entry.row.line, text, dates)
        ages = [years_old(entry.birth, today)]
    elif text := values.get("age", ""):
        if not (age := re.fullmatch(r"(\d\d?)([.,]\d+)? ?(\+|[yja][a-z. ]*)?", folded(text))):
            raise RowError(f"“{text[:60]}” is not an age. Write it in years, such as 12.")
        ages = [int(age[1])]
    is_called_adult = "adult" in words_in(values.get("role", ""))
    entry.knows_age = bool(ages) or is_called_adult
    entry.row.minor = ages[0] < ADULT_YEARS if ages else not is_called_adult


def _birth(line: int, text: str, dates: DateColumn) -> date:
    if not dates.is_date(line):
        remedy = "Format the column as dates" if text.isdecimal() else "Write it like 2015-03-24"
        raise RowError(f"“{text[:60]}” is not a birth date from 1 to 95 years ago. {remedy}.")
    if not (born := dates.birth(line)):
        raise RowError(f"“{text}” can be read in more than one way. Say how the dates are written.")
    return born


def _read_guardians(entry: Entry, values: dict[str, str]) -> None:
    row = entry.row
    for whose in ("guardian_", "second_guardian_"):
        name, email = _checked(_name(values, whose)), _email(values.get(f"{whose}email", ""))
        if email and any(email == other.email for other in entry.guardians):
            email = ""
            row.notes.append("An address belongs to one member, so the second guardian gets none.")
        if name or email:
            entry.guardians.append(pb.Relative(name=name, email=email))
    if row.minor and row.email in [each.email for each in entry.guardians]:
        row.email = ""
    # Some rosters have one column for the address of whoever pays.
    if not row.minor and not row.email and entry.guardians and not entry.guardians[0].name:
        row.email = entry.guardians.pop(0).email
