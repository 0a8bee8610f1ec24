"""A group on one clock and in one set of axes, with how late each dancer is on each count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.motion import Motion
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.music.grid import CountGrid
from eightcount.scoring.alignment import SINGLE_VIEW_DEPTH_WEIGHT, best_rotation
from eightcount.scoring.attendance import Activity, State
from eightcount.scoring.body import FPS, MIN_DURATION_S, Body, body_of, frames_of
from eightcount.scoring.comparison import Comparison, compare
from eightcount.scoring.counts import CountRanges, Counts
from eightcount.scoring.review import AlignedBy
from eightcount.scoring.stretches import stretches
from eightcount.scoring.tolerances import IN_3D, ONE_CAMERA, Tolerances
from eightcount.together.groups.inputs import Dancer
from eightcount.vectors import nearest_rotation

# Everyone is timed against up to this many dancers, so that one who is hidden or lost takes nobody's timing with them.
_ANCHORS = 3
_MIN_TIMED_COUNTS = 2


@dataclass(frozen=True, eq=False)
class Placed:
    """A dancer on the counts' clock: its time is their own times `speed`, less `offset_s`."""

    motion: Motion
    offset_s: float
    aligned_by: AlignedBy
    speed: float = 1.0
    certainty: float = 1.0  # as `Lineup`'s, given how many offsets were tried

    @cached_property
    def body(self) -> Body:
        return body_of(self.motion)


@dataclass(frozen=True, slots=True, eq=False)
class Lineup:
    counts: Counts
    frames: range  # counted from time 0; `counts.edges` are within it
    bodies: list[Body]  # mirrored where need be, and turned
    mirrored: BoolArray  # (dancers,)
    certainty: FloatArray  # (dancers,) that they dance what someone else does: from 0, at chance, to 1, beyond luck
    lateness_s: FloatArray  # (counts, dancers) behind the leader or the median; NaN where it cannot be told
    shifts_s: FloatArray  # (counts, dancers) what is taken out before shapes are compared
    states: IntArray  # (counts, dancers)
    in_dance: BoolArray  # (counts,)
    tolerances: Tolerances
    view_gap_deg: float

    @property
    def same_dance(self) -> BoolArray:
        return np.asarray(self.certainty == 1)


def on_one_clock(dancers: Sequence[Dancer], grid: CountGrid, leader: int | None) -> list[Placed]:
    """Whoever's offset is open is lined up with the leader, or else with the first dancer whose offset is not."""
    first = min(range(len(dancers)), key=lambda each: (len(dancers[each].offsets_s) != 1, each != leader))
    base = _placed(dancers[first], (*dancers[first].offsets_s, 0.0)[0])

    def place(dancer: Dancer) -> Placed:
        if dancer is dancers[first]:
            return base
        if len(dancer.offsets_s) == 1:
            return _placed(dancer, dancer.offsets_s[0])
        body = base.body
        if not len(counts := Counts.over(body, grid)):
            return _placed(dancer, (*dancer.offsets_s, 0.0)[0])
        found = compare(body, base.motion.fps, dancer.motion, counts, dancer.offsets_s)
        offset_s = found.alignment.offset_s
        if not dancer.offsets_s:
            # With no shared clock, the dancer's usual lateness is part of the offset.
            offset_s += float(or_zero(seen_median(_timed_s(found, counts))))
        placed = _placed(replace(dancer, motion=found.student), offset_s)
        return replace(placed, speed=found.speed, certainty=_certainty(found))

    return [place(dancer) for dancer in dancers]


def _placed(dancer: Dancer, offset_s: float) -> Placed:
    aligned_by: AlignedBy = "motion" if not dancer.offsets_s else "music" if dancer.by_music else "given"
    return Placed(replace(dancer.motion, times_s=dancer.motion.times_s - offset_s), offset_s, aligned_by)


def line_up(placed: Sequence[Placed], grid: CountGrid, leader: int | None, free: CountRanges) -> Lineup | None:
    """None unless two dancers' recordings share a count."""
    motions = [each.motion for each in placed]
    if len(motions) < 2:
        return None
    spans = [frames_of(motion) for motion in motions]
    shared = range(sorted(span.start for span in spans)[1], sorted(span.stop for span in spans)[-2])
    frames = shared if leader is None else spans[leader]
    if len(frames) < MIN_DURATION_S * FPS:
        return None
    by_view = sorted(range(len(motions)), key=lambda each: (each != leader, -round(_view(motions[each]), 1)))
    anchors = {by_view[0]: body_of(motions[by_view[0]], frames)}
    counts = replace(Counts.over(anchors[by_view[0]], grid), freestyle=free)
    if not len(counts):
        return None
    timings = [_Timing.against(by_view[0], anchors[by_view[0]], placed, counts)]
    if len(motions) > 2 and timings[0].has_doubts:
        for anchor in by_view[1:_ANCHORS]:
            anchors[anchor] = body_of(motions[anchor], frames)
            timings.append(_Timing.against(anchor, anchors[anchor], placed, counts))
    if leader is None:
        timings.sort(key=lambda timing: -round(timing.merit, 1))
    main = timings[0]

    # Each four counts go by the anchor with whom most dancers could be timed there.
    lateness_s = np.array([timing.lateness_s for timing in timings])
    timed = counts.segment_sums(np.isfinite(lateness_s).sum(axis=2).T)
    if leader is not None:
        timed[:, 0] *= len(motions)
    chosen = timed.argmax(axis=1)[counts.segment_of], np.arange(len(counts))
    lateness_s, states = lateness_s[chosen], np.array([timing.states for timing in timings])[chosen]
    about_median_s = lateness_s - seen_median(lateness_s.T)[:, None]
    lateness_s = about_median_s if leader is None else lateness_s - lateness_s[:, [leader]]

    tolerances = ONE_CAMERA if any(motion.single_view for motion in motions) else IN_3D
    activities = [Activity.of(body, counts, tolerances) for body in anchors.values()]
    in_dance = np.any([activity.in_dance for activity in activities], axis=0)
    return Lineup(
        counts,
        frames,
        _in_one_view([each.body for each in placed], main),
        main.mirrored,
        np.max([timing.certainty for timing in timings], axis=0),
        lateness_s,
        _bridged(np.where(np.isnan(lateness_s), about_median_s, lateness_s)),
        states,
        in_dance if leader is None else np.where(activities[0].seen, activities[0].in_dance, in_dance),
        tolerances,
        main.view_gap_deg,
    )


