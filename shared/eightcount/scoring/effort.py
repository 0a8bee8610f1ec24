"""Size, power and sharpness of movement, as log ratios of student to teacher. Negative is a shortfall.

Tracking noise reads as effort, so each ratio has two estimates. One compares the dancers' own energies, less their
noise. The other projects the noisier dancer onto the cleaner one: noise cannot inflate it, but any real difference in
style deflates it, so it counts only where the dancers differ by no more than noise.
"""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.scoring.body import CUTOFF_HZ, FPS, LIMBS, PARTS, squared
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import BodyPart

# Squared metres, m/s and m/s² added to both dancers, so that the ratio of two tiny moves stays near 1.
SIZE_FLOOR, SPEED_FLOOR, ACCELERATION_FLOOR = 0.006**2, 0.03**2, 0.25**2
PEAK_SHARE = 0.15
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
    power: Ratio  # peak speed for that size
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
    counts = pair.counts
    sign = 1 if pair.teacher.tip_noise.sum() <= pair.student.tip_noise.sum() else -1
    bodies = (pair.teacher, pair.student)[::sign]
    accelerations = pair.both(lambda body: np.gradient(body.velocity, axis=0) * FPS)[::sign]
    hidden = 0 * accelerations[0] + np.where(counts.per_frame(left_out, len(pair.teacher)), np.nan, 0)[..., None]
    velocities = [each + hidden for each in pair.both(lambda body: body.velocity)[::sign]]
    places_m = [counts.about_segment_mean(each + hidden) for each in pair.both(lambda body: body.tips_m)[::sign]]

    def energies(clean: FloatArray, noisy: FloatArray, derivative: int, floor: float) -> _Energies:
        products = (squared(clean), squared(noisy), np.einsum("ftk,ftk->ft", clean, noisy))
        clean_energy, noisy_energy, product = (counts.segment_means(each) for each in products)
        clean_noise, noisy_noise = (body.tip_noise_energy(derivative) for body in bodies)
        return _Energies(clean_energy, noisy_energy, product, clean_noise, noisy_noise, floor)

    place = energies(places_m[0], places_m[1], 0, SIZE_FLOOR)
    speed = energies(velocities[0], velocities[1], 1, SPEED_FLOOR)
    acceleration = energies(accelerations[0] + hidden, accelerations[1] + hidden, 2, ACCELERATION_FLOOR)
    # Tips that move clearly more than their noise count most.
    moving = np.maximum(speed.clean - speed.clean_noise, 0) + np.maximum(speed.noisy - 2 * speed.noisy_noise, 0)
    weights = moving / (moving + 2 * speed.noisy_noise + SPEED_FLOOR)
    # Independent values per tip and segment: three axes, over the upper half of the band.
    samples = 3 * CUTOFF_HZ * np.diff(counts.edges_s[counts.segment_edges])

    differing = np.max([_differing(each, weights, samples) for each in (place, speed, acceleration)], axis=0)
    size, mean_speed, mean_acceleration = (
        _ratio(each, weights, samples, differing) for each in (place, speed, acceleration)
    )
    own_peak, projected_peak = _peak_ratios(counts, velocities[0], velocities[1], speed, weights)
    peak = differing * own_peak + (1 - differing) * projected_peak

    limb_size = {}
    for limb in LIMBS:
        moved = (place.clean if sign == 1 else place.noisy)[:, PARTS[limb][-1]] > MIN_LIMB_SIZE_M**2
        limb_weights = weights * moved[:, None] * np.isin(np.arange(weights.shape[1]), PARTS[limb])
        ratio = _ratio(place, limb_weights, samples, differing)
        limb_size[limb] = Ratio(sign * ratio.log, ratio.error)
    return Effort(
        size=Ratio(sign * size.log, size.error),
        power=Ratio(sign * (peak - size.log), 2 * mean_speed.error),
        sharpness=Ratio(sign * (mean_acceleration.log - mean_speed.log), mean_acceleration.error),
        limb_size=limb_size,
    )


def _pooled(per_tip: FloatArray, weights: FloatArray) -> FloatArray:
    return seen_mean(per_tip + 0 * weights, weights=weights)


def _chance(products: FloatArray, weights: FloatArray, samples: FloatArray) -> FloatArray:
    """How far a pooled mean of products strays by chance, given the product of its factors' energies."""
    return np.asarray(np.sqrt(2 * _pooled(weights * products, weights) / (np.nansum(weights, axis=1) * samples)))


def _levels(energies: _Energies, weights: FloatArray) -> list[FloatArray]:
    """The cleaner dancer's energy, the noisier one's and their product, pooled over the tips and free of noise."""
    per_tip = (energies.clean - energies.clean_noise, energies.noisy - energies.noisy_noise, energies.product)
    return [np.maximum(_pooled(each, weights), 0) + energies.floor for each in per_tip]


def _differing(energies: _Energies, weights: FloatArray, samples: FloatArray) -> FloatArray:
    """Per segment, from 0 to 1: how clearly one dancer does what the other does not, beyond noise."""
    clean, noisy, product = _levels(energies, weights)
    by_chance = _chance(energies.noisy_noise**2 + energies.clean_noise**2, weights, samples)
    return np.asarray(np.maximum(1 - (2 * by_chance / np.maximum(noisy - product**2 / clean, 1e-12)) ** 2, 0))


def _ratio(energies: _Energies, weights: FloatArray, samples: FloatArray, differing: FloatArray) -> Ratio:
    """The noisier dancer's amplitude over the cleaner one's."""
    clean, noisy, product = _levels(energies, weights)
    projected = np.log(product / clean)
    log = projected + differing * np.maximum(0.5 * np.log(noisy / clean) - projected, 0)
    # The dance is slower than most of the noise, so they mix less than their energies suggest.
    mixed = energies.clean * energies.noisy_noise / 4
    own = ((0.3 + 0.7 * differing[:, None]) * energies.noisy_noise / 2) ** 2 + energies.clean_noise**2
    return Ratio(log, _chance(mixed + own, weights, samples) / clean)


def _peak_ratios(
    counts: Counts, clean: FloatArray, noisy: FloatArray, speed: _Energies, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Per segment, log ratios of speed: in each dancer's own fastest frames, and along the cleaner one's."""
    frame_weights = counts.per_frame(np.nan_to_num(weights)[counts.segment_of], len(clean))
    per_tip = (squared(clean) - speed.clean_noise, squared(noisy) - speed.noisy_noise, np.sum(clean * noisy, axis=-1))
    whole_body = np.stack([seen_mean(each, weights=frame_weights) for each in per_tip], axis=1)
    peaks = np.full((len(weights), 3), np.nan)
    for segment, frames in enumerate(np.split(whole_body, counts.edges[counts.segment_edges])[1:-1]):
        if len(seen := frames[np.isfinite(frames[:, 0])]):
            fastest = np.argsort(seen[:, :2], axis=0)[int(len(seen) * (1 - PEAK_SHARE)) :, [0, 1, 0]]
            peaks[segment] = np.take_along_axis(seen, fastest, axis=0).mean(axis=0)
    clean_peak, noisy_peak, product = np.maximum(peaks, 0).T + SPEED_FLOOR
    return 0.5 * np.log(noisy_peak / clean_peak), np.log(product / clean_peak)
