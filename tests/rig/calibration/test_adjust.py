from dataclasses import replace

import numpy as np
import pytest

from eightcount.motion.skeleton import Joint
from eightcount.rig.calibration.adjust import LAG, SHIFT, TURN, ZOOM, linearize
from eightcount.rig.calibration.body import ANKLES, HEELS, KNEES
from eightcount.rig.calibration.fit import LOOSE, TIGHT, Fit
from eightcount.rig.calibration.headset import HeadsetPath, with_headset
from eightcount.rig.calibration.pairs import link_cameras
from eightcount.rig.calibration.polish import Pictures
from eightcount.rig.calibration.views import make_view
from eightcount.rig.cameras import Rig
from tests.rig.scenes import WEBCAM, film, ring, walk

RIG = ring(0, 80, lags_s=(0, 0.012))
TRACKS = film(RIG, duration_s=8)


def start(lens):
    views = [make_view(name, track, lens) for name, track in TRACKS.items()]
    return Fit.start(views, link_cameras(views), frames=60)


def test_every_terms_derivatives_agree_with_its_cost():
    times_s, rng = np.arange(0, 8, 0.02), np.random.default_rng(0)
    fit = with_headset(start(None).with_biases(), HeadsetPath(times_s, walk(times_s)[:, Joint.NOSE]))
    shared, points = len(fit.free), fit.estimate.points_m.shape
    estimate = fit.estimate.moved(rng.normal(0, 0.003, shared), rng.normal(0, 0.01, points))
    for term in [*fit.terms(), Pictures.of(fit.keypoint_terms()[1], fit.estimate)]:
        # With the points all but fixed by damping, the last column is half the gradient by the shared unknowns.
        reduced = linearize(estimate, [term]).reduce(np.ones(shared, dtype=bool), 1e12)
        gradient = 2 * (reduced.parts.sum(axis=0) + reduced.prior)[:-1, -1]
        step = rng.normal(0, 1e-6, shared)
        step[: estimate.cameras.size].reshape(2, -1)[:, LAG] = 0  # its derivative is smoothed, on purpose
        higher, lower = (term.cost(estimate.moved(way * step, np.zeros(points))) for way in (1, -1))
        assert (higher - lower) / 2 == pytest.approx(gradient @ step, rel=1e-3)


def test_a_start_that_is_far_off_ends_at_the_true_cameras():
    near = start(WEBCAM)
    cameras = near.estimate.cameras.copy()
    cameras[1, TURN] += 0.1
    cameras[1, SHIFT] += 0.2
    cameras[1, LAG] += 0.05
    fit = Fit.start(near.views, cameras, frames=60).adjusted(LOOSE, rounds=6).adjusted(TIGHT, rounds=10)
    first, second = RIG.cameras
    np.testing.assert_allclose(fit.estimate.rotations[1], second.rotation @ first.rotation.T, atol=0.004)
    assert fit.estimate.cameras[1, [LAG, ZOOM]] == pytest.approx([0.012, 0], abs=0.002)


def test_a_keypoint_that_always_sits_beside_its_joint_is_put_down_to_bias():
    shifted = TRACKS["cam1"].keypoints_px + (np.arange(33) == Joint.L_KNEE)[:, None] * (0, 6)
    views = [
        make_view("cam0", TRACKS["cam0"], WEBCAM),
        make_view("cam1", replace(TRACKS["cam1"], keypoints_px=shifted), WEBCAM),
    ]
    fit = Fit.start(views, link_cameras(views), frames=60).with_biases().adjusted(TIGHT, rounds=10)
    lower_m = fit.estimate.biases_m[1, :, 1] - fit.estimate.biases_m[0, :, 1]
    assert lower_m.argmax() == KNEES[0]
    assert lower_m.max() == pytest.approx(6 * 4 / 900, rel=0.3)


@pytest.mark.parametrize("roll_deg", [0, 90])
def test_a_heel_that_strays_with_its_ankle_costs_less_than_one_that_strays_against_it(roll_deg):
    rig = Rig((RIG.cameras[0], RIG.cameras[1].nudged(roll_rad=np.radians(roll_deg))))
    views = [make_view(name, track, WEBCAM) for name, track in film(rig, duration_s=8).items()]
    fit = Fit.start(views, link_cameras(views), frames=30).adjusted(TIGHT, rounds=6)
    pictures = Pictures.of(fit.keypoint_terms()[1], fit.estimate)

    def cost(heel_way):
        step_m = np.zeros(fit.estimate.points_m.shape)
        step_m[:, ANKLES[0], 1], step_m[:, HEELS[0], 1] = 0.05, 0.15 * heel_way
        return pictures.cost(fit.estimate.moved(np.zeros(len(fit.free)), step_m))

    assert cost(1) < 0.7 * cost(-1)
