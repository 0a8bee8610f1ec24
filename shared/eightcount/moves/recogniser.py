"""Marked examples to a recogniser, which names stretches of dance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.moves.archive import Archive
from eightcount.moves.classifier import Classifier
from eightcount.moves.examples import Example
from eightcount.moves.marks import MarkedDance, marked_dances
from eightcount.moves.matching import Fits, fit_examples
from eightcount.moves.trace import RATE_HZ, Sides, Steps
from eightcount.moves.views import SKELETON_VIEWS, VIDEO_VIEWS, Views, closeness, is_filmed, joined, views_of
from eightcount.scoring.learned.networks import NETWORKS_VERSION, Networks

# Raise the format whenever the same examples would find other spans.
_ARCHIVE = Archive("moves", 4, "Learn the moves again from their examples")
RECOGNISER_VERSION = f"moves-{_ARCHIVE.format}+networks-{NETWORKS_VERSION}"
REST = -1  # the label of dancing that is none of the moves
# Other dancing seldom resembles an example more than this. A short one, or half a body, fits more easily.
CHANCE, CHANCE_OF_ONE_SECOND, CHANCE_OF_HIDDEN_BONES = 0.405, 0.06, 0.15
# The machines' decisions, which run from about -1 to 1, beside the resemblance.
DECISION_WEIGHT = 0.25
OUTVOTED_WEIGHT = 0.05
MIRROR_HANDICAP, _CLEAR_LIKENESS = 0.04, 0.5
_COUNTER_EXAMPLES = 60


@dataclass(frozen=True, slots=True)
class Verdict:
    rows: slice
    label: int  # of the likeliest move
    mirrored: bool
    evidence: float  # it is that move if this is positive, and otherwise unknown

    @property
    def confidence(self) -> float:
        return round(0.5 + 0.5 * float(np.tanh(4 * self.evidence)), 2)


@dataclass(frozen=True, eq=False)
class Recogniser:
    """It holds its examples' steps, which are personal data."""

    names: tuple[str, ...]
    steps: tuple[Steps, ...]  # of each example
    samples: Views  # the examples, then the counter-examples
    labels: IntArray  # of each sample: an index into `names`, or REST
    # "skeleton" for every dance and "video" for a filmed one. Each is absent if it has nothing to tell apart.
    classifiers: Mapping[str, Classifier]

    @property
    def kernel_weights(self) -> dict[str, dict[str, float]]:
        return {kind: classifier.weights for kind, classifier in self.classifiers.items()}

    def examples_of(self, label: int) -> IntArray:
        return np.flatnonzero(self.labels == label)

    def fits(self, sides: Sides) -> list[Fits]:
        return [fit_examples(self.steps, side) for side in sides]

    def judge(self, stretches: Sequence[slice], views: Views, fits: Sequence[Fits]) -> list[Verdict]:
        likeness = np.array([[side.over(rows) for rows in stretches] for side in fits])
        mirrored = likeness[1] > likeness[0] + MIRROR_HANDICAP
        close, close_to_rest = np.split(closeness(views, self.samples), [len(self.steps)], axis=1)
        resemblance = (likeness.max(axis=0) + close) / 2 - self._chance
        decisions, labels = self._decisions(views), self.labels[: len(self.steps)]
        best = (resemblance - MIRROR_HANDICAP * mirrored + DECISION_WEIGHT * decisions[:, labels]).argmax(axis=1)
        # Where both sides of a move have names, the machines cannot tell them apart, and the side decides.
        each, as_danced = np.arange(len(best)), likeness[0].argmax(axis=1)
        fits_as_well = likeness[0].max(axis=1) > np.maximum(likeness[1, each, best] - MIRROR_HANDICAP, _CLEAR_LIKENESS)
        best = np.where(mirrored[each, best] & fits_as_well, as_danced, best)
        chosen, label = (each, best), labels[best]
        # It may be like a move, and still more like other dancing that the teacher left unmarked.
        nearer_rest = close_to_rest.max(axis=1, initial=0) - close[chosen]
        outvoted = decisions[:, REST] - decisions[each, label] - 1
        evidence = resemblance[chosen] - nearer_rest.clip(0) - OUTVOTED_WEIGHT * outvoted.clip(0)
        return list(map(Verdict, stretches, label.tolist(), mirrored[chosen].tolist(), evidence.tolist()))

    @cached_property
    def _chance(self) -> FloatArray:
        durations_s = np.array([len(each) for each in self.steps]) / RATE_HZ
        hidden = np.array([np.isnan(each.directions).mean() for each in self.steps])
        return np.asarray(CHANCE + CHANCE_OF_ONE_SECOND / durations_s + CHANCE_OF_HIDDEN_BONES * hidden)

    def _decisions(self, views: Views) -> FloatArray:
        """(stretches, moves + 1): each move's machine against the rest, and last that of the counter-examples."""
        filmed = is_filmed(views)
        decisions = np.full((len(filmed), len(self.names) + 1), -1.0)
        if skeleton := self.classifiers.get("skeleton"):
            decisions[:, skeleton.classes] = skeleton.decide(views, self.samples)
        if (video := self.classifiers.get("video")) and filmed.any():
            # A move with few filmed examples leans on the others.
            shares = np.array([np.isin(self.examples_of(label), video.used).mean() for label in video.classes])
            cells = np.flatnonzero(filmed)[:, None], video.classes
            decisions[cells] += shares * (video.decide(views, self.samples)[filmed] - decisions[cells])
        return decisions

    def to_bytes(self) -> bytes:
        arrays = {
            "names": np.array(self.names),
            "labels": self.labels,
            "rows": np.array([len(each) for each in self.steps]),
            "directions": np.concatenate([each.directions for each in self.steps]),
            "movement": np.concatenate([each.movement for each in self.steps]),
        }
        parts = {"samples": self.samples} | {kind: each.arrays() for kind, each in self.classifiers.items()}
        arrays |= {f"{kind}.{name}": each for kind, part in parts.items() for name, each in part.items()}
        return _ARCHIVE.packed(arrays | {"networks": np.array(NETWORKS_VERSION)})

    @classmethod
    def from_bytes(cls, data: bytes, source: str | Path = "The recogniser") -> "Recogniser":
        with _ARCHIVE.opened(source, data) as arrays:
            if arrays["networks"] != NETWORKS_VERSION:
                raise _ARCHIVE.outdated(source)
            cuts = np.cumsum(arrays["rows"])[:-1]
            steps = tuple(map(Steps, np.split(arrays["directions"], cuts), np.split(arrays["movement"], cuts)))
            samples = {name: arrays[f"samples.{name}"] for name in SKELETON_VIEWS + VIDEO_VIEWS}
            classifiers = {
                kind: Classifier.from_arrays({name.removeprefix(f"{kind}."): each for name, each in arrays.items()})
                for kind in ("skeleton", "video")
                if f"{kind}.views" in arrays
            }
            recogniser = cls(tuple(arrays["names"].tolist()), steps, samples, arrays["labels"], classifiers)
            # Parts that do not fit one another fail here, and not half-way through a search.
            recogniser._decisions({name: each[:, :1] for name, each in samples.items()})
            if set(recogniser.labels[: len(steps)].tolist()) != set(range(len(recogniser.names))):
                raise ValueError("every move needs an example")
            if (recogniser.labels[len(steps) :] != REST).any() or not all(each.is_whole for each in steps):
                raise ValueError("every example needs its steps")
            return recogniser


