"""A Gaussian kernel on each view, fused by SimpleMKL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import nan_euclidean_distances

from eightcount.arrays import FloatArray, IntArray
from eightcount.moves.simple_mkl import Machines, simple_mkl
from eightcount.moves.views import Views

WIDTH = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Classifier:
    classes: IntArray
    samples: Views
    widths: FloatArray  # (views,) squared distances
    machines: Machines

    @classmethod
    def fit(cls, views: Views, names: Sequence[str], labels: IntArray) -> "Classifier":
        """Needs two classes or more."""
        samples, classes = {name: views[name] for name in names}, np.unique(labels)
        widths = np.array([_width(each[0]) for each in samples.values()])
        values, vectors = np.linalg.eigh(_kernels(samples, samples, widths))
        # Distances over only what both stretches show can leave a kernel slightly indefinite.
        kernels = (vectors * values.clip(0)[:, None]) @ vectors.transpose(0, 2, 1)
        return cls(classes, samples, widths, simple_mkl(kernels, classes[:, None] == labels))

    @property
    def weights(self) -> dict[str, float]:
        return {name: round(float(each), 3) for name, each in zip(self.samples, self.machines.weights, strict=True)}

    def decide(self, views: Views) -> FloatArray:
        """(stretches, classes)"""
        return self.machines.decide(_kernels(views, self.samples, self.widths))

    def arrays(self) -> dict[str, np.ndarray]:
        machines = self.machines
        return {
            **{f"view.{name}": each for name, each in self.samples.items()},
            "classes": self.classes, "widths": self.widths,
            "weights": machines.weights, "duals": machines.duals, "biases": machines.biases,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Classifier":
        machines = Machines(arrays["weights"], arrays["duals"], arrays["biases"])
        return cls(arrays["classes"], under("view.", arrays), arrays["widths"], machines)


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}


def _width(samples: FloatArray) -> float:
    distances = nan_euclidean_distances(samples, squared=True)[np.triu_indices(len(samples), 1)]
    apart = distances[distances > 1e-9]
    return WIDTH * float(np.median(apart)) if len(apart) else 1.0


def _kernels(views: Views, samples: Views, widths: FloatArray) -> FloatArray:
    """(views, stretches, samples). Each is summed over both sides, so a move and its mirror image are one."""

    def kernel(ours: FloatArray, theirs: FloatArray, width: float) -> FloatArray:
        distances = np.array([nan_euclidean_distances(side, theirs[0], squared=True) for side in ours]) / width
        sizes = [1 + np.exp(-np.nansum(np.diff(each, axis=0)[0] ** 2, axis=1) / width) for each in (ours, theirs)]
        # Stretches with nothing in common to compare are as far apart as usual.
        return np.asarray(np.exp(-np.nan_to_num(distances, nan=1 / WIDTH)).sum(axis=0) / np.sqrt(np.outer(*sizes)))

    return np.array([kernel(views[name], samples[name], width) for name, width in zip(samples, widths, strict=True)])
