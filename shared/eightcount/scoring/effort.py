"""Size, power and sharpness of movement, as log ratios of student to teacher. Negative is a shortfall.

Tracking noise reads as effort, so each ratio has two estimates. One compares the dancers' own energies, less their
noise. The other projects the noisier dancer onto the cleaner one: noise cannot inflate it, but any real difference in
style deflates it, so it counts only where the dancers differ by no more than noise.
"""

from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.unseen import or_zero
from eightcount.scoring.body import LIMBS, LOWER, PARTS, Bone
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.match import products
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import BodyPart
from eightcount.vectors import squared

# Squared metres, m/s and m/s² added to both dancers, so that the ratio of two tiny moves stays near 1.
SIZE_FLOOR, SPEED_FLOOR, ACCELERATION_FLOOR = 0.006**2, 0.03**2, 0.25**2
PEAK_SHARE = 0.15
# Softening slows the peaks and the mean alike, so power is mostly how far the peaks stand out from the mean.
BURST_SHARE = 0.6
LOWER_CUTOFFS_HZ = (3.6, 2.9, 2.3)
MAX_NOISE_SHARE = 0.5
# A limb is judged by itself only where the teacher moves it this far.
MIN_LIMB_SIZE_M = 0.06

_IN_LIMB = np.array([[bone in PARTS[limb] for bone in Bone] for limb in LIMBS])


@dataclass(frozen=True, slots=True, eq=False)
class Ratio:
    """(segments,) each. NaN where not measured."""

    log: FloatArray
    error: FloatArray  # the standard error that tracking noise gives it


@dataclass(frozen=True, slots=True, eq=False)
class Effort:
    size: Ratio  # how far the joints stray from their mean place
    power: Ratio  # peak speed for that size and mean speed
    sharpness: Ratio  # acceleration for that speed
    limb_size: dict[BodyPart, Ratio]


@dataclass(frozen=True, slots=True, eq=False)
class _Energies:
    """Mean squares, (segments, tips), for the cleaner and the noisier dancer. A first axis may hold several kinds."""

    clean: FloatArray
    noisy: FloatArray
    product: FloatArray
    clean_noise: FloatArray  # (1, tips)
    noisy_noise: FloatArray
    floor: FloatArray  # (1,)

    def __getitem__(self, kind: int) -> "_Energies":
        return _Energies(*(getattr(self, each.name)[kind] for each in fields(self)))


def measure_effort(pair: Pair, left_out: BoolArray) -> Effort:
    """`left_out` is (counts, 12): bones that are doing something else, whose effort cannot be compared."""
    pair = _smoothed_above_noise(pair)
    counts = pair.counts
    sign = 1 if pair.teacher.tip_noise.sum() <= pair.student.tip_noise.sum() else -1
    bodies = (pair.teacher, pair.student)[::sign]
    accelerations = pair.both(lambda body: body.acceleration)[::sign]
    hidden = accelerations[0] * np.where(counts.per_frame(left_out, len(pair.teacher)), np.nan, 0)[..., None]
    velocities = [each + hidden for each in pair.both(lambda body: body.velocity)[::sign]]
    places_m = [counts.about_segment_mean(each + hidden) for each in pair.both(lambda body: body.tips_m)[::sign]]

    kinds = (places_m, velocities, [each + hidden for each in accelerations])
    clean, noisy, product = np.array([counts.segment_means(products(*each)) for each in kinds]).transpose(2, 0, 1, 3)
    clean_noise, noisy_noise = (np.array([[body.tip_noise_energy(each)] for each in range(3)]) for body in bodies)
    floors = np.array([[SIZE_FLOOR], [SPEED_FLOOR], [ACCELERATION_FLOOR]])
    energies = _Energies(clean, noisy, product, clean_noise, noisy_noise, floors)
    place, speed = energies[0], energies[1]
    # Tips that move clearly more than their noise count most.
    moving = np.maximum(speed.clean - speed.clean_noise, 0) + np.maximum(speed.noisy - 2 * speed.noisy_noise, 0)
    weights = moving / (moving + 2 * speed.noisy_noise + SPEED_FLOOR)
    # Independent values per tip and segment: three axes, over the upper half of the band.
    samples = 3 * min(pair.teacher.cutoffs_hz) * np.diff(counts.edges_s[counts.segment_edges])

    differing = _differing(energies, weights, samples).max(axis=0)
    whole = _ratio(energies, weights, samples, differing)
    (size, mean_speed, mean_acceleration), errors = whole.log, whole.error
    peak = _peak_ratio(counts, velocities[0], velocities[1], speed, weights)

    moved = (place.clean if sign == 1 else place.noisy)[:, LOWER].T > MIN_LIMB_SIZE_M**2
    limbs = _ratio(place, weights * moved[..., None] * _IN_LIMB[:, None], samples, differing)
    return Effort(
        size=Ratio(sign * size, errors[0]),
        power=Ratio(sign * (peak - (1 - BURST_SHARE) * size - BURST_SHARE * mean_speed), errors[1]),
        sharpness=Ratio(sign * (mean_acceleration - mean_speed), errors[2]),
        limb_size={limb: Ratio(sign * limbs.log[row], limbs.error[row]) for row, limb in enumerate(LIMBS)},
    )


