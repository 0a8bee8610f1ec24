"""Lists by keyset: a page's token is the time and the id of its last row."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Protocol, TypeVar

from sqlalchemy import Select, literal, tuple_
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import InstrumentedAttribute

from eightcount_api.errors import InvalidError
from eightcount_api.ids import ID_PATTERN

_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(microseconds=1)

R = TypeVar("R")


class PageRequest(Protocol):
    page_size: int
    page_token: str


async def page(
    session: AsyncSession,
    query: Select[R],
    request: PageRequest,
    time: InstrumentedAttribute[datetime],
    key: InstrumentedAttribute[str],
    *,
    newest_first: bool = False,
    usual_size: int = 50,
) -> tuple[Sequence[R], str]:
    """The rows, and the next page's token if there are more."""
    if request.page_token:
        if not (token := re.fullmatch(f"([0-9]{{1,17}})-({ID_PATTERN})", request.page_token)):
            raise InvalidError("`page_token` is not one that this list gave. Start again without it.")
        place, last = tuple_(time, key), tuple_(literal(_EPOCH + int(token[1]) * _TICK, time.type), literal(token[2]))
        query = query.where(place < last if newest_first else place > last)
    size = request.page_size or usual_size
    query = query.order_by(time.desc(), key.desc()) if newest_first else query.order_by(time, key)
    rows = (await session.scalars(query.limit(size + 1))).all()
    if len(rows) <= size:
        return rows, ""
    final = rows[size - 1]
    return rows[:size], f"{(getattr(final, time.key) - _EPOCH) // _TICK}-{getattr(final, key.key)}"
