"""Fits the pose network's bias and noise to synthetic takes, and measures calibration on takes kept out of that.

`--fit` writes the models into the package. Filming needs `pip install moderngl` and
`pip install --no-deps anny==0.6.2`, and about ten CPU-minutes the first time.
"""

import sys
from itertools import pairwise

import numpy as np

from benchmarks.calibration import CACHE, errors
from benchmarks.calibration_takes import cached_takes
from eightcount.rig.calibration import detector_bias, detector_noise
from eightcount.rig.calibration.body import JOINTS, SWAP_SIDES
from eightcount.rig.calibration.detector_bias import describe_view, expected_bias, run_layers
from eightcount.rig.calibration.refusals import CalibrationRefusedError
from eightcount.rig.calibration.solve import calibrate
from eightcount.rig.calibration.terms import robust_gain
from eightcount.rig.cameras import Rig
from eightcount.rig.rays import nearest_point
from eightcount.vectors import squared

KEPT_OUT_SEEDS, TRAINING_SEEDS = range(10), range(10, 128)
PAIRS = ((0, 1), (2, 3), (4, 5), (1, 3))
# The bone that carries each of JOINTS.
CARRIERS = ["Head"] * 3 + [
    side + bone if bone else "Hips"
    for bone in ("Shoulder", "Arm", "ForeArm", None, "UpLeg", "Leg", "Foot", "Foot")
    for side in ("Left", "Right")
]
BIAS_WIDTH, NOISE_WIDTH = 192, 96
BATCH, EPOCHS, LEARNING_RATE, DECAY = 256, 25, 3e-3, 1.0
JOINT_NOISE_M = 0.012  # in use, the pose comes from two rough cameras
OUTLIER, NOISE_FLOOR = 1.2, 0.23  # hundredths of height


def true_joints_m(take):
    """The points, fixed to the figure's bones, on which the cameras agree on average."""
    rays = take.rig.rays(np.array([track.keypoints_px[:, JOINTS] for track in take.tracks.values()]))
    weights = confidence = np.array([track.confidence[:, JOINTS] for track in take.tracks.values()])
    for _ in range(4):
        agreed_m = nearest_point(take.rig.centres_m, rays, weights)
        miss_m = np.linalg.norm(np.cross(agreed_m - take.rig.centres_m[:, None, None], rays), axis=-1)
        weights = confidence / (1 + np.nan_to_num(miss_m / 0.03) ** 2)
    turns, heads_m = (np.stack([part[bone] for bone in CARRIERS], axis=1) for part in (take.turns, take.heads_m))
    on_bone_m = np.nanmedian(np.einsum("fjab,fja->fjb", turns, agreed_m - heads_m), axis=0)
    return heads_m + np.einsum("fjab,jb->fja", turns, on_bone_m)


def sightings(takes):
    """Each camera's (frames, joints, 3) points in its axes, and the (frames, joints, 2) errors of their keypoints."""
    for take in takes:
        joints_m = true_joints_m(take)
        for camera, track in zip(take.rig.cameras, take.tracks.values(), strict=True):
            found = np.isfinite(track.keypoints_px[:, 0, 0])
            points = joints_m[found] @ camera.rotation.T + camera.translation_m
            directions = camera.lens.normalize(track.keypoints_px[found][:, JOINTS])
            yield points, directions - points[..., :2] / points[..., 2:]


def examples(seen, rng):
    """Features, and (joints, 2) biases. Mirror images are marked in a last feature, as the network is lopsided."""
    features, biases = [], []
    for points, bias in seen:
        for mirrored in (0, 1, 0, 1):
            described, picture_from_crop = describe_view(points + rng.normal(0, JOINT_NOISE_M, points.shape))
            features.append(np.c_[described, np.full(len(points), mirrored)])
            biases.append(bias @ np.linalg.inv(picture_from_crop).mT)
            points, bias = points[:, SWAP_SIDES] * (-1, 1, 1), bias[:, SWAP_SIDES] * (-1, 1)
    return np.concatenate(features).astype("f4"), np.concatenate(biases).astype("f4")


