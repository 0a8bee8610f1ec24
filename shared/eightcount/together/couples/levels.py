"""A studio's own levels: learned from its labelled couples, and used only if they hold for couples left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.together.couples.features import FEATURES, or_none
from eightcount.together.couples.review import CoupleReview

LEVELS = ("beginner", "intermediate", "advanced")
SEQUENCES = ("basics", "improvisation")
# With fewer, even a perfect result could be luck.
MIN_COUPLES = 4
MAX_RECORDINGS = 500

MAX_ROWS = 3000
_FOLDS = 8
_LUCK = 0.05
_MOST_UNKNOWN = 9  # features of an eight
_MIN_EIGHTS = 2
METHOD_NAMES = {"nearest_neighbours": "nearest neighbours", "svm": "an SVM", "random_forest": "a random forest"}


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    people: frozenset[str]
    level: str
    rows: FloatArray  # from `rows_of`


def rows_of(review: CoupleReview) -> FloatArray:
    """(eights, 27), of the eights that were seen well enough. None are, if the steps do not fit the counts."""
    fits = review.counting is not None and review.counting.can_judge_timing
    rows = np.array([[window.features[name] for name in FEATURES] for window in review.windows if fits])
    rows = rows.reshape(-1, len(FEATURES)).round(3)
    return np.asarray(rows[np.isnan(rows).sum(axis=1) <= _MOST_UNKNOWN])


def as_lists(rows: FloatArray) -> list[list[float | None]]:
    return [[or_none(value, 3) for value in row] for row in rows]


def training_set(recordings: Sequence[Labelled], levels: Sequence[str]) -> tuple[FloatArray, IntArray, IntArray, Any]:
    """Rows, classes, groups and each group's people. A couple who dance a lot are thinned, evenly."""
    couples: dict[tuple[frozenset[str], str], list[FloatArray]] = defaultdict(list)
    for each in recordings:
        if each.level in levels and len(each.rows):
            couples[each.people, each.level].append(each.rows)
    people = list(dict.fromkeys(couple for couple, _ in couples))
    rows, classes, groups = [], [], []
    for (couple, level), parts in couples.items():
        own = np.concatenate(parts)
        rows.append(own[np.linspace(0, len(own) - 1, min(len(own), MAX_ROWS // len(couples))).astype(int)])
        classes += [levels.index(level)] * len(rows[-1])
        groups += [people.index(couple)] * len(rows[-1])
    return np.concatenate(rows), np.array(classes), np.array(groups), people


def train_levels(recordings: Sequence[Labelled], *, two_levels: bool = False) -> dict[str, Any]:
    """A report on recordings of one sequence, which holds nobody's data. `two_levels` leaves out the intermediate."""
    couples = Counter(level for _, level in {(each.people, each.level) for each in recordings if len(each.rows)})
    wanted = LEVELS[::2] if two_levels else LEVELS
    levels = [level for level in wanted if couples[level] >= MIN_COUPLES]
    report: dict[str, Any] = {"used": False, "levels": levels, "couples": {level: couples[level] for level in LEVELS}}
    if len(levels) < 2:
        have = ", ".join(f"{couples[level]} {level}" for level in wanted)
        text = f"Two levels need {MIN_COUPLES} couples each, with eights that could be measured. There are {have}."
        return report | {"text": text, "method": None, "methods": [], "confusion": [], "importance": []}

    from eightcount.together.couples.classifier import METHODS, Examples, Trial

    examples = Examples(*training_set(recordings, levels))
    trials = [Trial.run(method, examples, _FOLDS) for method in METHODS]
    best = max(trials, key=lambda trial: (round(trial.group_accuracy, 6), trial.accuracy))
    # The best of three has had three chances to be lucky.
    used = best.luck() * len(METHODS) <= _LUCK
    left_out = [level for level in wanted if 0 < couples[level] < MIN_COUPLES]
    text = _verdict(best.method, best.group_accuracy, len(levels), used=used, shared=bool((best.answers < 0).any()))
    return report | {
        "used": used,
        "text": text + "".join(f" Too few couples are {level}, so that level is left out." for level in left_out),
        "method": best.method,
        "methods": [
            {
                "method": each.method,
                "couples_right": round(each.group_accuracy, 3),
                "eights_right": round(each.accuracy, 3),
            }
            for each in trials
        ],
        "confusion": best.confusion(),
        "importance": _ranked(best.importance()) if used else [],
    }


def _verdict(method: str, accuracy: float, levels: int, *, used: bool, shared: bool) -> str:
    result = f"{accuracy:.0%} of couples that it had not seen, where guessing gets {1 / levels:.0%}"
    if used:
        return f"In use: {METHOD_NAMES[method]} gave the right level to {result}."
    remedy = "Label couples who share no dancer with the others" if shared else "Label more couples"
    return f"Not in use: the best was right for {result}. That could be luck. {remedy}."


def _ranked(falls: FloatArray) -> list[dict[str, Any]]:
    ranked = sorted(zip(FEATURES.items(), falls, strict=True), key=lambda each: -each[1])
    return [
        {"feature": name, "kind": kind, "label": label, "importance": round(max(float(fall), 0), 4)}
        for (name, (kind, label)), fall in ranked
    ]


@dataclass(frozen=True, eq=False)
class LevelModel:
    """Holds its couples' features, without their names."""

    method: str
    levels: Sequence[str]
    rows: FloatArray
    classes: IntArray

    @classmethod
    def of(cls, report: dict[str, Any], recordings: Sequence[Labelled]) -> "LevelModel":
        """From a report that is `used`, and the recordings that it was made from."""
        return cls(report["method"], report["levels"], *training_set(recordings, report["levels"])[:2])

    @cached_property
    def _classifier(self) -> Any:
        from eightcount.together.couples.classifier import fit

        return fit(self.method, self.rows, self.classes)

    def judge(self, review: CoupleReview, sequence: str) -> dict[str, Any]:
        if len(rows := rows_of(review)) < _MIN_EIGHTS:
            return no_level("Too few eights could be measured on the counts to give a level.")
        votes = np.bincount(self._classifier.predict(rows), minlength=len(self.levels))
        level = self.levels[int(votes.argmax())]
        text = f"In {votes.max()} of {len(rows)} eights, the couple is most like the studio's {level} couples"
        eights = dict(zip(self.levels, votes.tolist(), strict=True))
        return {"level": level, "eights": eights, "text": f"{text} in {sequence}."}


def judge_unseen(
    review: CoupleReview, sequence: str, people: frozenset[str], report: dict[str, Any], recordings: Sequence[Labelled]
) -> dict[str, Any]:
    """By the other couples alone: a model that knows these dancers would only repeat their label."""
    others = [each for each in recordings if people.isdisjoint(each.people) and len(each.rows)]
    if not {each.level for each in others}.issuperset(report["levels"]):
        return no_level("One of the levels has no other couple to compare these dancers with.")
    return LevelModel.of(report, others).judge(review, sequence)


def no_level(reason: str) -> dict[str, Any]:
    return {"level": None, "eights": {}, "text": reason}


def untrained(sequence: str) -> dict[str, Any]:
    return no_level(f"No level is given until levels for {sequence} are trained and hold for unseen couples.")
