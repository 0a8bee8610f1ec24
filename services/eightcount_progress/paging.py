"""Pages of takes, newest first."""

import re
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, literal, select, tuple_
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError
from eightcount_api.ids import ID_PATTERN
from eightcount_progress.tables import TakeRow
from eightcount_service.tables import UtcTime

_TOKEN = re.compile(f"([0-9]{{1,17}})-({ID_PATTERN})")
_EPOCH, _TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


async def page_of_takes(
    session: AsyncSession, conditions: list[ColumnElement[bool]], size: int, token: str
) -> tuple[list[TakeRow], str]:
    """The takes, and the next page's token if there is one."""
    query = select(TakeRow).where(*conditions).order_by(TakeRow.started_at.desc(), TakeRow.take_id.desc())
    if token:
        if not (match := _TOKEN.fullmatch(token)):
            raise InvalidError("`page_token` is not from this list. Start again without it.")
        last = tuple_(literal(_EPOCH + int(match[1]) * _TICK, UtcTime), literal(match[2]))
        query = query.where(tuple_(TakeRow.started_at, TakeRow.take_id) < last)
    takes = list(await session.scalars(query.limit(size + 1)))
    if len(takes) <= size:
        return takes, ""
    return takes[:size], f"{(takes[size - 1].started_at - _EPOCH) // _TICK}-{takes[size - 1].take_id}"
