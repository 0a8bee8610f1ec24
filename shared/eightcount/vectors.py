"""Small pieces of geometry, over the last axis."""

import numpy as np

from eightcount.arrays import FloatArray


def dot(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("...i,...i->...", first, second))


def squared(vectors: FloatArray) -> FloatArray:
    """Squared lengths."""
    return dot(vectors, vectors)


def length(vectors: FloatArray) -> FloatArray:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def unit(vectors: FloatArray) -> FloatArray:
    """A zero vector stays zero."""
    return np.asarray(vectors / np.sqrt(squared(vectors) + 1e-24)[..., None])


def nearest_rotation(matrix: FloatArray) -> FloatArray:
    """Of the sum of `target[:, None] * source`, this is the rotation that best takes each source to its target."""
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right)
