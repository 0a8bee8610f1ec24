"""Finds a roster's header among a file's sheets and titles, and what each column holds."""

from dataclasses import dataclass

from eightcount.errors import BadInputError
from eightcount.sheets.grids import Grid, Line, read_grids
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_studio.enrolment.spelling import words_in

SOURCE = "The roster"
MAX_ROWS, MAX_COLUMNS = 3000, 100
_TITLE_LINES = 30

# A heading is known only if every word of it is, so that "Emergency contact's email" makes nobody a guardian.
_WORDS = {
    "name": "name names naam nombre nom nome namn",
    "first": "first given forename firstname fname christian vorname prenom voornaam fornamn",
    "last": "last family surname lastname lname nachname familienname apellido apellidos cognome achternaam famille",
    "birth_date": "dob birth born birthday birthdate dateofbirth bday geburtsdatum geburtstag geboren naissance "
    "nacimiento nascita nascimento geboortedatum",
    "age": "age alter edad eta idade leeftijd",
    "email": "email emails mail emailaddress courriel correo",
    "role": "role type rolle rol ruolo",
    "class": "class classes group groups course courses team klasse kurs gruppe classe cours groupe clase grupo corso",
    "dancer": "student students dancer dancers pupil child childs member participant schuler schulerin kind eleve "
    "enfant alumno alumna",
    "guardian": "parent parents guardian guardians carer caregiver eltern elternteil erziehungsberechtigte "
    "erziehungsberechtigter responsable genitore ouder",
    "mother": "mother mothers mum mom mutter mere madre moeder",
    "father": "father fathers dad vater pere padre vader",
    "2": "2 second secondary other nd",
    "with an email": "address contact adresse electronico",
    "with an age": "date year years dd mm yy yyyy fecha data",
    "": "s e of or and the full legal primary main 1 st 3 4 5 dance enrolled current de du des der di l d completo",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_COLUMNS = {number: name.removeprefix("ROSTER_COLUMN_").lower() for name, number in pb.RosterColumn.items() if number}
_ADULTS = ("guardian", "mother", "father")


@dataclass(frozen=True, slots=True)
class Table:
    sheets: list[str]
    sheet: str
    header: Line
    lines: list[Line]
    columns: list[str]  # RosterColumn's words, such as "first_name"


def read_table(request: pb.RosterFile) -> Table:
    grids = [grid for grid in read_grids(SOURCE, request.content) if grid.lines]
    if not (chosen := [grid for grid in grids if request.sheet in ("", grid.sheet)]):
        cause = f"it has no sheet `{request.sheet}`" if grids else "it is empty"
        raise BadInputError(SOURCE, cause, "Choose a file with one row for each person")
    starts = [(grid, at) for grid in chosen for at in range(min(len(grid.lines), _TITLE_LINES))]
    grid, at = max(starts, key=_likeness_to_a_header)
    header, lines = grid.lines[at], grid.lines[at + 1 :]
    if request.no_header:
        header, lines = (0, [""] * max(len(cells) for _, cells in grid.lines)), grid.lines
    width = max(max((at + 1 for at, cell in enumerate(cells) if cell), default=0) for _, cells in [header, *lines])
    if len(lines) > MAX_ROWS or width > MAX_COLUMNS:
        raise BadInputError(SOURCE, f"it is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS} columns", "Split it")
    header = header[0], header[1][:width]
    given = [_COLUMNS.get(each, "ignored") for each in request.columns]
    columns = (given + ["ignored"] * width)[: len(header[1])] if given else recognise(header[1])
    return Table([each.sheet for each in grids if each.sheet], grid.sheet, header, lines, columns)


def recognise(headings: list[str]) -> list[str]:
    meant = [{_MEANINGS.get(word, "unknown") for word in words_in(each.replace(".", ""))} - {""} for each in headings]
    columns: list[str] = []
    adults: list[tuple[str, bool]] = []
    for meanings in meant:
        column = _holding(meanings)
        if adult := next((each for each in reversed(_ADULTS) if each in meanings), ""):
            column = _guardians(column, (adult, "2" in meanings), adults, columns)
        elif meanings == {"dancer", "name"} and "name" in columns:
            columns[columns.index("name")] = "ignored"
        columns.append(column)
    # A plain "Email" after a guardian's name is theirs, unless they have another.
    for at, meanings in enumerate(meant[1:], 1):
        whose, is_guardians, held = columns[at - 1].partition("guardian_")
        if meanings == {"email"} and held.endswith("name") and f"{whose}{is_guardians}email" not in columns:
            columns[at] = f"{whose}guardian_email"
    columns = [each if each == "class" or each not in columns[:at] else "ignored" for at, each in enumerate(columns)]
    # Beside a first name, "Name" and "Nom" are the last, and beside a last name, "Nombre" is the first.
    for whose in ("", "guardian_", "second_guardian_"):
        lacking = [part for part in (f"{whose}first_name", f"{whose}last_name") if part not in columns]
        if len(lacking) < 2 and f"{whose}name" in columns:
            columns[columns.index(f"{whose}name")] = lacking[0] if lacking else "ignored"
    return columns


def _guardians(held: str, who: tuple[str, bool], adults: list[tuple[str, bool]], earlier: list[str]) -> str:
    """The column of a heading that speaks of an adult. `adults` gathers them, in the order in which they appear."""
    if not held.endswith(("name", "email")):
        return "ignored"
    if who not in adults:
        adults.append(who)
    if adults.index(who) == 0 and f"guardian_{held}" not in earlier:
        return f"guardian_{held}"
    return f"second_guardian_{held}" if adults.index(who) < 2 else "ignored"


def _holding(meanings: set[str]) -> str:
    if not meanings - {"2"} or "unknown" in meanings:
        return "ignored"
    if held := meanings & {"email", "birth_date", "age", "role", "class"}:
        return held.pop() if len(held) == 1 else "ignored"
    if meanings & {"with an email", "with an age"}:
        return "ignored"
    parts = meanings & {"first", "last"}
    return f"{parts.pop()}_name" if len(parts) == 1 else "name"


def _likeness_to_a_header(start: tuple[Grid, int]) -> tuple[int, int]:
    """With no known heading anywhere, the first of the widest lines wins."""
    cells = start[0].lines[start[1]][1][:MAX_COLUMNS]
    # Split at the wrong separator, a whole header is one cell.
    known = set(recognise([cell for cell in cells if len(cell) < 60 and not set(cell) & set(";\t|")])) - {"ignored"}
    return len(known), sum(map(bool, cells))
