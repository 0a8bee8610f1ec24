"""The paper's three classifiers, judged on people whom they have not seen. It knows nothing of dance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from eightcount.arrays import BoolArray, FloatArray, IntArray

METHODS = ("nearest_neighbours", "svm", "random_forest")
_NEIGHBOURS = 10
_SHUFFLES = 20_000
_IMPORTANCE_ROWS = 200  # of each fold


@dataclass(frozen=True, slots=True, eq=False)
class Examples:
    features: FloatArray  # (rows, features), NaN where unknown
    classes: IntArray  # (rows,), from 0
    groups: IntArray  # (rows,): an index into `people`
    people: Sequence[frozenset[str]]  # who is in each group


def fit(method: str, features: FloatArray, classes: IntArray) -> Any:
    """The same examples always give the same classifier, so storing them stores it."""
    neighbours = min(_NEIGHBOURS, len(classes))
    model = {
        "nearest_neighbours": KNeighborsClassifier(neighbours, metric="manhattan", weights=_inverse_square),
        "svm": SVC(class_weight="balanced"),
        "random_forest": RandomForestClassifier(class_weight="balanced", min_samples_leaf=2, random_state=0),
    }[method]
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    return make_pipeline(fill, StandardScaler(), model).fit(features, classes)


def _inverse_square(distances: FloatArray) -> FloatArray:
    return np.asarray(1 / np.maximum(distances, 1e-6) ** 2)


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """One method's answers for every row, each from a classifier that saw nobody in that row."""

    method: str
    examples: Examples
    answers: IntArray  # -1 where those who were left could not train one
    folds: list[tuple[BoolArray, Any]]  # the rows held out, and the classifier that answered for them

    @classmethod
    def run(cls, method: str, examples: Examples, folds: int) -> "Trial":
        answers = np.full(len(examples.classes), -1)
        fitted = []
        for known, unseen in _splits(examples, folds):
            if len(np.unique(examples.classes[known])) > 1:
                model = fit(method, examples.features[known], examples.classes[known])
                answers[unseen] = model.predict(examples.features[unseen])
                fitted.append((unseen, model))
        return cls(method, examples, answers, fitted)

    @property
    def accuracy(self) -> float:
        """Over rows, with each class counting the same."""
        return float(_balanced(self.examples.classes, self.answers))

    def by_group(self) -> tuple[IntArray, IntArray]:
        """The class of each group, and the answer that most of its rows got. A group with two classes counts twice."""
        pairs, which = np.unique(np.c_[self.examples.groups, self.examples.classes], axis=0, return_inverse=True)
        return pairs[:, 1], np.array(
            [np.bincount(self.answers[which == at] + 1).argmax() - 1 for at in np.unique(which)]
        )

    @property
    def group_accuracy(self) -> float:
        return float(_balanced(*self.by_group()))

    def confusion(self) -> list[list[int]]:
        """Of groups, as [true class][answer]."""
        classes, answers = self.by_group()
        return confusion_matrix(classes, answers, labels=np.unique(classes)).tolist()  # type: ignore[no-any-return]

    def luck(self) -> float:
        """How often the same answers, dealt to the groups at random, do as well. One group's rows are not evidence."""
        classes, answers = self.by_group()
        dealt = np.random.default_rng(0).permuted(np.tile(answers, (_SHUFFLES, 1)), axis=1)
        return float((1 + (_balanced(classes, dealt) >= _balanced(classes, answers) - 1e-9).sum()) / (1 + _SHUFFLES))

    def importance(self) -> FloatArray:
        """How far the accuracy on unseen people falls when a feature is shuffled among everyone."""
        random = np.random.default_rng(0)
        features = self.examples.features
        width = features.shape[1]
        classes, answers = [], []
        for unseen, model in self.folds:
            rows = np.resize(random.permutation(np.flatnonzero(unseen)), _IMPORTANCE_ROWS)
            copies = np.tile(features[rows], (width + 1, 1, 1))
            for column in range(width):
                copies[column, :, column] = random.choice(features[:, column], len(rows))
            classes.append(self.examples.classes[rows])
            answers.append(model.predict(copies.reshape(-1, width)).reshape(width + 1, -1))
        accuracies = _balanced(np.concatenate(classes), np.hstack(answers))
        return np.asarray(accuracies[-1] - accuracies[:-1])


def _balanced(classes: IntArray, answers: IntArray) -> FloatArray:
    """The mean over classes of the share answered right, along the last axis."""
    return np.asarray(
        np.mean([(answers[..., classes == each] == each).mean(axis=-1) for each in np.unique(classes)], 0)
    )


def _splits(examples: Examples, folds: int) -> Iterator[tuple[BoolArray, BoolArray]]:
    """The rows to learn from and the rows to answer. A group that shares a person with the latter is in neither."""
    groups, first_rows = np.unique(examples.groups, return_index=True)
    by_class = groups[np.argsort(examples.classes[first_rows], kind="stable")]
    for fold in range(min(folds, len(groups))):
        held = by_class[fold::folds]
        unseen = frozenset().union(*(examples.people[group] for group in held))
        strangers = [group for group in groups if unseen.isdisjoint(examples.people[group])]
        yield np.isin(examples.groups, strangers), np.isin(examples.groups, held)
