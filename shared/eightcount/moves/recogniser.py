"""Marked examples to a recogniser."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.errors import BadInputError
from eightcount.moves.archive import archive_bytes, opened_archive
from eightcount.moves.classifier import Classifier, under
from eightcount.moves.examples import MAX_EXAMPLES, MAX_MOVES, Dance, Example, check_example
from eightcount.moves.matching import chance_likeness, fit_examples
from eightcount.moves.trace import Sides, Steps, traces_of
from eightcount.moves.views import SKELETON_VIEWS, VIDEO_VIEWS, Views, is_filmed, views_of
from eightcount.scoring.learned.networks import NETWORKS_VERSION, Networks
from eightcount.scoring.stretches import stretches

RECOGNISER_VERSION = f"moves-1.{NETWORKS_VERSION}"
REST = -1  # the label of dancing that is none of the moves
_MAX_REST = 60


@dataclass(frozen=True, slots=True, eq=False)
class Recogniser:
    """It holds its examples' steps, which are personal data."""

    names: tuple[str, ...]
    steps: tuple[Steps, ...]  # of each example
    labels: IntArray  # of each example: an index into `names`
    # "skeleton" for every dance and "video" for a filmed one. Each is absent if it has nothing to tell apart.
    classifiers: dict[str, Classifier]

    @property
    def kernel_weights(self) -> dict[str, dict[str, float]]:
        return {kind: classifier.weights for kind, classifier in self.classifiers.items()}

    def decide(self, views: Views) -> FloatArray:
        """(stretches, moves + 1): each move's machine against the rest, and last that of unnamed dancing."""
        filmed = is_filmed(views)
        decisions = np.full((len(filmed), len(self.names) + 1), np.nan)
        if skeleton := self.classifiers.get("skeleton"):
            decisions[:, skeleton.classes] = skeleton.decide(views)
        if (video := self.classifiers.get("video")) and filmed.any():
            decisions[np.ix_(filmed, video.classes)] += video.decide(views)[filmed]
            decisions[np.ix_(filmed, video.classes)] /= 2
        return decisions

    def to_bytes(self) -> bytes:
        arrays = {
            "names": np.array(self.names),
            "labels": self.labels,
            "rows": np.array([len(each) for each in self.steps]),
            "directions": np.concatenate([each.directions for each in self.steps]),
            "movement": np.concatenate([each.movement for each in self.steps]),
        }
        for kind, classifier in self.classifiers.items():
            arrays |= {f"{kind}.{name}": each for name, each in classifier.arrays().items()}
        return archive_bytes(RECOGNISER_VERSION, arrays)

    @classmethod
    def from_bytes(cls, data: bytes, source: str | Path = "The recogniser") -> "Recogniser":
        with opened_archive(source, data, RECOGNISER_VERSION, "Learn the moves again from their examples") as arrays:
            cuts = np.cumsum(arrays["rows"])[:-1]
            steps = map(Steps, np.split(arrays["directions"], cuts), np.split(arrays["movement"], cuts))
            parts = {kind: under(f"{kind}.", arrays) for kind in ("skeleton", "video")}
            classifiers = {kind: Classifier.from_arrays(part) for kind, part in parts.items() if part}
            return cls(tuple(arrays["names"].tolist()), tuple(steps), arrays["labels"], classifiers)


def learn_moves(examples: Sequence[Example], networks: Networks | None = None) -> Recogniser:
    names = tuple(dict.fromkeys(example.name for example in examples))
    if not 0 < len(examples) <= MAX_EXAMPLES or len(names) > MAX_MOVES:
        remedy = f"Mark 1 to {MAX_EXAMPLES} examples, of at most {MAX_MOVES} moves"
        raise BadInputError("The examples", f"there are {len(examples)}, of {len(names)} moves", remedy)
    marks: dict[Dance, list[Example]] = {}
    for number, example in enumerate(examples, 1):
        check_example(example, f"Example {number}")
        marks.setdefault(example.dance, []).append(example)
    traces = {dance: traces_of(dance, networks) for dance in marks}
    marked = {dance: [traces[dance][0].rows(e.start_s, e.end_s) for e in own] for dance, own in marks.items()}
    steps = tuple(traces[dance][0][rows] for dance in marks for rows in marked[dance])
    labels = np.array([names.index(example.name) for own in marks.values() for example in own])
    views, rest = _samples(steps, [(traces[dance], marked[dance]) for dance in marks])
    sample_labels = np.full(len(rest), REST)
    sample_labels[~rest] = labels

    classifiers = {}
    if len(set(sample_labels)) > 1:
        classifiers["skeleton"] = Classifier.fit(views, SKELETON_VIEWS, sample_labels)
    if len(set(sample_labels[filmed := is_filmed(views)])) > 1:
        of_filmed = {name: each[:, filmed] for name, each in views.items()}
        classifiers["video"] = Classifier.fit(of_filmed, SKELETON_VIEWS + VIDEO_VIEWS, sample_labels[filmed])
    return Recogniser(names, steps, labels, classifiers)


def _samples(steps: Sequence[Steps], dances: Sequence[tuple[Sides, list[slice]]]) -> tuple[Views, np.ndarray]:
    """Each dance's marks, then some of its unmarked stretches; and which are the latter."""
    chance = np.array([chance_likeness(each) for each in steps])
    parts, rest = [], []
    for sides, marked in dances:
        fits = [fit_examples(steps, side) for side in sides]
        # A teacher marks a few repeats and not all, so whatever resembles an example is no counter-example.
        others = [rows for rows in _unmarked(sides, marked) if all((each.over(rows) < chance).all() for each in fits)]
        others = others[:: 1 + len(others) * len(dances) // _MAX_REST]
        parts.append(views_of(sides, fits, marked + others))
        rest += [False] * len(marked) + [True] * len(others)
    return {name: np.concatenate([part[name] for part in parts], axis=1) for name in parts[0]}, np.array(rest)


def _unmarked(sides: Sides, marked: Sequence[slice]) -> Iterator[slice]:
    """As long as the marks, and overlapping one another by half."""
    free, lengths = sides[0].seen, cycle(rows.stop - rows.start for rows in marked)
    for rows in marked:
        free[rows] = False
    for stretch in stretches(free):
        start = stretch.start
        while start + (length := next(lengths)) <= stretch.stop:
            yield slice(start, start + length)
            start += length // 2
