"""The faults that last beyond the noise, worst first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring import wording
from eightcount.scoring.attendance import Attendance, State
from eightcount.scoring.body import LIMBS
from eightcount.scoring.counts import Counts, seen_mean
from eightcount.scoring.criteria import TOO_BIG_WEIGHT
from eightcount.scoring.measures import Measure, Measures
from eightcount.scoring.review import BodyPart, Criterion, Fault, Finding
from eightcount.scoring.stretches import persistent, stretches

MAX_FINDINGS = 10
# A recording that is cut off by less than this is only noted.
CUT_OFF_SHARE = 0.2
# Lateness from this share of a count on is told in counts.
WHOLE_COUNT = 0.75
# A limb is named when its size is off by this much more than the other limbs' are, as a log ratio.
LIMB_APART = 0.15
# A fault that runs through most of a take is told from this share of what one passage would need.
HABIT_SHARE = 0.7
MIN_HABIT_SEGMENTS = 4
# Points lost, after the head: under the first a finding may be dropped, and over the second one may be added.
EXCUSED_POINTS, NOTABLE_POINTS = 1.0, 2.5


@dataclass(frozen=True, slots=True)
class _Found:
    fault: Fault
    rows: range  # counts
    amount: float
    points_lost: float  # per count
    part: BodyPart = BodyPart.WHOLE_BODY
    hint: str = ""


def find_faults(
    counts: Counts,
    attendance: Attendance,
    measures: Measures,
    measured: Mapping[Criterion, FloatArray],
    corrected: Mapping[Criterion, FloatArray],
    *,
    mirrored: bool,
) -> tuple[Finding, ...]:
    """`measured` and `corrected` are the segments' scores before and after the head, which the findings follow."""
    graded = [
        *_timing(counts, measures.lateness_s),
        *_shapes(attendance, measures),
        *_sizes(counts, measures),
        *_lasting(counts, measures.power, -1, Fault.WEAKER),
        *_lasting(counts, measures.sharpness, -1, Fault.SOFTER),
        *_lasting(counts, measures.sway_deg, 1, Fault.SWAY),
        *_lasting(counts, measures.balance_m, 1, Fault.OFF_BALANCE),
    ]
    graded = list(_upheld(counts, graded, measured, corrected))
    found = [*_lapses(attendance), *graded, *_uncovered(counts, graded, measures, measured, corrected)]
    found.sort(key=lambda each: -each.points_lost * np.sqrt(len(each.rows)))
    return tuple(_finding(counts, each, mirrored) for each in found[:MAX_FINDINGS])


def own_side(part: BodyPart, mirrored: bool) -> BodyPart:
    """The student's body part that danced this part of the teacher's."""
    sides = {"left": "right", "right": "left"}
    side, _, limb = part.partition("_")
    return BodyPart(f"{sides[side]}_{limb}") if mirrored and side in sides else part


def _finding(counts: Counts, found: _Found, mirrored: bool) -> Finding:
    part, numbers = own_side(found.part, mirrored), counts.numbers(found.rows)
    phrase = wording.PHRASES[found.fault]
    amount = phrase.shown(found.amount)
    start_s, end_s = counts.span_s(found.rows)
    text = wording.finding_text(found.fault, part, numbers, amount, found.hint)
    return Finding(phrase.criterion, found.fault, part, numbers, start_s, end_s, amount, phrase.unit, text)


def _upheld(
    counts: Counts,
    found: list[_Found],
    measured: Mapping[Criterion, FloatArray],
    corrected: Mapping[Criterion, FloatArray],
) -> Iterator[_Found]:
    """What the head puts down to noise or style is not told, and the rest is ranked by what it now costs."""
    for each in found:
        criterion, segments = wording.PHRASES[each.fault].criterion, counts.segment_of[each.rows]
        before, after = (10 - float(seen_mean(scores[criterion][segments])) for scores in (measured, corrected))
        if not after < min(before / 2, EXCUSED_POINTS):
            yield replace(each, points_lost=min(each.points_lost + np.nan_to_num(after - before), 9))


def _uncovered(
    counts: Counts,
    told: list[_Found],
    measures: Measures,
    measured: Mapping[Criterion, FloatArray],
    corrected: Mapping[Criterion, FloatArray],
) -> Iterator[_Found]:
    """What the measures saw but put down to noise, and the head took points for. The amount is still as measured."""
    for fault, measure, sign in (
        (Fault.WEAKER, measures.power, -1),
        (Fault.SOFTER, measures.sharpness, -1),
        (Fault.SMALLER, measures.size, -1),
        (Fault.SWAY, measures.sway_deg, 1),
    ):
        criterion = wording.PHRASES[fault].criterion
        lost = 10 - corrected[criterion]
        evidence = np.minimum(lost - NOTABLE_POINTS, measured[criterion] - corrected[criterion])
        for each in told:
            if wording.PHRASES[each.fault].criterion is criterion:
                evidence[counts.segment_of[each.rows]] = -10
        for segments in stretches(persistent(evidence, NOTABLE_POINTS / 2)):
            amount = float(seen_mean(measure.raw[segments]))
            if sign * amount > 0 and wording.PHRASES[fault].shown(amount):
                yield _Found(fault, counts.rows(segments), amount, float(seen_mean(lost[segments])))


