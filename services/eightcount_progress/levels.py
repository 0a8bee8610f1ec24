"""The level at which a take is judged."""

from sqlalchemy import exists, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_progress.tables.classes import AssignmentRow, ClassRow, DancerLevelRow, EnrolmentRow
from eightcount_progress.tables.takes import TakeRow


async def level_for(session: AsyncSession, take: TakeRow) -> int:
    """The dancer's own. Else the gentlest of their classes that were given this lesson, or of all their classes."""
    if own := await session.get(DancerLevelRow, take.dancer_id):
        return own.level
    was_given = exists().where(AssignmentRow.class_id == ClassRow.class_id, AssignmentRow.lesson_id == take.lesson_id)
    levels = select(ClassRow.level).join(EnrolmentRow, EnrolmentRow.class_id == ClassRow.class_id)
    levels = levels.where(EnrolmentRow.dancer_id == take.dancer_id, ClassRow.level > 0)
    return await session.scalar(levels.order_by(was_given.desc(), ClassRow.level).limit(1)) or 0
