"""Calendar days, which begin and end at other times in each place."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from eightcount_api.errors import InvalidError

_YEARS = range(2000, 2200)


def zone_of(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name or "UTC")
    except (KeyError, ValueError, OSError):
        raise InvalidError("That time zone is not known. Name one such as Europe/London.") from None


def day_of(text: str) -> date:
    try:
        if (day := date.fromisoformat(text)).year in _YEARS:
            return day
    except ValueError:
        pass
    raise InvalidError("That is not a day from the years 2000 to 2199. Write it as 2027-03-31.")


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)


def end_of(day: date, zone: ZoneInfo) -> datetime:
    return start_of(day + timedelta(days=1), zone)
