"""Every measure of a take, segment by segment, in units that a teacher can check."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.attendance import CHANCE_MATCH, Attendance, State
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.effort import Ratio, measure_effort
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import BodyPart, Criterion
from eightcount.scoring.shape import Shape, measure_shape
from eightcount.scoring.stability import measure_balance_m, measure_sway_deg
from eightcount.scoring.stretches import widened
from eightcount.scoring.tolerances import Scale, Tolerances
from eightcount.scoring.unseen import or_zero, seen_median

MIN_COUNTS_PER_SEGMENT = 2
TRUSTED_MATCH = 0.55
RECALLED_SEGMENTS = 8

# Per measure, (3, segments): the values of a take's latest segments, their errors, and how far each is trusted.
Readings = dict[Hashable, FloatArray]


@dataclass(frozen=True, slots=True, eq=False)
class Measure:
    """(segments,) each. NaN where not measured."""

    raw: FloatArray
    lasting: FloatArray  # what is left of it when everything that noise could explain is taken away
    scale: Scale

    @property
    def typical(self) -> float:
        return _centre(self.raw, self.scale.scatter + self.scale.notable)


@dataclass(frozen=True, slots=True, eq=False)
class Measures:
    lateness_s: Measure
    size: Measure
    power: Measure
    sharpness: Measure
    limb_size: dict[BodyPart, Measure]
    sway_deg: Measure
    balance_m: Measure
    angle_deg: Measure
    shape: Shape
    match: FloatArray
    readings: Readings


def measure_take(
    pair: Pair, attendance: Attendance, lateness_s: FloatArray, tolerances: Tolerances, earlier: Readings | None = None
) -> Measures:
    """An excerpt is judged together with the `earlier` segments of its take."""
    counts = pair.counts
    readings: Readings = {}

    def measure(
        name: Hashable, raw: FloatArray, scale: Scale, error: FloatArray | float = 0.0, trust: FloatArray | float = 1.0
    ) -> Measure:
        known = np.empty((3, len(raw)))
        known[0], known[1], known[2] = raw, or_zero(np.asarray(error)) + 0 * raw, trust
        if earlier:
            known = np.concatenate([earlier[name], known], axis=1)
        readings[name] = known[:, -RECALLED_SEGMENTS:]
        return Measure(raw, _lasting(*known, scatter=scale.scatter)[-len(raw) :], scale)

    def where(*states: State) -> FloatArray:
        """Added to a measure, this hides the segments with too few such counts."""
        return np.where(counts.segment_sums(attendance.where(*states)) >= MIN_COUNTS_PER_SEGMENT, 0, np.nan)

    def unless_withheld(criterion: Criterion, kept: FloatArray) -> FloatArray:
        return kept + (np.nan if criterion in tolerances.withheld else 0)

    def ratio(of: Ratio, criterion: Criterion, scale: Scale, part: BodyPart = BodyPart.WHOLE_BODY) -> Measure:
        return measure((criterion, part), of.log + unless_withheld(criterion, danced), scale, of.error, trust)

    danced = where(State.DANCED)
    match = counts.segment_means_of_counts(attendance.match)
    # Where the two hardly do the same move, comparing how they do it says little.
    trust = np.interp(or_zero(match), (CHANCE_MATCH, TRUSTED_MATCH), (0.05, 1))
    posed = (State.DANCED, State.HELD)
    # Stopping and joining in again take a count, which says nothing of how the steps are danced.
    clear = ~widened(attendance.where(State.STILL))
    shape = measure_shape(pair.only(clear & attendance.joined), tolerances.angle_deg)
    posing = pair.only(clear & attendance.where(*posed))
    effort = measure_effort(posing, shape.wrong_bones)
    # Rounding off a move also lowers its peak speed. What the softness explains is not charged twice.
    softness = (
        -(effort.sharpness.log + 2 * effort.sharpness.error) * tolerances.power.worst / tolerances.sharpness.worst
    )
    explained = np.clip(effort.power.log + softness, 0, np.maximum(-effort.power.log, 0))
    power = Ratio(effort.power.log + explained, effort.power.error)
    balance_m = measure_balance_m(posing) + unless_withheld(Criterion.STABILITY, where(*posed))

    part_deg = counts.segment_means_of_counts(np.stack(list(shape.fault_deg.values()), axis=1))
    angle_deg = (seen_mean(part_deg) + np.fmax.reduce(part_deg, axis=1)) / 2 + where(*posed, State.OTHER_STEPS)
    return Measures(
        lateness_s=measure("lateness", lateness_s + danced, tolerances.lateness_s, trust=trust),
        size=ratio(effort.size, Criterion.SCALABILITY, tolerances.size),
        power=ratio(power, Criterion.DYNAMICS, tolerances.power),
        sharpness=ratio(effort.sharpness, Criterion.SHARPNESS, tolerances.sharpness),
        limb_size={
            limb: ratio(of, Criterion.SCALABILITY, tolerances.size, limb) for limb, of in effort.limb_size.items()
        },
        sway_deg=measure("sway", measure_sway_deg(posing) + 0 * balance_m, tolerances.sway_deg),
        balance_m=measure("balance", balance_m, tolerances.balance_m),
        angle_deg=Measure(angle_deg, angle_deg, tolerances.angle_deg),
        shape=shape,
        match=match,
        readings=readings,
    )


def _lasting(raw: FloatArray, error: FloatArray, trust: FloatArray, *, scatter: float) -> FloatArray:
    """One segment is noisy and a take is not, so a segment differs from its take only beyond its own noise."""
    margin = scatter + 2 * error
    centre = _centre(raw, margin, trust)
    # The take itself is only as certain as its noise allows and its segments agree.
    disagreement = np.minimum(np.abs(raw - centre), scatter)
    centre_error = np.sqrt(seen_mean((error / 2) ** 2 + disagreement**2) / max(np.isfinite(raw).sum(), 1))
    return _beyond(centre, centre_error) + trust * _beyond(raw - centre, margin)


def _centre(values: FloatArray, margin: FloatArray | float, weights: FloatArray | float = 1.0) -> float:
    """A mean that far-off segments cannot drag."""
    if not np.isfinite(values).any():
        return np.nan
    median = seen_median(values)
    return float(seen_mean(np.minimum(np.maximum(values, median - margin), median + margin), weights=weights))


def _beyond(values: FloatArray | float, margin: FloatArray | float) -> FloatArray:
    return np.asarray(np.sign(values) * np.maximum(np.abs(values) - margin, 0))
