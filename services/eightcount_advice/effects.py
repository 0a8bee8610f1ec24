"""Which tips help. A dancer's takes are alike, so each dancer counts once for a tip, with their mean change."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount.coaching.library import Challenge, Drill
from eightcount_advice.shelf import Shelved
from eightcount_advice.tables import GivenRow
from eightcount_api.v1 import advice_pb2 as pb

FEWEST_DANCERS = 8
# Strict, since dozens of tips are each compared with the rest.
STANDARD_ERRORS = 3
LEAST_POINTS = 0.1


class Uses(NamedTuple):
    given: int = 0
    measured: int = 0
    total_change: float = 0
    dancers: int = 0
    # Over the dancers' mean changes.
    total: float = 0
    squares: float = 0


async def with_effects(session: AsyncSession, studio_id: str, shelf: Mapping[str, Shelved]) -> list[pb.Tip]:
    change, worded = GivenRow.change, (GivenRow.tip, GivenRow.wording)
    counts = func.count().label("given"), func.count(change).label("measured")
    by_dancer = select(*worded, *counts, func.sum(change).label("sum"), func.avg(change).label("mean"))
    each = by_dancer.where(GivenRow.studio_id == studio_id).group_by(*worded, GivenRow.dancer_id).subquery().c
    sums = func.sum(each.given), func.sum(each.measured), func.sum(each.sum), func.count(each.mean)
    query = select(each.tip, each.wording, *sums, func.sum(each.mean), func.sum(each.mean * each.mean))
    uses = dict.fromkeys(shelf, Uses())
    for tip_id, wording, given, measured, *rest in await session.execute(query.group_by(each.tip, each.wording)):
        if tip_id in shelf and shelf[tip_id].wording == wording:
            uses[tip_id] = Uses(int(given), int(measured), *(figure or 0 for figure in rest))
    # A challenge follows a high score, which has little room to rise.
    kinds = {tip_id: (it.tip.criterion, isinstance(it.tip, Challenge)) for tip_id, it in shelf.items()}
    return [
        _to_tip(it, uses[tip_id], [uses[other] for other in shelf if other != tip_id and kinds[other] == kinds[tip_id]])
        for tip_id, it in shelf.items()
    ]


def effect_of(own: Uses, others: Sequence[Uses]) -> pb.TipEffect.ValueType:
    """A t-test with one variance for both sides."""
    rest = Uses(*map(sum, zip(Uses(), *others, strict=True)))
    if min(own.dancers, rest.dancers) < FEWEST_DANCERS:
        return pb.TIP_EFFECT_TOO_FEW
    gain = own.total / own.dancers - rest.total / rest.dancers
    scatter = sum(max(side.squares - side.total**2 / side.dancers, 0) for side in (own, rest))
    error = math.sqrt(scatter / (own.dancers + rest.dancers - 2) * (1 / own.dancers + 1 / rest.dancers))
    if abs(gain) < max(STANDARD_ERRORS * error, LEAST_POINTS):
        return pb.TIP_EFFECT_LIKE_OTHERS
    return pb.TIP_EFFECT_BETTER if gain > 0 else pb.TIP_EFFECT_WORSE


def _to_tip(shelved: Shelved, uses: Uses, others: Sequence[Uses]) -> pb.Tip:
    tip = shelved.tip
    return pb.Tip(
        tip=tip.id,
        criterion=tip.criterion,
        text=tip.text,
        built_in=shelved.is_built_in,
        off=shelved.off,
        original_text=shelved.first_text if shelved.is_built_in and shelved.wording else "",
        fault=tip.fault if isinstance(tip, Drill) else "",
        times_given=uses.given,
        times_measured=uses.measured,
        mean_change=uses.total_change / uses.measured if uses.measured else None,
        dancers=uses.dancers,
        effect=effect_of(uses, others),
    )