@dataclass(slots=True, eq=False)
class _Timing:
    """Everyone against one anchor."""

    lateness_s: FloatArray  # (counts, dancers)
    states: IntArray
    certainty: FloatArray
    mirrored: BoolArray
    rotations: FloatArray  # (dancers, 3, 3) onto the anchor
    merit: float = 0.0
    view_gap_deg: float = 0.0

    @classmethod
    def against(cls, anchor: int, body: Body, placed: Sequence[Placed], counts: Counts) -> "_Timing":
        shape, nobody = (len(counts), len(placed)), np.zeros(len(placed), bool)
        rotations = np.tile(np.eye(3), (len(placed), 1, 1))
        timing = cls(np.full(shape, np.nan), np.full(shape, State.DANCED), np.zeros(len(placed)), nobody, rotations)
        for index, each in enumerate(placed):
            if index != anchor:
                found = compare(body, placed[anchor].motion.fps, each.motion, counts, [0.0])
                timing._add(
                    index, body, each.body, found, min(each.certainty, placed[anchor].certainty, _certainty(found))
                )
        timing.certainty[anchor] = timing.certainty.max()
        timing.lateness_s[np.isfinite(timing.lateness_s).any(axis=1), anchor] = 0
        return timing

    @property
    def has_doubts(self) -> bool:
        """Whether the anchor may be the one who is hidden, lost or mirrored."""
        untimed = ~np.isin(self.states, (State.DANCED, State.FREESTYLE)).all(axis=1)
        lasting = any(len(rows) > _MIN_TIMED_COUNTS for rows in stretches(np.asarray(untimed)))
        return lasting or bool(self.mirrored.any() or self.certainty.min() < 1)

    def _add(self, index: int, anchor: Body, body: Body, found: Comparison, certainty: float) -> None:
        alignment = found.alignment
        self.states[:, index], self.certainty[index] = found.attendance.states, certainty
        shift = round(alignment.on_time_shift)
        # Between two different dances, the best shift and side are luck, and would flatter the likeness.
        if certainty == 1:
            self.mirrored[index], shift = alignment.mirrored, alignment.shift
            self.lateness_s[:, index] = _timed_s(found, found.pair.counts)
            self.merit += alignment.merit
            self.view_gap_deg = max(self.view_gap_deg, alignment.view_gap_deg)
        self.rotations[index] = best_rotation(anchor, body.mirrored() if self.mirrored[index] else body, shift)


def _certainty(found: Comparison) -> float:
    return 1.0 if found.attendance.same_dance else min(max(found.attendance.certainty, 0), 0.99)


def _timed_s(found: Comparison, counts: Counts) -> FloatArray:
    """(counts,) lateness, where both dancers were seen moving through the same steps."""
    danced = found.attendance.where(State.DANCED)
    enough = counts.segment_sums(danced) >= _MIN_TIMED_COUNTS
    return np.where(danced, np.where(enough, found.lateness_s, np.nan)[counts.segment_of], np.nan)


def _view(motion: Motion) -> float:
    """The logarithm of how much of a dancer was seen, for how long."""
    seen = motion.seen
    return float(np.log(seen[:, seen.any(axis=0)].mean() * motion.duration_s))


def _bridged(values: FloatArray) -> FloatArray:
    """Down each column, a gap takes the nearest value. With none it is 0."""
    rows, result = np.arange(len(values)), np.zeros_like(values)
    for column, bridged in zip(values.T, result.T, strict=True):
        if len(known := np.flatnonzero(np.isfinite(column))):
            bridged[:] = column[known[np.searchsorted((known[:-1] + known[1:]) / 2, rows)]]
    return result


def _in_one_view(bodies: Sequence[Body], main: _Timing) -> list[Body]:
    """One camera guesses depth, so all are turned to the middle of the cameras' views, and depth is played down."""
    filmed = [body.single_view for body in bodies]
    view = nearest_rotation(main.rotations[filmed].sum(axis=0)).T if any(filmed) else np.eye(3)
    depth_weight = SINGLE_VIEW_DEPTH_WEIGHT if any(filmed) else 1.0
    return [
        (body.mirrored() if mirrored else body).turned(view @ rotation, depth_weight)
        for body, mirrored, rotation in zip(bodies, main.mirrored, main.rotations, strict=True)
    ]
