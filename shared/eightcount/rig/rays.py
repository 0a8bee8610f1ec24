"""Where rays meet: the one triangulation kernel."""

import numpy as np

from eightcount.arrays import FloatArray

# Two equally trusted rays that cross at under about 0.1 degrees say nothing about depth.
MIN_SPREAD = 1e-6
_BATCH = 4096  # points whose sums stay in the processor's cache


def nearest_point(origins_m: FloatArray, directions: FloatArray, weights: FloatArray) -> FloatArray:
    """The point with the least weighted sum of squared distances to the rays.

    (views, 3) origins, (views, ..., 3) unit directions and (views, ...) weights give (..., 3). A ray that is NaN or has
    no weight is left out. The point is NaN where under two rays remain, or where they are parallel.
    """
    rays, weight = directions.reshape(len(origins_m), -1, 3), weights.reshape(len(origins_m), -1)
    points_m = np.empty(rays.shape[1:])
    for start in range(0, len(points_m), _BATCH):
        batch = slice(start, start + _BATCH)
        points_m[batch] = _solve(origins_m, rays[:, batch], weight[:, batch])
    return points_m.reshape(directions.shape[1:])


def _solve(origins_m: FloatArray, rays: FloatArray, weight: FloatArray) -> FloatArray:
    axes = np.ascontiguousarray(rays.transpose(2, 0, 1), dtype=float)
    used = (weight > 0) & np.isfinite(axes.sum(axis=0))
    if not used.all():
        axes, weight = np.where(used, axes, 0.0), np.where(used, weight, 0.0)

    # The normal equations: sum w (I - d d') p = sum w (I - d d') o.
    weighted, total = axes * weight, weight.sum(axis=0, dtype=float)
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = -np.einsum("ivn,jvn->ijn", weighted, axes)
    xx, yy, zz = xx + total, yy + total, zz + total
    along = np.einsum("ivn,vi->vn", axes, origins_m)
    target = origins_m.T @ weight - np.einsum("ivn,vn->in", weighted, along)

    # Cofactors are many times faster than a batch of LAPACK calls.
    cxx, cxy, cxz = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
    cyy, cyz, czz = xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy
    determinant = xx * cxx + xy * cxy + xz * cxz
    determinant = np.where(determinant > MIN_SPREAD * total * total * total, determinant, np.nan)
    cofactors = np.array([[cxx, cxy, cxz], [cxy, cyy, cyz], [cxz, cyz, czz]])
    return np.asarray(np.einsum("ijn,jn->ni", cofactors, target / determinant))