def _smoothed_above_noise(pair: Pair) -> Pair:
    """Small, slow moves leave nothing but noise in the upper frequencies, so those are dropped for both dancers."""
    cleaner = min((pair.teacher, pair.student), key=lambda body: body.tip_noise.sum())
    smoothed = pair
    for cutoff_hz in LOWER_CUTOFFS_HZ:
        body = smoothed.teacher if cleaner is pair.teacher else smoothed.student
        signal = or_zero(seen_mean(squared(body.acceleration), axis=0))
        noise = np.maximum(smoothed.teacher.tip_noise_energy(2), smoothed.student.tip_noise_energy(2))
        if np.sum(signal * noise) <= MAX_NOISE_SHARE * np.sum(signal**2):
            break
        smoothed = replace(pair, teacher=pair.teacher.smoothed(cutoff_hz), student=pair.student.smoothed(cutoff_hz))
    return smoothed


def _pooled(per_tip: FloatArray, weights: FloatArray) -> FloatArray:
    return seen_mean(per_tip, weights=weights)


def _chance(per_tip: FloatArray, weights: FloatArray, samples: FloatArray) -> FloatArray:
    """How far a pooled mean of products strays by chance, given the product of its factors' energies."""
    return np.asarray(np.sqrt(2 * _pooled(weights * per_tip, weights) / (or_zero(weights).sum(axis=-1) * samples)))


def _levels(energies: _Energies, weights: FloatArray) -> list[FloatArray]:
    """The cleaner dancer's energy, the noisier one's and their product, pooled over the tips and free of noise."""
    per_tip = (energies.clean - energies.clean_noise, energies.noisy - energies.noisy_noise, energies.product)
    return [np.maximum(_pooled(each, weights), 0) + energies.floor for each in per_tip]


def _differing(energies: _Energies, weights: FloatArray, samples: FloatArray) -> FloatArray:
    """Per segment, from 0 to 1: how clearly one dancer does what the other does not, beyond noise."""
    clean, noisy, product = _levels(energies, weights)
    by_chance = _chance(energies.noisy_noise**2 + energies.clean_noise**2, weights, samples)
    by_segment = (noisy - product**2 / clean) / (by_chance + 1e-12)
    measured = np.maximum(np.isfinite(by_segment).sum(axis=-1, keepdims=True), 1)
    by_take = or_zero(np.minimum(by_segment, 4)).sum(axis=-1, keepdims=True) / np.sqrt(measured)
    return np.asarray(1 - (2 / np.maximum(by_segment, np.maximum(by_take, 2))) ** 2)


def _ratio(energies: _Energies, weights: FloatArray, samples: FloatArray, differing: FloatArray) -> Ratio:
    """The noisier dancer's amplitude over the cleaner one's."""
    clean, noisy, product = _levels(energies, weights)
    projected = np.log(product / clean)
    log = projected + differing * np.maximum(0.5 * np.log(noisy / clean) - projected, 0)
    # The dance is slower than most of the noise, so they mix less than their energies suggest.
    mixed = energies.clean * energies.noisy_noise / 4
    own = ((0.3 + 0.7 * differing[:, None]) * energies.noisy_noise / 2) ** 2 + energies.clean_noise**2
    return Ratio(log, _chance(mixed + own, weights, samples) / clean)


def _peak_ratio(
    counts: Counts, clean: FloatArray, noisy: FloatArray, speed: _Energies, weights: FloatArray
) -> FloatArray:
    """Per segment, the log ratio of the whole body's speed in each dancer's own fastest frames."""
    frame_weights = counts.per_frame(or_zero(weights)[counts.segment_of], len(clean))
    noisy2 = squared(noisy)
    clean_speed2 = seen_mean(squared(clean) - speed.clean_noise, weights=frame_weights)
    noisy_speed2 = seen_mean(noisy2 - speed.noisy_noise, weights=frame_weights)
    # Noise makes peaks of its own. Of what the cleaner dancer does not predict, noise's share is taken away.
    extra_noise = np.maximum(speed.noisy_noise - speed.clean_noise, 0)
    per_tip = frame_weights * (4 * noisy2 - 2 * extra_noise) * extra_noise / 3
    noise_variance = seen_mean(per_tip, weights=frame_weights) / (frame_weights.sum(axis=1) + 1e-12)

    ratios = np.full(len(weights), np.nan)
    columns = np.array([clean_speed2, noisy_speed2, noise_variance])
    seen = np.isfinite(columns.sum(axis=0))
    for segment, (start, stop) in enumerate(pairwise(counts.edges[counts.segment_edges])):
        ours, theirs, noise = columns[:, start:stop][:, seen[start:stop]]
        if frames := len(ours):
            varying = ours - ours.sum() / frames
            predicted = theirs.sum() / frames + varying * (varying @ theirs) / (varying @ varying + 1e-12 * frames)
            rest = theirs - predicted
            real_share = min(max(1 - noise.sum() / (rest @ rest + 1e-12 * frames), 0), 1)
            ratios[segment] = 0.5 * np.log(_peak(predicted + np.sqrt(real_share) * rest) / _peak(ours))
    return ratios


def _peak(speed2: FloatArray) -> float:
    return max(float(np.sort(speed2)[int(len(speed2) * (1 - PEAK_SHARE)) :].mean()), 0) + SPEED_FLOOR
