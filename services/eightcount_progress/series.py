"""Which takes' scores can be compared, and the columns that hold them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Integer, Select, and_, func, literal_column, select

from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.common_pb2 import LEVEL_ADVANCED
from eightcount_progress import store
from eightcount_progress.tables.takes import TakeRow

OVERALL = func.coalesce(TakeRow.teacher_overall, TakeRow.overall)
COMPARABLE = and_(TakeRow.whole, OVERALL.is_not(None))
# Postgres takes two bound numbers for two expressions, and will not group by one and show the other.
_NO_LEVEL, _ADVANCED = literal_column("0", Integer), literal_column(str(LEVEL_ADVANCED), Integer)
SERIES = (
    TakeRow.lesson_id.label("lesson_id"),
    TakeRow.source.label("source"),
    TakeRow.scorer_version.label("scorer_version"),
    func.coalesce(func.nullif(TakeRow.level, _NO_LEVEL), _ADVANCED).label("level"),
    func.coalesce(TakeRow.steps_version, TakeRow.lesson_version).label("steps_version"),
)
_NAMES = tuple(column.name for column in SERIES)

Key = tuple[object, ...]


def scored_takes() -> Select[Any]:
    """Plain rows with a take's series and scores, which cost a fraction of a whole TakeRow."""
    plain = ("take_id", "dancer_id", "started_at", "whole", "teacher_overall", "teacher_scores", *store.CRITERIA)
    return select(*SERIES, OVERALL.label("overall"), *(getattr(TakeRow, name) for name in plain))


def comparable(takes: Iterable[Any]) -> list[Any]:
    return [take for take in takes if take.whole and take.overall is not None]


def key_of(take: Any) -> Key:
    return tuple(take[: len(SERIES)])


def by_series(takes: Iterable[Any]) -> list[list[Any]]:
    """Of `scored_takes`, in the order in which they come."""
    groups: dict[Key, list[Any]] = defaultdict(list)
    for take in takes:
        groups[key_of(take)].append(take)
    return list(groups.values())


def to_series(take: Any) -> pb.Series:
    return pb.Series(**dict(zip(_NAMES, take, strict=False)))


def to_scores(take: Any) -> pb.TakeScores:
    fields = {name: getattr(take, name) for name in ("take_id", "started_at", "overall")}
    return pb.TakeScores(**fields, scores=store.scores_of(take), by_teacher=bool(take.teacher_overall))


def to_best(takes: list[Any]) -> pb.Best:
    """Of one series."""
    best = min(takes, key=lambda take: (-take.overall, take.started_at))
    highest: dict[str, float] = {}
    for take in takes:
        for name, score in store.scores_of(take).items():
            highest[name] = max(score, highest.get(name, score))
    return pb.Best(series=to_series(best), take=to_scores(best), scores=highest, take_count=len(takes))
