"""Motions and counts to a group's synchrony."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.unseen import seen_median
from eightcount.music.grid import CountGrid
from eightcount.scoring.attendance import State
from eightcount.scoring.body import FPS
from eightcount.scoring.caveats import NO_BEAT
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.lateness import frames_at
from eightcount.scoring.wording import milliseconds
from eightcount.together.groups import notes
from eightcount.together.groups.company import Company, seen_share
from eightcount.together.groups.findings import Teller
from eightcount.together.groups.fit import Fit
from eightcount.together.groups.floor import formations, on_stage, share_a_floor
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.limbs import OTHER_SIDE, PART_OF, points_of
from eightcount.together.groups.synchrony import (
    COUNTS_PER_SEGMENT,
    DancerInSegment,
    DancerResult,
    Figure,
    Segment,
    Spotlights,
    Synchrony,
)
from eightcount.together.groups.tally import MIN_COUNTS, Tally
from eightcount.vision.pose import SEEN

_SPOTLIGHTS = 3


def measure_synchrony(dancers: Sequence[Dancer], grid: CountGrid | None, options: Options | None = None) -> Synchrony:
    """With no grid, a count is half a second. What cannot be measured is None, with the reason."""
    options = options or Options()
    company = Company.of(dancers, grid, options)
    tally = Tally(company.lineup, company.leader, options.sensitivity) if company.lineup else None
    everyone = range(len(dancers))
    results = tuple(_result(company, tally, index) for index in everyone)
    blank = Synchrony(results, options.leader, options.sensitivity, round(grid.bpm, 1) if grid else None)
    if not (tally and tally.eights):
        return replace(blank, not_scored=notes.TOO_FEW if len(company.members) < 2 else notes.TOO_SHORT)

    fit = options.fit if options.fit and options.fit.used else None
    segments = [_segment(company, tally, rows, fit) for rows in tally.eights]
    motions = company.motions
    common_floor = options.same_room and share_a_floor([motions[index] for index in company.members])
    one_picture = options.same_room and all(motion.single_view for motion in motions)
    staged = on_stage(motions, common_floor=common_floor, one_picture=one_picture)
    if common_floor:
        found = formations(staged, [(each.start_s, each.end_s) for each in segments])
        segments = [replace(each, formation=formation) for each, formation in zip(segments, found, strict=True)]
    findings, odd_one = Teller(company, tally).tell(segments)
    weights = np.array([tally.compared[rows].sum() for rows in tally.eights])
    similarity = _share(seen_mean(np.array([each.similarity for each in segments], float), weights=weights))
    reasons = [each.not_scored for each in segments]
    return replace(
        blank,
        similarity=similarity,
        similarity_summed=_share(seen_mean(tally.summed)),
        similarity_as_danced=_share(seen_mean(tally.as_danced)),
        scored_by="fit" if fit else "sum",
        not_scored=max(reasons, key=reasons.count) if similarity is None else None,
        segments=tuple(segments),
        findings=findings,
        odd_one=odd_one,
        spotlights=_spotlights(segments),
        notes=(*(() if grid else (NO_BEAT,)), *(notes.notes_on(company, tally.lineup, options) if similarity else ())),
        common_floor=common_floor,
        figures=tuple(_figure(company, tally, index, staged[index]) for index in everyone),
    )


def _result(company: Company, tally: Tally | None, index: int) -> DancerResult:
    dancer = company.dancers[index]
    result = DancerResult(dancer.name, round(seen_share(dancer.motion), 3), not_scored=notes.UNSEEN)
    if (placed := company.placed.get(index)) is None:
        return result
    result = replace(result, offset_s=round(placed.offset_s, 3), aligned_by=placed.aligned_by, speed=placed.speed)
    if index not in company.members:
        return replace(result, not_scored=notes.BYSTANDER)
    column = company.members.index(index)
    if tally is None or (similarity := _share(seen_mean(tally.each[:, column]))) is None:
        return replace(result, not_scored=notes.ALONE)
    lateness_ms = 0 if column == company.leader else _ms(seen_median(tally.lineup.lateness_s[:, column]))
    mirrored = bool(tally.lineup.mirrored[column])
    return replace(result, mirrored=mirrored, lateness_ms=lateness_ms, similarity=similarity, not_scored=None)


def _segment(company: Company, tally: Tally, rows: range, fit: Fit | None) -> Segment:
    counts, reason = tally.lineup.counts, _not_scored(tally, rows)
    spread = tally.spread[counts.edges[rows.start] : counts.edges[rows.stop]] * (np.nan if reason else 1)
    distances, differences = (seen_mean(spread**power, axis=0) for power in (1, tally.sensitivity))
    summed = seen_mean(tally.summed[rows])
    lateness_s = seen_mean(tally.lineup.lateness_s[rows], axis=0)
    own = map(DancerInSegment, map(_ms, lateness_s), map(_share, seen_mean(tally.each[rows], axis=0)))
    by_index = dict(zip(company.members, own, strict=True))
    return Segment(
        counts.numbers(rows),
        *counts.span_s(rows),
        meant_to_differ=reason == notes.MEANT_TO_DIFFER,
        not_scored=reason,
        similarity=_share((fit.similarity(distances) if fit else summed) * seen_mean(tally.credit[rows])),
        similarity_summed=_share(summed),
        similarity_as_danced=_share(seen_mean(tally.as_danced[rows])),
        spread_ms=_ms(np.fmax.reduce(lateness_s) - np.fmin.reduce(lateness_s)),
        limb_distances=tuple(map(_share, distances)),
        limb_differences=tuple(map(_share, differences)),
        dancers=tuple(by_index.get(index, DancerInSegment()) for index in range(len(company.dancers))),
    )


def _not_scored(tally: Tally, rows: range) -> str | None:
    lineup = tally.lineup
    if tally.compared[rows].any():
        return None
    if (~lineup.counts.is_freestyle[rows]).sum() < MIN_COUNTS:
        return notes.MEANT_TO_DIFFER
    idle = lineup.in_dance[rows].sum() < MIN_COUNTS and (lineup.states[rows] != State.TEACHER_UNSEEN).all()
    return notes.NOT_DANCING if idle else notes.NOT_TOGETHER


def _figure(company: Company, tally: Tally, index: int, motion: Motion) -> Figure:
    dancer, heat, points_px = company.dancers[index], None, None
    if index in company.members:
        lineup, column = tally.lineup, company.members.index(index)
        # A limb glows when its dancer makes the shape, which for a late one is after the others.
        frames = motion.times_s * FPS - lineup.frames.start
        shifts_s = lineup.counts.per_frame(lineup.shifts_s[:, column], len(lineup.frames))
        frames -= FPS * shifts_s.take(frames.astype(int), mode="clip")
        at_fault = lineup.counts.per_frame(tally.standing.at_fault[:, column][:, PART_OF], len(lineup.frames))
        heat = frames_at(tally.standing.distances[column] * at_fault, frames.round().astype(int))
        heat = heat[:, OTHER_SIDE] if lineup.mirrored[column] else heat
    if (keypoints := dancer.keypoints2d) is not None:
        points_px = points_of(np.where(keypoints[..., 2:] >= SEEN, keypoints[..., :2], np.nan))
    return Figure(motion, heat, points_px, dancer.picture_px)


def _spotlights(segments: Sequence[Segment]) -> Spotlights:
    """As an audience sees them, so with lateness left in. A scrap of a segment is shown only for want of others."""
    scored = [index for index, each in enumerate(segments) if each.similarity is not None]
    whole = [index for index in scored if np.ptp(segments[index].counts) + 1 >= COUNTS_PER_SEGMENT / 2]

    def seen_as(index: int) -> float:
        each = segments[index]
        return (each.similarity or 0) * (each.similarity_as_danced or 0) / (each.similarity_summed or 1)

    ranked = sorted(whole or scored, key=seen_as)
    worst = min(len(ranked) // 2, _SPOTLIGHTS)
    return Spotlights(tuple(ranked[worst:][::-1][:_SPOTLIGHTS]), tuple(ranked[:worst]))


def _share(value: FloatArray | float) -> float | None:
    return round(float(value), 4) if np.isfinite(value) else None


def _ms(seconds: FloatArray | float) -> int | None:
    return milliseconds(float(seconds)) if np.isfinite(seconds) else None
