"""Every measure of a take, segment by segment, in units that a teacher can check."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.attendance import CHANCE_MATCH, Attendance, State
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.effort import Ratio, measure_effort
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import BodyPart, Criterion
from eightcount.scoring.shape import Shape, measure_shape
from eightcount.scoring.stability import measure_balance_m, measure_sway_deg
from eightcount.scoring.stretches import widened
from eightcount.scoring.tolerances import Scale, Tolerances

MIN_COUNTS_PER_SEGMENT = 2
TRUSTED_MATCH = 0.55
RECALLED_SEGMENTS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Measure:
    """(segments,) each. NaN where not measured."""

    raw: FloatArray
    lasting: FloatArray  # what is left of it when everything that noise could explain is taken away
    scale: Scale

    @property
    def typical(self) -> float:
        return float(_centre(self.raw, self.scale.scatter + self.scale.notable))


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
    readings: FloatArray  # (3, segments, measures): the latest values, their errors, and how far each is trusted


@dataclass(frozen=True, slots=True, eq=False)
class _Reading:
    raw: FloatArray
    scale: Scale
    error: FloatArray | float = 0.0
    trust: FloatArray | float = 1.0


def measure_take(
    pair: Pair,
    attendance: Attendance,
    lateness_s: FloatArray,
    tolerances: Tolerances,
    earlier: FloatArray | None = None,
) -> Measures:
    """An excerpt is judged together with the `earlier` readings of its take."""
    counts = pair.counts

    def where(*states: State) -> FloatArray:
        """Added to a measure, this hides the segments with too few such counts."""
        return np.where(counts.segment_sums(attendance.where(*states)) >= MIN_COUNTS_PER_SEGMENT, 0, np.nan)

    def unless_withheld(criterion: Criterion, kept: FloatArray) -> FloatArray:
        return kept + (np.nan if criterion in tolerances.withheld else 0)

    def ratio(of: Ratio, criterion: Criterion, scale: Scale) -> _Reading:
        return _Reading(of.log + unless_withheld(criterion, danced), scale, or_zero(of.error), trust)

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
    measures, readings = _lasting(
        [
            _Reading(lateness_s + danced, tolerances.lateness_s, trust=trust),
            _Reading(measure_sway_deg(posing) + 0 * balance_m, tolerances.sway_deg),
            _Reading(balance_m, tolerances.balance_m),
            ratio(power, Criterion.DYNAMICS, tolerances.power),
            ratio(effort.sharpness, Criterion.SHARPNESS, tolerances.sharpness),
            *(ratio(of, Criterion.SCALABILITY, tolerances.size) for of in (effort.size, *effort.limb_size.values())),
        ],
        earlier,
    )
    lateness, sway, balance, burst, sharpness, size, *limb_sizes = measures
    return Measures(
        lateness_s=lateness,
        size=size,
        power=burst,
        sharpness=sharpness,
        limb_size=dict(zip(effort.limb_size, limb_sizes, strict=True)),
        sway_deg=sway,
        balance_m=balance,
        angle_deg=Measure(angle_deg, angle_deg, tolerances.angle_deg),
        shape=shape,
        match=match,
        readings=readings,
    )


def _lasting(readings: list[_Reading], earlier: FloatArray | None) -> tuple[list[Measure], FloatArray]:
    """One segment is noisy and a take is not, so a segment differs from its take only beyond its own noise."""
    segments = len(readings[0].raw)
    table = np.empty((3, segments, len(readings)))
    for column, each in enumerate(readings):
        table[0, :, column], table[1, :, column], table[2, :, column] = each.raw, each.error, each.trust
    raw, error, trust = table = table if earlier is None else np.concatenate([earlier, table], axis=1)
    scatter = np.array([each.scale.scatter for each in readings])
    margin = scatter + 2 * error
    centre = _centre(raw, margin, trust)
    # The take itself is only as certain as its noise allows and its segments agree.
    disagreement = np.minimum(np.abs(raw - centre), scatter)
    variance = seen_mean((error / 2) ** 2 + disagreement**2, axis=0) / np.maximum(np.isfinite(raw).sum(axis=0), 1)
    lasting = _beyond(centre, np.sqrt(variance)) + trust * _beyond(raw - centre, margin)
    measures = [Measure(each.raw, lasting[-segments:, column], each.scale) for column, each in enumerate(readings)]
    return measures, table[:, -RECALLED_SEGMENTS:]


def _centre(values: FloatArray, margin: FloatArray | float, weights: FloatArray | float = 1.0) -> FloatArray:
    """Along the first axis, a mean that far-off segments cannot drag."""
    median = seen_median(values)
    return seen_mean(np.clip(values, median - margin, median + margin), axis=0, weights=weights)


def _beyond(values: FloatArray | float, margin: FloatArray | float) -> FloatArray:
    return np.asarray(np.sign(values) * np.maximum(np.abs(values) - margin, 0))
