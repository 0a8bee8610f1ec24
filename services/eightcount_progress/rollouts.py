"""RolloutService: one scorer is current, and every studio's takes are brought to it, a studio at a time."""

import logging
from collections import Counter
from datetime import timedelta

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import ColumnElement, and_, delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.fitting.needs import FIT_PREFIX, without_fit
from eightcount_api.errors import NotNowError
from eightcount_api.v1 import rollouts_pb2 as pb
from eightcount_progress import store
from eightcount_progress.tables.rollouts import RolloutRow, ScorerRow
from eightcount_progress.tables.takes import RescoringRow, TakeRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now

# A scorer that has not reported for this long is no longer running.
SILENCE = timedelta(seconds=15)
# Some takes can never be scored again, such as those of an erased lesson.
_STALLED = timedelta(minutes=1)
_BETWEEN_ROUNDS = timedelta(hours=1)
_LOCK = "rollouts"

log = logging.getLogger(__name__)


class Rollouts(store.Servicer):
    async def report_scorer(self, request: pb.ScorerVersion, caller: Caller) -> pb.ScorerVersion:
        async with self.database.locking(_LOCK) as session:
            own = await session.get(ScorerRow, request.scorer_version)
            if own is None:
                session.add(own := ScorerRow(scorer_version=request.scorer_version, heard_at=now(), heard_since=now()))
            # An outage of ours silences every scorer. Whichever is heard first afterwards must not take over.
            if own.heard_at < now() - SILENCE / 2:
                own.heard_since = now()
            own.heard_at = now()
            current = await session.scalar(select(ScorerRow).where(ScorerRow.current))
            if current is None or max(current.heard_at, own.heard_since) < now() - SILENCE:
                await _make_current(session, current := own)
        return pb.ScorerVersion(scorer_version=current.scorer_version)

    async def choose_scorer(self, request: pb.ScorerVersion, caller: Caller) -> pb.ScorerVersion:
        async with self.database.locking(_LOCK) as session:
            chosen = await session.get(ScorerRow, request.scorer_version)
            if chosen is None or not _is_running(chosen):
                raise NotNowError("No scoring replica runs that scorer. Start one, or choose a scorer that is running.")
            await _make_current(session, chosen)
        return request

    async def list_scorers(self, request: Empty, caller: Caller) -> pb.Scorers:
        by_version = select(TakeRow.scorer_version, func.count()).where(TakeRow.scorer_version != "")
        counts: Counter[str] = Counter()
        async with self.database.reading() as session:
            rows, current = (await session.scalars(select(ScorerRow))).all(), await current_scorer(session)
            for version, count in await session.execute(by_version.group_by(TakeRow.scorer_version)):
                counts[without_fit(version)] += count
        running = {row.scorer_version for row in rows if _is_running(row)}
        scorers = (
            pb.Scorers.Scorer(scorer_version=it, current=it == current, running=it in running, take_count=counts[it])
            for it in sorted({*counts, *running, current} - {""})
        )
        return pb.Scorers(scorers=scorers, outdated_count=counts.total() - counts[current])

    async def carry_on(self) -> None:
        """The next studio is queued once this one is done, so that a studio's own fit never waits behind them all."""
        async with self.database.reading() as session:
            current, at = await current_scorer(session), await session.scalar(select(RolloutRow))
            if not current or (at and not at.studio_id and at.move_on_at > now()):
                return
            studio_id = at.studio_id if at else ""
            left = await session.scalar(select(func.count()).where(TakeRow.studio_id == studio_id, outdated(current)))
            if at and left == at.takes_left > 0 and at.move_on_at > now():
                return
            moves_on = not at or not left or left == at.takes_left
            later = select(func.min(TakeRow.studio_id)).where(TakeRow.studio_id > studio_id, outdated(current))
            next_id = (await session.scalar(later) or "") if moves_on else studio_id
        async with self.database.locking(_LOCK) as session:
            # Another replica, or the operator, may have been quicker.
            still_at = await session.scalar(select(RolloutRow.move_on_at))
            if still_at != (at and at.move_on_at) or await current_scorer(session) != current:
                return
            await session.execute(delete(RolloutRow))
            wait = _STALLED if next_id else _BETWEEN_ROUNDS
            session.add(RolloutRow(studio_id=next_id, takes_left=0 if moves_on else left, move_on_at=now() + wait))
            if moves_on and next_id and not await session.get(RescoringRow, next_id):
                session.add(RescoringRow(studio_id=next_id, scorer_version="", page_token=""))


async def current_scorer(session: AsyncSession) -> str:
    """Empty until a scoring replica has reported."""
    return await session.scalar(select(ScorerRow.scorer_version).where(ScorerRow.current)) or ""


def outdated(current: str) -> ColumnElement[bool]:
    fitted = TakeRow.scorer_version.startswith(f"{current}+{FIT_PREFIX}", autoescape=True)
    return and_(TakeRow.scorer_version.not_in(("", current)), ~fitted)


async def _make_current(session: AsyncSession, scorer: ScorerRow) -> None:
    log.info("The current scorer is %s", scorer.scorer_version)
    await session.execute(update(ScorerRow).values(current=ScorerRow.scorer_version == scorer.scorer_version))
    await session.execute(delete(RolloutRow))
    # What is left of the last round would skip takes that have only now become outdated.
    await session.execute(delete(RescoringRow).filter_by(scorer_version=""))


def _is_running(scorer: ScorerRow) -> bool:
    return scorer.heard_at > now() - SILENCE
