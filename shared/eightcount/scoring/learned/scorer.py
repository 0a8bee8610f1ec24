"""Which layers make a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.learned.networks import NETWORKS_VERSION, NO_REFERENCE, Networks, OnnxNetworks
from eightcount.scoring.levels import Level
from eightcount.scoring.review import MEASURES_VERSION, Criterion


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """One row a segment. The embeddings' first `CONTRASTIVE_SIZE` columns are the contrastive encoder's."""

    features: Mapping[str, FloatArray]  # see `named_features`; the names are the same for every take
    student: FloatArray  # embeddings; they have no columns when the measures score alone
    teacher: FloatArray
    weights: FloatArray  # each segment's say in the take's scores: how many of its counts were danced


class Fit(Protocol):
    """A studio's own last correction."""

    @property
    def version(self) -> str: ...

    def corrected(self, scores: Mapping[Criterion, FloatArray], evidence: Evidence) -> dict[Criterion, FloatArray]:
        """(segments,) per criterion, from 1 to 10. NaN stays NaN."""


@dataclass(frozen=True, slots=True)
class Scorer:
    networks: Networks | None  # with none, the measures score alone
    fit: Fit | None = None
    level: Level = Level.ADVANCED  # the dancer's, so no part of the version

    @property
    def version(self) -> str:
        networks = [f"networks-{NETWORKS_VERSION}"] if self.networks else []
        return "+".join([MEASURES_VERSION, *networks, *([self.fit.version] if self.fit else [])])


MEASURES_ALONE = Scorer(None)
DEFAULT_SCORER = Scorer(OnnxNetworks())


def no_reference_scores(evidence: Evidence, networks: Networks) -> dict[Criterion, FloatArray]:
    """(segments,) per criterion, from the student's embeddings alone. For comparison only: no review uses them."""
    scores = networks.run(NO_REFERENCE, {"student": evidence.student})["scores"]
    return dict(zip(Criterion, np.where(evidence.weights > 0, scores.T, np.nan), strict=True))
