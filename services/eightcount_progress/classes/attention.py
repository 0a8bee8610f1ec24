"""Who needs a teacher's attention, and why."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import fmean, median
from typing import Any

from eightcount_api.conversions import time_of
from eightcount_api.v1 import reports_pb2 as pb
from eightcount_api.v1.classes_pb2 import HOMEWORK_STATE_OVERDUE
from eightcount_service.tables import now

_IDLE_DAYS = 14
# One bad take is no reason.
_TAKES_TO_FALL, _TAKES_TO_BE_BEHIND, _UNSCORED_IN_A_ROW = 4, 2, 2
_FALL, _BEHIND, _LOW = 1.0, 1.5, 5.0
_CLASSMATES_TO_COMPARE = 3

NO_CONSENT = pb.Concern(text="Cannot be recorded, since there is no consent.")


def concerns(
    dancer: pb.ClassDancer,
    joined_at: datetime,
    takes: Sequence[Any],
    classmates_scores: Sequence[float],
    homework: Sequence[pb.ClassHomework],
) -> Iterator[pb.Concern]:
    """`takes` are their latest, newest first. The scores are each classmate's latest in the series of their trend."""
    overdue = [
        f"“{each.assignment.lesson_title}”"
        for each in homework
        if dancer.dancer_id in each.dancers and each.dancers[dancer.dancer_id].state == HOMEWORK_STATE_OVERDUE
    ]
    if overdue:
        yield pb.Concern(text=f"Overdue: {', '.join(dict.fromkeys(overdue))}.")
    if dancer.HasField("practised_at"):
        if (idle_days := (now() - time_of(dancer.practised_at)).days) >= _IDLE_DAYS:
            yield pb.Concern(text=f"Has not practised for {idle_days} days.")
    elif (now() - joined_at).days >= _IDLE_DAYS:
        yield pb.Concern(text="Has never practised.")
    if len(latest := takes[:_UNSCORED_IN_A_ROW]) == _UNSCORED_IN_A_ROW and all(take.overall is None for take in latest):
        text = "Their last takes could not be scored. They may need help with filming."
        yield pb.Concern(text=text, take_id=takes[0].take_id)
    if text := _about_scores(dancer, classmates_scores):
        yield pb.Concern(text=text, take_id=dancer.trend.takes[-1].take_id)


def _about_scores(dancer: pb.ClassDancer, classmates_scores: Sequence[float]) -> str:
    takes, lesson = dancer.trend.takes, f"“{dancer.trend_lesson_title}”"
    if len(takes) < _TAKES_TO_BE_BEHIND:
        return ""
    latest = takes[-_TAKES_TO_BE_BEHIND:]
    criteria = sorted(set(latest[0].scores).intersection(*(take.scores for take in latest)))
    weakest = min(criteria, key=lambda name: fmean(take.scores[name] for take in latest), default="")
    most_of_all = f" Their weakest point is {weakest}." if weakest else ""
    if len(takes) >= _TAKES_TO_FALL and round(dancer.change.before - dancer.change.after, 1) >= _FALL:
        return f"Scores in {lesson} are falling.{most_of_all}"
    best = max(take.overall for take in latest)
    if len(classmates_scores) >= _CLASSMATES_TO_COMPARE:
        return f"Is behind the class in {lesson}.{most_of_all}" if best <= median(classmates_scores) - _BEHIND else ""
    return f"Finds {lesson} hard.{most_of_all}" if best < _LOW else ""
