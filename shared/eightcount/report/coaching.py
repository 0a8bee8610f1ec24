"""What the review screen puts first: something to be glad of, and which counts to practise. Also without numbers."""

from dataclasses import dataclass
from statistics import fmean

from eightcount.scoring.review import BodyPart, Criterion, Fault, Finding, Review, Scores, Segment
from eightcount.scoring.wording import PHRASES, counts_text, part_text

# A smaller rise from one take to the next is too little to tell a dancer of.
NOTABLE_GAIN = 0.5
# A neighbour is practised too when it scores within this of the weakest segment.
_AS_WEAK = 1.0
# Faults that leave their counts unscored, and that practising those counts mends.
_LAPSES = (Fault.FORGOT, Fault.OTHER_SIDE)

_QUALITIES = {
    Criterion.DYNAMICS: ("Your moves had more punch than last time", "Your best quality was the punch in your moves"),
    Criterion.SHARPNESS: ("Your stops were crisper than last time", "Your best quality was your starts and stops"),
    Criterion.SCALABILITY: (
        "The size of your moves was nearer the teacher's than last time",
        "Your best quality was the size of your moves",
    ),
    Criterion.TIMING: ("Your timing was better than last time", "Your best quality was your timing"),
    Criterion.ACCURACY: (
        "Your shapes were nearer the teacher's than last time",
        "Your best quality was matching the teacher's shapes",
    ),
    Criterion.STABILITY: ("You were steadier than last time", "Your best quality was your balance"),
}
_PLAIN = {
    Fault.WEAKER: "your biggest moves had less punch than the teacher's",
    Fault.SOFTER: "your starts and stops were softer than the teacher's",
    Fault.SMALLER: "{who} moved less than {theirs}",
    Fault.BIGGER: "{who} moved more than {theirs}",
    Fault.LATE: "you were late",
    Fault.EARLY: "you were early",
    Fault.WRONG_SHAPE: "{who} made a different shape from {theirs}",
    Fault.SWAY: "your upper body wobbled more than the teacher's",
    Fault.OFF_BALANCE: "your weight was further from your feet than the teacher's",
}


@dataclass(frozen=True, slots=True)
class PastTake:
    overall: float
    scores: Scores


@dataclass(frozen=True, slots=True)
class History:
    """Among the dancer's earlier takes whose scores can be compared with this one's."""

    last: PastTake | None = None
    best: PastTake | None = None
    now: PastTake | None = None  # this take as they count it, which is by a teacher's scores where it has them


NO_HISTORY = History()


@dataclass(frozen=True, slots=True)
class Praise:
    text: str
    plain: str  # without numbers
    is_improvement: bool


def praise(review: Review, history: History) -> Praise | None:
    """What rose most since last time or, if nothing did, the take's strength."""
    before = history.last.scores if history.last else {}
    pairs = {
        each: (was, now) for each, now in (history.now or review).scores.items() if now and (was := before.get(each))
    }
    gains = {each: round(now - was, 1) for each, (was, now) in pairs.items()}
    if gains and gains[risen := max(gains, key=gains.__getitem__)] >= NOTABLE_GAIN:
        words, (was, now) = _QUALITIES[risen][0], pairs[risen]
        return Praise(f"{words}: up from {was:.1f} to {now:.1f}.", f"{words}.", is_improvement=True)
    if strength := review.strength:
        return Praise(strength.text, f"{_QUALITIES[strength.criterion][1]}.", is_improvement=False)
    return None


def plain_finding(finding: Finding) -> str:
    """Counts stay, since they say where."""
    if PHRASES[finding.fault].unit == "counts":
        return finding.text
    whole = finding.body_part is BodyPart.WHOLE_BODY
    clause = _PLAIN[finding.fault].format(
        who="you" if whole else f"your {part_text(finding.body_part)}",
        theirs="the teacher" if whole else "the teacher's",
    )
    return f"On {counts_text(finding.counts)}, {clause}."


def weakest_counts(review: Review) -> tuple[int, int] | None:
    """The lowest segment, with the lower of its neighbours if that is nearly as low. Forgotten steps are lowest."""
    segments = [each for each in review.segments if each.counts[1] >= 1]
    marks = {index: mark for index, each in enumerate(segments) if (mark := _mark(each, review)) is not None}
    if not marks:
        return None
    weakest = min(marks, key=marks.__getitem__)
    near = [
        index for index in (weakest + 1, weakest - 1) if index in marks and marks[index] <= marks[weakest] + _AS_WEAK
    ]
    first, last = sorted((weakest, min(near, key=marks.__getitem__, default=weakest)))
    return max(segments[first].counts[0], 1), segments[last].counts[1]


def _mark(segment: Segment, review: Review) -> float | None:
    if scores := [score for score in segment.scores.values() if score is not None]:
        return fmean(scores)
    first, last = segment.counts
    lapses = (each.counts for each in review.findings if each.fault in _LAPSES)
    return 0.0 if any(start <= last and first <= end for start, end in lapses) else None