def learn_moves(examples: Sequence[Example], networks: Networks | None = None) -> Recogniser:
    return learn_from(marked_dances(examples, networks))


def learn_from(dances: Sequence[MarkedDance], views: Sequence[str] = SKELETON_VIEWS + VIDEO_VIEWS) -> Recogniser:
    named = [example.name for dance in dances for example in dance.examples]
    names = tuple(dict.fromkeys(named))
    steps = tuple(each for dance in dances for each in dance.steps)
    rest = [(dance.sides, dance.counter_examples(steps, -(-_COUNTER_EXAMPLES // len(dances)))) for dance in dances]
    samples = joined([dance.views for dance in dances] + [views_of(sides, rows) for sides, rows in rest if rows])
    filmed = is_filmed(samples)
    labels = np.array([names.index(name) for name in named] + [REST] * (len(filmed) - len(named)))
    kinds = {
        "skeleton": ([name for name in views if name in SKELETON_VIEWS], np.arange(len(labels))),
        "video": (views, np.flatnonzero(filmed)),
    }
    classifiers = {
        kind: Classifier.fit(samples, labels, own, used)
        for kind, (own, used) in kinds.items()
        if own and len(set(labels[used])) > 1
    }
    return Recogniser(names, steps, samples, labels, classifiers)
