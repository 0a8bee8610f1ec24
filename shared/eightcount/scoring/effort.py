"""Size, power and sharpness of movement, as log ratios of student to teacher. Negative is a shortfall.

Tracking noise reads as effort, so each ratio has two estimates. One compares the dancers' own energies, less their
noise. The other projects the noisier dancer onto the cleaner one: noise cannot inflate it, but any real difference in
style deflates it, so it counts only where the dancers differ by no more than noise.
"""

from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.scoring.body import LIMBS, PARTS
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.match import products
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import BodyPart
from eightcount.scoring.unseen import or_zero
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
    """Mean squares of one quantity, (segments, tips), for the cleaner and the noisier dancer."""

    clean: FloatArray
    noisy: FloatArray
    product: FloatArray
    clean_noise: FloatArray  # (tips,)
    noisy_noise: FloatArray
    floor: float


def measure_effort(pair: Pair, left_out: BoolArray) -> Effort:
    """`left_out` is (counts, 12): bones that are doing something else, whose effort cannot be compared."""
    pair = _smoothed_above_noise(pair)
    counts = pair.counts
    sign = 1 if pair.teacher.tip_noise.sum() <= pair.student.tip_noise.sum() else -1
    bodies = (pair.teacher, pair.student)[::sign]
    accelerations = pair.both(lambda body: body.acceleration)[::sign]
    hidden = 0 * accelerations[0] + np.where(counts.per_frame(left_out, len(pair.teacher)), np.nan, 0)[..., None]
    velocities = [each + hidden for each in pair.both(lambda body: body.velocity)[::sign]]
    places_m = [counts.about_segment_mean(each + hidden) for each in pair.both(lambda body: body.tips_m)[::sign]]

    def energies(clean: FloatArray, noisy: FloatArray, derivative: int, floor: float) -> _Energies:
        clean_energy, noisy_energy, product = counts.segment_means(products(clean, noisy)).swapaxes(0, 1)
        clean_noise, noisy_noise = (body.tip_noise_energy(derivative) for body in bodies)
        return _Energies(clean_energy, noisy_energy, product, clean_noise, noisy_noise, floor)

    place = energies(places_m[0], places_m[1], 0, SIZE_FLOOR)
    speed = energies(velocities[0], velocities[1], 1, SPEED_FLOOR)
    acceleration = energies(accelerations[0] + hidden, accelerations[1] + hidden, 2, ACCELERATION_FLOOR)
    # Tips that move clearly more than their noise count most.
    moving = np.maximum(speed.clean - speed.clean_noise, 0) + np.maximum(speed.noisy - 2 * speed.noisy_noise, 0)
    weights = moving / (moving + 2 * speed.noisy_noise + SPEED_FLOOR)
    # Independent values per tip and segment: three axes, over the upper half of the band.
    samples = 3 * min(pair.teacher.cutoffs_hz) * np.diff(counts.edges_s[counts.segment_edges])

    differing = np.max([_differing(each, weights, samples) for each in (place, speed, acceleration)], axis=0)
    size, mean_speed, mean_acceleration = (
        _ratio(each, weights, samples, differing) for each in (place, speed, acceleration)
    )
    peak = _peak_ratio(counts, velocities[0], velocities[1], speed, weights)

    limb_size = {}
    for limb in LIMBS:
        moved = (place.clean if sign == 1 else place.noisy)[:, PARTS[limb][-1]] > MIN_LIMB_SIZE_M**2
        limb_weights = weights * moved[:, None] * np.isin(np.arange(weights.shape[1]), PARTS[limb])
        ratio = _ratio(place, limb_weights, samples, differing)
        limb_size[limb] = Ratio(sign * ratio.log, ratio.error)
    return Effort(
        size=Ratio(sign * size.log, size.error),
        power=Ratio(sign * (peak - (1 - BURST_SHARE) * size.log - BURST_SHARE * mean_speed.log), mean_speed.error),
        sharpness=Ratio(sign * (mean_acceleration.log - mean_speed.log), mean_acceleration.error),
        limb_size=limb_size,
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
    return np.asarray(np.sqrt(2 * _pooled(weights * per_tip, weights) / (or_zero(weights).sum(axis=1) * samples)))


def _levels(energies: _Energies, weights: FloatArray) -> FloatArray:
    """The cleaner dancer's energy, the noisier one's and their product, pooled over the tips and free of noise."""
    per_tip = (energies.clean - energies.clean_noise, energies.noisy - energies.noisy_noise, energies.product)
    return np.maximum(_pooled(np.array(per_tip), weights), 0) + energies.floor


def _differing(energies: _Energies, weights: FloatArray, samples: FloatArray) -> FloatArray:
    """Per segment, from 0 to 1: how clearly one dancer does what the other does not, beyond noise."""
    clean, noisy, product = _levels(energies, weights)
    by_chance = _chance(energies.noisy_noise**2 + energies.clean_noise**2, weights, samples)
    by_segment = (noisy - product**2 / clean) / (by_chance + 1e-12)
    by_take = np.nansum(np.minimum(by_segment, 4)) / np.sqrt(max(np.isfinite(by_segment).sum(), 1))
    return np.asarray(1 - (2 / np.maximum(by_segment, max(by_take, 2))) ** 2)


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
    clean_speed2 = seen_mean(squared(clean) - speed.clean_noise, weights=frame_weights)
    noisy_speed2 = seen_mean(squared(noisy) - speed.noisy_noise, weights=frame_weights)
    # Noise makes peaks of its own. Of what the cleaner dancer does not predict, noise's share is taken away.
    extra_noise = np.maximum(speed.noisy_noise - speed.clean_noise, 0)
    per_tip = frame_weights * (4 * squared(noisy) - 2 * extra_noise) * extra_noise / 3
    noise_variance = seen_mean(per_tip, weights=frame_weights) / (frame_weights.sum(axis=1) + 1e-12)

    ratios = np.full(len(weights), np.nan)
    columns = np.c_[clean_speed2, noisy_speed2, noise_variance]
    for segment, frames in enumerate(np.split(columns, counts.edges[counts.segment_edges])[1:-1]):
        ours, theirs, noise = frames[np.isfinite(frames).all(axis=1)].T
        if len(ours):
            predicted = theirs.mean() + (ours - ours.mean()) * np.mean((ours - ours.mean()) * theirs) / (
                ours.var() + 1e-12
            )
            real_share = np.clip(1 - noise.mean() / (np.var(theirs - predicted) + 1e-12), 0, 1)
            ratios[segment] = 0.5 * np.log(_peak(predicted + np.sqrt(real_share) * (theirs - predicted)) / _peak(ours))
    return ratios


def _peak(speed2: FloatArray) -> float:
    return max(float(np.sort(speed2)[int(len(speed2) * (1 - PEAK_SHARE)) :].mean()), 0) + SPEED_FLOOR
