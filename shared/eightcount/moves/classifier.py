"""A Gaussian kernel on each view, fused by SimpleMKL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.moves.simple_mkl import Machines, simple_mkl
from eightcount.moves.views import Views, squared_distances

# A kernel's width, in medians of the squared distance between samples.
WIDTH = 1.0
# SimpleMKL favours whatever tells the samples apart, and among a few samples noise does that well. So the kernels
# that differ most between takes of one move are scaled down, and must be that much better to be chosen.
TRUST = {"order": 0.6, "coordination": 0.7, "audio": 0.25}


@dataclass(frozen=True, slots=True, eq=False)
class Classifier:
    """The samples themselves are the recogniser's, since its classifiers share them."""

    views: tuple[str, ...]
    used: IntArray  # which samples
    classes: IntArray
    widths: FloatArray  # (views,)
    machines: Machines

    @classmethod
    def fit(cls, samples: Views, labels: IntArray, views: Sequence[str], used: IntArray) -> "Classifier":
        """The used samples must be of two classes or more."""
        own, classes = [samples[name][:, used] for name in views], np.unique(labels[used])
        widths = np.array([_width(each[0]) for each in own])
        values, vectors = np.linalg.eigh(list(map(_kernel, views, own, own, widths)))
        # Distances over only what both stretches show can leave a kernel slightly indefinite.
        kernels = (vectors * values.clip(0)[:, None]) @ vectors.transpose(0, 2, 1)
        return cls(tuple(views), used, classes, widths, simple_mkl(kernels, classes[:, None] == labels[used]))

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(self.views, self.machines.weights.round(3).tolist(), strict=True))

    def decide(self, views: Views, samples: Views) -> FloatArray:
        """(stretches, classes)"""
        named = zip(self.views, self.widths, strict=True)
        return self.machines.decide(
            np.array([_kernel(n, views[n], samples[n][:, self.used], width) for n, width in named])
        )

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"views": np.array(self.views), "used": self.used, "classes": self.classes, "widths": self.widths}
        return own | {"weights": self.machines.weights, "duals": self.machines.duals, "biases": self.machines.biases}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Classifier":
        machines = Machines(arrays["weights"], arrays["duals"], arrays["biases"])
        return cls(tuple(arrays["views"].tolist()), arrays["used"], arrays["classes"], arrays["widths"], machines)


def _width(samples: FloatArray) -> float:
    distances = squared_distances(samples, samples)[np.triu_indices(len(samples), 1)]
    apart = distances[distances > 1e-4]
    return WIDTH * float(np.median(apart)) if len(apart) else 1.0


def _kernel(view: str, ours: FloatArray, theirs: FloatArray, width: float) -> FloatArray:
    """(stretches, samples). Summed over both sides, so that a move and its mirror image are one."""
    # Stretches with nothing in common to compare are as far apart as usual.
    distances = np.nan_to_num(squared_distances(ours, theirs[0]).astype(float) / width, nan=1 / WIDTH)
    own = [1 + np.exp(-np.nansum((each[0] - each[1]) ** 2, axis=1) / width) for each in (ours, theirs)]
    return np.asarray(TRUST.get(view, 1) * np.exp(-distances).sum(axis=0) / np.sqrt(np.outer(*own)))
