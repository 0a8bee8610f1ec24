"""Motions and counts to a group's synchrony."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.unseen import seen_median
from eightcount.music.grid import CountGrid
from eightcount.scoring.attendance import State
from eightcount.scoring.body import FPS, MIN_DURATION_S
from eightcount.scoring.caveats import NO_BEAT
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.lateness import frames_at
from eightcount.scoring.tolerances import MAX_VIEW_GAP_DEG
from eightcount.scoring.wording import milliseconds
from eightcount.together.groups.findings import Teller
from eightcount.together.groups.floor import formation_of, on_stage, places_m, share_a_floor
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.likeness import Directions, Standing, summed
from eightcount.together.groups.limbs import OTHER_SIDE, points_of
from eightcount.together.groups.lineup import Lineup, Placed, line_up, on_one_clock
from eightcount.together.groups.synchrony import (
    COUNTS_PER_SEGMENT,
    DancerInSegment,
    DancerResult,
    Figure,
    Formation,
    Segment,
    Spotlights,
    Synchrony,
)
from eightcount.vision.pose import BODY_JOINTS, SEEN

_MIN_COUNTS = 2
_MIN_JOINTS = 4
_SPOTLIGHTS = 3
# Upright bodies are about 70% alike whatever they dance, so a dancer whose steps are nobody else's counts for this.
_OTHER_DANCE_CREDIT = 0.5
_BPM_WITHOUT_MUSIC = 120

TOO_FEW = "Fewer than two dancers were seen. Film the whole group, or give a recording of each dancer."
TOO_SHORT = "Too little was recorded to compare. Record eight counts or more."
NOT_TOGETHER = "Fewer than two dancers were in view together."
NOT_DANCING = "Nobody is dancing here."
MEANT_TO_DIFFER = "The dancers are meant to differ here."
UNSEEN = "They were hardly in view."
BYSTANDER = "They were not seen dancing the group's steps, so they are left out."


def measure_synchrony(dancers: Sequence[Dancer], grid: CountGrid | None, options: Options | None = None) -> Synchrony:
    """With no grid, a count is half a second. What cannot be measured is None, with the reason."""
    options = options or Options()
    results = [
        DancerResult(each.name, _seen_share(each.motion), (*each.offsets_s, 0.0)[0], "given", not_scored=UNSEEN)
        for each in dancers
    ]
    blank = Synchrony(tuple(results), options.leader, options.sensitivity, round(grid.bpm, 1) if grid else None)
    seen = [
        index
        for index, each in enumerate(dancers)
        if results[index].seen_share * each.motion.duration_s >= MIN_DURATION_S
    ]
    if len(seen) < 2:
        alone = (replace(each, not_scored=NOT_TOGETHER) if at in seen else each for at, each in enumerate(results))
        return replace(blank, dancers=tuple(alone), not_scored=TOO_FEW)
    counted_by = grid or CountGrid.steady(_BPM_WITHOUT_MUSIC, dancers[seen[0]].motion.times_s[0], 0)
    leader = seen.index(options.leader) if options.leader in seen else None
    placed = dict(zip(seen, on_one_clock([dancers[index] for index in seen], counted_by, leader), strict=True))

    def line_up_of(members: list[int]) -> Lineup | None:
        leading = members.index(options.leader) if options.leader in members else None
        return line_up([placed[index] for index in members], counted_by, leading, options.meant_to_differ)

    members, lineup = seen, line_up_of(seen)
    if lineup and lineup.same_dance.any():
        kept = zip(seen, lineup.same_dance, strict=True)
        members = [
            index for index, same in kept if same or index == options.leader or not dancers[index].may_be_bystander
        ]
        lineup = lineup if members == seen else line_up_of(members)
    for index, each in placed.items():
        clock = {"offset_s": round(each.offset_s, 3), "aligned_by": each.aligned_by, "speed": each.speed}
        results[index] = replace(results[index], **clock, not_scored=BYSTANDER if lineup else TOO_SHORT)  # type: ignore[arg-type]
    if lineup is None:
        return replace(blank, dancers=tuple(results), not_scored=TOO_SHORT)
    synchrony = _Group(dancers, placed, members, lineup, options).measured(replace(blank, dancers=tuple(results)))
    return synchrony if grid else replace(synchrony, notes=(NO_BEAT, *synchrony.notes))


@dataclass(frozen=True, eq=False)
class _Group:
    """Arrays have a column for each of `members`, which are places in `dancers`."""

    dancers: Sequence[Dancer]
    placed: dict[int, Placed]  # everyone who was seen
    members: list[int]
    lineup: Lineup
    options: Options

    def measured(self, blank: Synchrony) -> Synchrony:
        segments = tuple(self._segment(rows) for rows in self._eights)
        names = [self.dancers[index].name for index in self.members]
        teller = Teller(names, self._leader, self.lineup, self._directions, self._standing, self._compared)
        findings, odd_one = teller.tell(
            [replace(each, formation=self._formation(each, self.members)) for each in segments]
        )
        scored = [
            (each.similarity, self._compared[rows].sum()) for each, rows in zip(segments, self._eights, strict=True)
        ]
        similarities, weights = np.array(scored, float).T
        similarity = _share(seen_mean(similarities, weights=weights))
        reasons = [each.not_scored for each in segments]
        return replace(
            blank,
            dancers=tuple(self._result(index, result) for index, result in enumerate(blank.dancers)),
            similarity=similarity,
            similarity_summed=_share(seen_mean(self._together)),
            similarity_as_danced=_share(seen_mean(self._as_danced)),
            scored_by="fit" if self.options.fit and self.options.fit.used else "sum",
            not_scored=max(reasons, key=reasons.count) if similarity is None else None,
            segments=tuple(
                replace(each, formation=self._formation(each, range(len(self.dancers)))) for each in segments
            ),
            findings=tuple(replace(each, dancers=self._in_list(each.dancers)) for each in findings),
            odd_one=odd_one and replace(odd_one, dancers=self._in_list(odd_one.dancers)),
            spotlights=_spotlights(segments),
            notes=tuple(self._notes()),
            common_floor=self._common_floor,
            figures=tuple(map(self._figure, range(len(self.dancers)))),
        )

    def _in_list(self, columns: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.members[column] for column in columns)

    @cached_property
    def _leader(self) -> int | None:
        return self.members.index(self.options.leader) if self.options.leader in self.members else None

    @cached_property
    def _eights(self) -> list[range]:
        counts = self.lineup.counts
        starts = range(-((counts.first - 1) % COUNTS_PER_SEGMENT), len(counts), COUNTS_PER_SEGMENT)
        eights = [range(max(start, 0), min(start + COUNTS_PER_SEGMENT, len(counts))) for start in starts]
        return [rows for rows in eights if len(rows) >= _MIN_COUNTS] or eights

    @cached_property
    def _present(self) -> BoolArray:
        """(counts, members). Whoever comes late or leaves early takes part from their first step to their last."""
        lineup = self.lineup
        present = np.tile((lineup.in_dance & ~lineup.counts.is_freestyle)[:, None], len(self.members))
        for here, states, lateness_s in zip(present.T, lineup.states.T, lineup.lateness_s.T, strict=True):
            for way in (1, -1) if np.isfinite(lateness_s).any() else ():
                due = np.flatnonzero(here[::way])[:_MIN_COUNTS]
                if len(due) and np.isin(states[::way][due], (State.UNSEEN, State.NOT_RECORDED)).all():
                    here[::way] &= np.maximum.accumulate(np.isfinite(lateness_s[::way]))
        return present

    @cached_property
    def _directions(self) -> Directions:
        return Directions.of(self.lineup, self.lineup.shifts_s, self._present)

    @cached_property
    def _standing(self) -> Standing:
        return Standing.of(self._directions, self.lineup.counts, self._leader)

    @cached_property
    def _spread(self) -> FloatArray:
        return self._directions.spread()

    @cached_property
    def _compared(self) -> BoolArray:
        """(counts,)"""
        seen = np.isfinite(summed(self._spread, 1, self.lineup.counts))
        compared = np.zeros_like(seen)
        for rows in self._eights:
            compared[rows] = seen[rows] & (seen[rows].sum() >= _MIN_COUNTS)
        return compared

    def _summed(self, distances: FloatArray) -> FloatArray:
        return np.where(self._compared, summed(distances, self.options.sensitivity, self.lineup.counts), np.nan)

    @cached_property
    def _together(self) -> FloatArray:
        return self._summed(self._spread)

    @cached_property
    def _as_danced(self) -> FloatArray:
        as_danced = Directions.of(self.lineup, 0 * self.lineup.shifts_s, self._present)
        return self._summed(as_danced.spread()) * self._credit

    @cached_property
    def _own_credit(self) -> FloatArray:
        """(members,)"""
        return np.interp(self.lineup.certainty, (0, 1), (_OTHER_DANCE_CREDIT, 1))

    @cached_property
    def _credit(self) -> FloatArray:
        """(counts,) of those who are compared there."""
        return seen_mean(np.where(np.isnan(self._each), np.nan, self._own_credit))

    @cached_property
    def _each(self) -> FloatArray:
        """(counts, members)"""
        return np.stack([self._summed(distances) for distances in self._standing.distances], axis=1) * self._own_credit

    def _segment(self, rows: range) -> Segment:
        lineup, fit, compared = self.lineup, self.options.fit, self._compared[rows].any()
        counts = lineup.counts
        spread = self._spread[counts.edges[rows.start] : counts.edges[rows.stop]] * (1 if compared else np.nan)
        distances, differences = (seen_mean(spread**power, axis=0) for power in (1, self.options.sensitivity))
        by_sum = seen_mean(self._together[rows])
        similarity = fit.similarity(distances) if compared and fit and fit.used else by_sum
        lateness_s = seen_mean(lineup.lateness_s[rows], axis=0)
        own = {
            index: DancerInSegment(_ms(late_s), _share(similarity))
            for index, late_s, similarity in zip(
                self.members, lateness_s, seen_mean(self._each[rows], axis=0), strict=True
            )
        }
        free = not compared and counts.is_freestyle[rows].any()
        idle = lineup.in_dance[rows].sum() < _MIN_COUNTS and (lineup.states[rows] != State.TEACHER_UNSEEN).all()
        reason = (
            MEANT_TO_DIFFER if free else TOO_SHORT if len(rows) < _MIN_COUNTS else NOT_DANCING if idle else NOT_TOGETHER
        )
        return Segment(
            counts.numbers(rows),
            *counts.span_s(rows),
            meant_to_differ=bool(free),
            not_scored=None if compared else reason,
            similarity=_share(similarity * seen_mean(self._credit[rows])),
            similarity_summed=_share(by_sum),
            similarity_as_danced=_share(seen_mean(self._as_danced[rows])),
            spread_ms=_ms(np.fmax.reduce(lateness_s) - np.fmin.reduce(lateness_s)),
            limb_distances=tuple(map(_share, distances)),
            limb_differences=tuple(map(_share, differences)),
            dancers=tuple(own.get(index, DancerInSegment()) for index in range(len(self.dancers))),
            formation=None,
        )

    def _result(self, index: int, result: DancerResult) -> DancerResult:
        if index not in self.members:
            return result
        column = self.members.index(index)
        similarity = _share(seen_mean(self._each[:, column]))
        return replace(
            result,
            mirrored=bool(self.lineup.mirrored[column]),
            lateness_ms=0 if column == self._leader else _ms(seen_median(self.lineup.lateness_s[:, column])),
            similarity=similarity,
            not_scored="They were not seen dancing with anyone else." if similarity is None else None,
        )

    @cached_property
    def _common_floor(self) -> bool:
        return self.options.same_room and share_a_floor([self.placed[index].motion for index in self.members])

    @cached_property
    def _staged(self) -> list[Motion]:
        motions = [self.placed[at].motion if at in self.placed else each.motion for at, each in enumerate(self.dancers)]
        one_picture = self.options.same_room and all(motion.single_view for motion in motions)
        return on_stage(motions, common_floor=self._common_floor, one_picture=one_picture)

    def _formation(self, segment: Segment, dancers: Sequence[int]) -> Formation | None:
        if not self._common_floor:
            return None
        return formation_of(places_m([self._staged[index] for index in dancers], segment.start_s, segment.end_s))

    def _figure(self, index: int) -> Figure:
        motion, dancer, heat, points_px = self._staged[index], self.dancers[index], None, None
        if index in self.members:
            lineup, column = self.lineup, self.members.index(index)
            # A limb glows when its dancer makes the shape, which for a late one is after the others.
            frames = motion.times_s * FPS - lineup.frames.start
            shifts_s = lineup.counts.per_frame(lineup.shifts_s[:, column], len(lineup.frames))
            frames -= FPS * shifts_s.take(frames.astype(int), mode="clip")
            heat = frames_at(self._standing.distances[column], frames.round().astype(int))
            heat = heat[:, OTHER_SIDE] if lineup.mirrored[column] else heat
        if (keypoints := dancer.keypoints2d) is not None:
            points_px = points_of(np.where(keypoints[..., 2:] >= SEEN, keypoints[..., :2], np.nan))
        return Figure(motion, heat, points_px, dancer.picture_px)

    def _notes(self) -> Iterator[str]:
        if self.options.leader is not None and self._leader is None:
            yield "The leader was hardly in view, so timing is against the middle of the group."
        for column, index in enumerate(self.members):
            name, placed = self.dancers[index].name, self.placed[index]
            if not self.lineup.same_dance[column]:
                if column != self._leader:
                    yield f"{name} seems to dance a different dance, so has no timing and lowers the similarity."
            elif placed.aligned_by == "motion":
                yield (
                    f"With no music in common, {name} was lined up by movement. "
                    "Their timing shows only how they drifted around their own average."
                )
            if placed.speed != 1:
                yield f"{name} practised at {placed.speed:g} times the speed, and was compared at that speed."
            if self.lineup.mirrored[column]:
                yield f"{name} danced the mirror image, which costs nothing. Left and right are each dancer's own."
        if self.lineup.view_gap_deg > MAX_VIEW_GAP_DEG:
            yield "Some dancers were filmed from very different sides, which lowers the similarity."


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


def _seen_share(motion: Motion) -> float:
    return round(float((motion.seen[:, BODY_JOINTS].sum(axis=1) >= _MIN_JOINTS).mean()), 3) if motion.fps else 0.0


def _share(value: FloatArray | float) -> float | None:
    return round(float(value), 4) if np.isfinite(value) else None


def _ms(seconds: FloatArray | float) -> int | None:
    return milliseconds(float(seconds)) if np.isfinite(seconds) else None
