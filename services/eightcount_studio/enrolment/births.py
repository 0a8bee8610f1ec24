"""Reads birth dates as people write them. All that is kept of one is whether the member is a minor."""

import re
from contextlib import suppress
from datetime import date
from typing import TypeAlias

from eightcount_api.v1 import roster_pb2 as pb
from eightcount_studio.enrolment.spelling import words_in

ADULT_YEARS = 18
_OLDEST_YEARS = 95
_MONTHS = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FILLERS = {
    "st",
    "nd",
    "rd",
    "th",
    "er",
    "of",
    "de",
    "年",
    "月",
    "日",
    *_WEEKDAYS.split(),
    *(day[:3] for day in _WEEKDAYS.split()),
}
_TIME = re.compile(r"[T\s,]+\d{1,2}:\d\d.*")
# Where the year, the month and the day stand.
_PLACES = {
    pb.DATE_ORDER_DAY_FIRST: (2, 1, 0),
    pb.DATE_ORDER_MONTH_FIRST: (2, 0, 1),
    pb.DATE_ORDER_YEAR_FIRST: (0, 1, 2),
}

Order: TypeAlias = pb.DateOrder.ValueType


def readings(text: str, today: date) -> dict[Order, date]:
    """Each way in which it is the birth date of someone alive. A month's name or a leading year leaves only one."""
    parts = [word for word in words_in(_TIME.sub("", text[:60])) if word not in _FILLERS]
    if len(parts) == 1 and re.fullmatch(r"(19|20)\d{6}", parts[0]):
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return {}
    found = {}
    for order, places in _PLACES.items():
        year, month, day = (parts[place] for place in places)
        # 14-Mar-15 is how Excel writes the 14th.
        if order == pb.DATE_ORDER_YEAR_FIRST and len(year) == 2 and not month.isdecimal():
            continue
        if born := _birth(year, month, day, today):
            found[order] = born
    return found


def years_old(born: date, today: date) -> int:
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))


class DateColumn:
    """The dates of one column, which settle each other's order where they all allow only one."""

    def __init__(self, texts: dict[int, str], answer: Order, today: date) -> None:
        self._readings = {line: readings(text, today) for line, text in texts.items()}
        self._answer, self._today = answer, today
        # Those that spell out their order say nothing of how the others were typed.
        typed = [line for line, text in texts.items() if re.match(r"\d\d?\W+\d", text) and self._readings[line]]
        self._orders = set(_PLACES).intersection(*(self._readings[line] for line in typed))
        self.question = None
        if unclear := [line for line in typed if self._settled(line) is None]:
            line = max(unclear, key=lambda line: len(set(self._readings[line].values())))
            options = [pb.DateReading(order=order, date=str(day)) for order, day in self._readings[line].items()]
            self.question = pb.DateQuestion(line=line, text=texts[line], readings=options)

    def is_date(self, line: int) -> bool:
        return bool(self._readings[line])

    def birth(self, line: int) -> date | None:
        """None until the question is answered."""
        return self._readings[line].get(self._answer) or self._settled(line)

    def _settled(self, line: int) -> date | None:
        every = self._readings[line]
        if len(set(every.values())) == 1:
            return next(iter(every.values()))
        likely = {day for order, day in every.items() if order in self._orders}
        # Other rows are not evidence enough to make a child an adult.
        is_decisive = len({years_old(day, self._today) < ADULT_YEARS for day in every.values()}) > 1
        return likely.pop() if len(likely) == 1 and not is_decisive else None


def _birth(year: str, month: str, day: str, today: date) -> date | None:
    if not (year.isdecimal() and len(year) in (2, 4) and day.isdecimal() and len(day) <= 2):
        return None
    for century in (2000, 1900) if len(year) == 2 else (0,):
        with suppress(ValueError, OverflowError):
            born = date(century + int(year), _month(month), int(day))
            if 1 <= years_old(born, today) <= _OLDEST_YEARS:
                return born
    return None


def _month(word: str) -> int:
    """ValueError unless it is a number, or begins the name of just one month."""
    if word.isdecimal():
        return int(word)
    (number,) = (at for at, names in enumerate(_MONTHS, 1) if len(word) >= 3 and f" {word}" in f" {names}")
    return number