def train(features, biases, width, rng):
    """AdamW on Cauchy's loss."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.02
    features, sizes = (features - mean) / spread, [features.shape[1], width, width, biases[0].size]
    layers = [rng.normal(0, size**-0.5, (size + 1, out)).astype("f4") for size, out in pairwise(sizes)]
    momenta, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = EPOCHS * len(features) // 2 // BATCH
    for step in range(1, steps + 1):
        rows = rng.integers(len(features), size=BATCH)
        outputs = run_layers(layers, features[rows] + 0.1 * rng.standard_normal((BATCH, sizes[0]), dtype="f4"))
        miss = outputs.pop().reshape(BATCH, -1, 2) - biases[rows]
        slope = (miss / (OUTLIER**2 + (miss**2).sum(axis=2, keepdims=True))).reshape(BATCH, -1)
        rate = LEARNING_RATE * (1 - step / steps) * min(1, step / 50)
        for layer, inputs, momentum, square in list(zip(layers, outputs, momenta, squares, strict=True))[::-1]:
            gradient = np.vstack([inputs.T @ slope, slope.sum(axis=0)])
            slope = slope @ layer[:-1].T * (inputs > 0)
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + DECAY * layer)
    # Fold the standardising into the first layer, and fix the mirror mark at 0.
    first = layers[0][:-1] / spread[:, None]
    return [np.vstack([first[:-1], layers[0][-1] - mean @ first]), *layers[1:]]


def fit_bias(seen, rng):
    layers = train(*examples(seen, rng), BIAS_WIDTH, rng)
    np.savez_compressed(detector_bias.WEIGHTS, *(layer.astype("f2") for layer in layers))


def fit_noise(seen, rng):
    """To what the bias leaves."""
    rest = [(points, error - expected_bias(points)) for points, error in seen]
    features, misses = examples(rest, rng)
    layers = train(features, np.log(np.hypot(misses, NOISE_FLOOR)), NOISE_WIDTH, rng)
    _, misses = examples([(points, error - np.median(error, axis=0)) for points, error in rest], rng)
    tamed = misses * robust_gain(squared(misses), OUTLIER)[..., None]
    correlation = np.corrcoef(tamed.reshape(len(tamed), -1).T)
    np.savez_compressed(detector_noise.WEIGHTS, *(part.astype("f2") for part in (correlation, *layers)))


def pair_results(takes, lenses_known):
    """(verdict, errors) for pairs of cameras 60 and 120 degrees apart; None for a refusal."""
    for take in takes:
        for pair in PAIRS:
            true = Rig(tuple(take.rig.cameras[number] for number in pair))
            tracks = {name: take.tracks[name] for name in true.names}
            lenses = {camera.name: camera.lens for camera in true.cameras} if lenses_known else None
            try:
                calibration = calibrate(tracks, take.height_m, lenses)
            except CalibrationRefusedError:
                yield None
            else:
                yield calibration.verdict, errors(calibration.rig, true, tracks, (0, 0))


def main():
    if "--fit" in sys.argv:
        rng = np.random.default_rng(0)
        seen = list(sightings(cached_takes(CACHE / "takes", TRAINING_SEEDS)))
        fit_bias(seen, rng)
        fit_noise(seen, rng)
        return
    takes = cached_takes(CACHE / "takes", KEPT_OUT_SEEDS)
    for known in (True, False):
        results = list(pair_results(takes, known))
        print(f"Synthetic, {'known' if known else 'unknown'} lenses: {results.count(None)} of {len(results)} refused")
        for good in (True, False):
            if judged := [figures for verdict, figures in filter(None, results) if verdict.good == good]:
                spans = {name: np.percentile([abs(row[name]) for row in judged], [50, 90]) for name in judged[0]}
                cells = ", ".join(f"{name} {median:.3f} / {high:.3f}" for name, (median, high) in spans.items())
                print(f"  {len(judged)} {'good' if good else 'rough'}, median / 90th percentile: {cells}")


if __name__ == "__main__":
    main()
