"""A studio's tips: its own and the built-in ones, as it has edited them."""

from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.coaching.library import Tip, tip_library
from eightcount.scoring.review import Criterion
from eightcount_advice.tables import EditRow, TipRow
from eightcount_service.database import digest


@dataclass(frozen=True, slots=True)
class Shelved:
    tip: Tip  # in its present words
    first_text: str
    is_built_in: bool
    off: bool

    @property
    def wording(self) -> str:
        """What came of other words says nothing of these."""
        return "" if self.tip.text == self.first_text else digest(self.tip.text)[:16]


async def shelf_of(session: AsyncSession, studio_id: str) -> dict[str, Shelved]:
    """By id, the studio's own first."""
    rows = await session.scalars(select(TipRow).filter_by(studio_id=studio_id).order_by(TipRow.added_at))
    own = [Tip(row.tip_id, Criterion(row.criterion), row.text) for row in rows]
    edits = {row.tip: row for row in await session.scalars(select(EditRow).filter_by(studio_id=studio_id))}

    def shelved(tip: Tip, *, is_built_in: bool) -> Shelved:
        edit = edits.get(tip.id)
        worded = replace(tip, text=edit.text) if edit and edit.text else tip
        return Shelved(worded, tip.text, is_built_in, bool(edit and edit.off))

    built_in = {tip.id: shelved(tip, is_built_in=True) for tip in tip_library()}
    return {tip.id: shelved(tip, is_built_in=False) for tip in own} | built_in
