"""Which versions of a lesson are the same dance, so that a new cue or section restarts nobody's trend."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_studio.tables.lessons import LessonVersionRow


async def steps_versions(session: AsyncSession, lesson_ids: Iterable[str]) -> dict[tuple[str, int], int]:
    """By lesson and version: the first version with the same recording, span, counts and freestyle."""
    query = select(LessonVersionRow).where(LessonVersionRow.lesson_id.in_(lesson_ids))
    firsts: dict[str, int] = {}
    return {
        (row.lesson_id, row.version): firsts.setdefault(_steps(row), row.version)
        for row in await session.scalars(query.order_by(LessonVersionRow.version))
    }


def _steps(row: LessonVersionRow) -> str:
    freestyle = (row.markings or {}).get("freestyle", [])
    return repr((row.lesson_id, row.submission, row.start_s, row.end_s, row.first_count, row.beats_s, freestyle))
