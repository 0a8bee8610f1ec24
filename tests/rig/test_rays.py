import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eightcount.rig.rays import nearest_point
from tests.rig.scenes import ring

RIG = ring(0, 70, 160, 250)
POINTS_M = np.random.default_rng(0).uniform((-1, 0, -1), (1, 1.8, 1), (40, 33, 3))
RAYS = RIG.rays(RIG.project(POINTS_M))


def test_rays_through_a_point_meet_there():
    np.testing.assert_allclose(nearest_point(RIG.centres_m, RAYS, np.ones(RAYS.shape[:-1])), POINTS_M, atol=1e-4)


@given(seed=st.integers(0, 10_000), views=st.integers(2, 8))
def test_it_is_the_weighted_least_squares_point(seed, views):
    rng = np.random.default_rng(seed)
    origins_m, rays, weights = rng.normal(size=(views, 3)), rng.normal(size=(views, 3)), rng.uniform(0.1, 1, views)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    across = np.sqrt(weights)[:, None, None] * (np.eye(3) - rays[:, :, None] * rays[:, None])
    expected, *_ = np.linalg.lstsq(across.reshape(-1, 3), (across @ origins_m[..., None]).ravel())
    np.testing.assert_allclose(nearest_point(origins_m, rays, weights), expected, atol=1e-8)


def test_nan_and_weightless_rays_are_left_out():
    rays, weights = RAYS.copy(), np.ones(RAYS.shape[:-1])
    rays[0], rays[1], weights[1] = np.nan, (0, 1, 0), 0
    np.testing.assert_allclose(nearest_point(RIG.centres_m, rays, weights), POINTS_M, atol=1e-4)


def test_one_ray_no_ray_and_parallel_rays_give_nan():
    rays = np.tile([0.0, 0.6, 0.8], (2, 3, 1))
    assert np.isnan(nearest_point(RIG.centres_m[:2], rays, np.array([[1.0, 0, 1], [0, 0, 1]]))).all()


def test_no_points_give_no_points():
    assert nearest_point(RIG.centres_m, RAYS[:, :0], np.ones((4, 0, 33))).shape == (0, 33, 3)