def _lapses(attendance: Attendance) -> Iterator[_Found]:
    joined = np.flatnonzero(attendance.joined)
    due = np.flatnonzero(attendance.due)
    still = attendance.where(State.STILL)
    for rows in stretches(attendance.where(State.OTHER_STEPS)):
        if attendance.other_side[rows.start]:
            yield _Found(Fault.OTHER_SIDE, rows, len(rows), 9)
        else:
            yield _Found(Fault.FORGOT, rows, len(rows), 9, hint=wording.OTHER_STEPS)
    for rows in stretches(still):
        if rows.start < joined[0]:
            yield _Found(Fault.STARTED_LATE, rows, len(rows), 9)
        elif rows.start < joined[-1]:
            yield _Found(Fault.FORGOT, rows, len(rows), 9, hint=wording.STOOD_STILL)
    rest = range(due[due > joined[-1]].min(initial=due[-1] + 1), due[-1] + 1)
    if still[rest].any() or len(rest) >= CUT_OFF_SHARE * len(due):
        yield _Found(Fault.STOPPED_EARLY, rest, len(rest), 9)


def _timing(counts: Counts, lateness_s: Measure) -> Iterator[_Found]:
    for sign, fault, whole in ((1, Fault.LATE, Fault.COUNTS_BEHIND), (-1, Fault.EARLY, Fault.COUNTS_AHEAD)):
        in_counts = sign * lateness_s.raw / counts.count_s
        for segments in stretches(in_counts >= WHOLE_COUNT):
            yield _Found(whole, counts.rows(segments), sign * float(in_counts[segments].mean()), 9)
        lasting = np.where(in_counts >= WHOLE_COUNT, -np.inf, lateness_s.lasting * sign) * sign
        yield from _lasting(counts, Measure(lateness_s.raw, lasting, lateness_s.scale), sign, fault)


def _shapes(attendance: Attendance, measures: Measures) -> Iterator[_Found]:
    shape, scale = measures.shape, measures.angle_deg.scale
    for part, wrong in shape.wrong.items():
        for rows in stretches(wrong & attendance.where(State.DANCED, State.HELD)):
            if np.isfinite(shape.fault_deg[part][rows]).sum() < 2:
                continue
            hint = ""
            if part in LIMBS:
                higher_m, straighter_deg = (
                    float(seen_mean(of[part][rows])) for of in (shape.higher_m, shape.straighter_deg)
                )
                hint = wording.shape_hint(higher_m, straighter_deg)
            points_lost = 10 - float(scale.score(seen_mean(shape.fault_deg[part][rows])))
            yield _Found(
                Fault.WRONG_SHAPE, rows, float(seen_mean(shape.angle_deg[part][rows])), points_lost, part, hint
            )


def _sizes(counts: Counts, measures: Measures) -> Iterator[_Found]:
    """A limb is named where it stands out, and the whole body where none does."""
    sizes = np.stack([each.lasting for each in measures.limb_size.values()], axis=1)
    for sign, fault, weight in ((-1, Fault.SMALLER, 1), (1, Fault.BIGGER, TOO_BIG_WEIGHT)):
        whole = measures.size.lasting.copy()
        for index, (limb, size) in enumerate(measures.limb_size.items()):
            others = seen_mean(np.delete(sizes, index, axis=1))
            # With no other limb moving, the limb is all that can be named.
            apart = ~(sign * (size.lasting - others) < LIMB_APART + size.scale.scatter)
            alone = Measure(size.raw, np.where(apart, size.lasting, 0 * size.lasting), size.scale)
            for found in _lasting(counts, alone, sign * weight, fault, limb):
                segments = counts.segment_of[found.rows]
                whole[segments] = np.nan_to_num(others[segments]) + 0 * whole[segments]
                yield found
        yield from _lasting(counts, Measure(measures.size.raw, whole, measures.size.scale), sign * weight, fault)


def _lasting(
    counts: Counts, measure: Measure, direction: float, fault: Fault, part: BodyPart = BodyPart.WHOLE_BODY
) -> Iterator[_Found]:
    """`direction` turns the measure into an amount of fault."""
    amounts: FloatArray = direction * measure.lasting
    scale = measure.scale
    notable, needed = scale.notable, max(2 * scale.scatter, 0.2 * scale.notable)
    measured = amounts[~np.isnan(amounts)]
    if len(measured) >= MIN_HABIT_SEGMENTS and np.percentile(np.maximum(measured, 0), 30) > HABIT_SHARE * notable:
        notable, needed = 0.8 * HABIT_SHARE * notable, 0.2 * notable
    for segments in stretches(persistent(np.maximum(amounts - notable, -scale.worst), needed)):
        points_lost = 10 - float(scale.score(seen_mean(amounts[segments])))
        yield _Found(fault, counts.rows(segments), float(seen_mean(measure.raw[segments])), points_lost, part)
