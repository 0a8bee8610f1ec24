"""Where rays meet: the one triangulation kernel."""

import numpy as np

from eightcount.arrays import FloatArray

# Two equally trusted rays that cross at under about 0.1 degrees say nothing about depth.
MIN_SPREAD = 1e-6


def nearest_point(origins_m: FloatArray, directions: FloatArray, weights: FloatArray) -> FloatArray:
    """The point with the least weighted sum of squared distances to the rays.

    (views, 3) origins, (views, ..., 3) unit directions and (views, ...) weights give (..., 3). A ray that is NaN or has
    no weight is left out. The point is NaN where under two rays remain, or where they are parallel.
    """
    views = len(origins_m)
    axes = np.ascontiguousarray(directions.reshape(views, -1, 3).transpose(2, 0, 1), dtype=float)
    weight = weights.reshape(views, -1)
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
    return np.asarray(np.einsum("ijn,jn->ni", cofactors, target / determinant)).reshape(directions.shape[1:])
