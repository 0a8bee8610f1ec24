"""Who is off, where and by how much, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.attendance import State
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.findings import own_side
from eightcount.scoring.review import BodyPart
from eightcount.scoring.shape import HEAD_WEIGHT
from eightcount.scoring.stretches import persistent, stretches
from eightcount.scoring.wording import centimetres, counts_text, milliseconds, part_text, shape_hint
from eightcount.together.groups.floor import along_and_off, gaps_m
from eightcount.together.groups.likeness import Directions, Standing
from eightcount.together.groups.limbs import PART_OF, PARTS
from eightcount.together.groups.lineup import Lineup
from eightcount.together.groups.synchrony import Finding, Kind, OddOne, Segment

MAX_FINDINGS = 40
# Dancers differ in style throughout. A part stands out at this many times its dancer's usual angle.
_STANDS_OUT = 1.4
_SHARED = 0.2
_MIN_LAPSE_COUNTS = 3
_MIN_TIMING_COUNTS = 4
_TIMING_WEIGHT = 0.25
_LIMB_HALF_M = 0.3
_TOO_CLOSE_M = 0.4
_OUT_OF_LINE_M = 0.3
_IN_LINE_M = 0.1
_PART_WEIGHTS = np.array([HEAD_WEIGHT if part is BodyPart.HEAD else 1 for part in PARTS])

# A finding, after how much it matters: counts, each weighed by how many times over it is worth telling.
_Weighed = tuple[float, Finding]


@dataclass(frozen=True, slots=True)
class Teller:
    names: Sequence[str]
    leader: int | None
    lineup: Lineup
    directions: Directions
    standing: Standing
    compared: BoolArray  # (counts,)

    def tell(self, segments: Sequence[Segment]) -> tuple[tuple[Finding, ...], OddOne | None]:
        """The findings, worst first, and the odd one out: by shape or steps, or else by timing."""
        # Of two equals neither is the odd one, so each difference is told once.
        lapses = np.isin(self.lineup.states, (State.STILL, State.OTHER_STEPS)).sum(axis=0)
        dancers = [0 if lapses[0] > lapses[1] else 1] if self._is_pair else range(len(self.names))
        shapes = [each for dancer in dancers for each in self._shapes(dancer)]
        timing = [each for dancer in dancers for each in self._timing(dancer)]
        weighed = sorted([*shapes, *timing, *self._spacing(segments)], key=lambda each: -each[0])
        _, odd = max(shapes or timing, key=lambda each: each[0], default=(0, None))
        return tuple(each for _, each in weighed[:MAX_FINDINGS]), odd and OddOne(odd.dancers, odd.body_part, odd.text)

    @property
    def _is_pair(self) -> bool:
        return len(self.names) == 2 and self.leader is None

    def _others(self, dancer: int) -> str:
        if self.leader is not None and self.leader != dancer:
            return self.names[self.leader]
        return self.names[1 - dancer] if len(self.names) == 2 else "the others"

    def _finding(
        self, kind: Kind, dancers: tuple[int, ...], part: BodyPart, rows: range, amount: int, unit: str, clause: str
    ) -> Finding:
        numbers, span_s = self.lineup.counts.numbers(rows), self.lineup.counts.span_s(rows)
        dancers = (0, 1) if self._is_pair else dancers
        return Finding(kind, dancers, part, numbers, *span_s, amount, unit, f"On {counts_text(numbers)}, {clause}.")

    def _shapes(self, dancer: int) -> Iterator[_Weighed]:
        angles_deg = np.where(self.compared[:, None], self.standing.angles_deg[:, dancer], np.nan)
        faults_deg = angles_deg * _PART_WEIGHTS * self.standing.at_fault[:, dancer]
        notable_deg = self.lineup.tolerances.angle_deg.notable
        lapsed = np.zeros(len(faults_deg), bool)
        for weight, rows, finding in self._lapses(dancer, seen_median(faults_deg.T) / notable_deg):
            lapsed[rows] = True
            yield weight, finding
        faults_deg[lapsed] = np.nan
        # A part that is off throughout must not set its own standard.
        usual_deg = seen_median(faults_deg)
        usual_deg = or_zero(np.minimum(usual_deg, _STANDS_OUT * seen_median(usual_deg)))
        for index in range(len(PARTS)):
            excess = (faults_deg[:, index] - max(notable_deg, _STANDS_OUT * usual_deg[index])) / notable_deg
            # However large, one count's error is not enough: that is what a tracking glitch looks like.
            for rows in stretches(persistent(np.minimum(excess, 0.45), 0.5)):
                amount = round(float(seen_mean(angles_deg[rows, index])))
                # A mistake that someone else shares says less about this dancer.
                alone = float(seen_mean(self.standing.nearest_deg[rows, dancer, index])) / amount
                yield (
                    float(np.nansum(excess[rows])) * (_SHARED + (1 - _SHARED) * alone),
                    self._shape(dancer, index, rows, amount),
                )

    def _shape(self, dancer: int, index: int, rows: range, amount: int) -> Finding:
        other = int(np.bincount(self.standing.yardsticks[rows, dancer, index]).argmax())
        part, theirs = (own_side(PARTS[index], bool(self.lineup.mirrored[each])) for each in (dancer, other))
        edges = self.lineup.counts.edges
        heights = self.directions.ways[[dancer, other], edges[rows.start] : edges[rows.stop]][:, :, index == PART_OF, 1]
        higher_m = float(np.nansum(seen_mean(heights[0] - heights[1], axis=0))) * _LIMB_HALF_M
        is_limb = part not in (BodyPart.TORSO, BodyPart.HEAD)
        whose = f"{self.names[other]}'s" if other == self.leader or len(self.names) == 2 else "the others'"
        whose += f" {part_text(theirs)}" if theirs != part and len(self.names) == 2 else ""
        hint = shape_hint(higher_m, 0) if is_limb and not self._is_pair else ""
        clause = f"{self.names[dancer]}'s {part_text(part)} was {amount}° away from {whose}{hint}"
        return self._finding("shape", (dancer,), part, rows, amount, "°", clause)

    def _lapses(self, dancer: int, apart: FloatArray) -> Iterator[tuple[float, range, Finding]]:
        """Where the whole body parts from the group. `apart` is the median part's angle over the notable one."""
        states = self.lineup.states[:, dancer]
        still = (states == State.STILL) & np.isfinite(apart)
        other_steps = ((states == State.OTHER_STEPS) | ~self.lineup.same_dance[dancer]) & ~still
        for flags, clause in (
            (still, f"{self.names[dancer]} stood still while {self._others(dancer)} danced on"),
            (
                other_steps & np.isfinite(apart),
                f"{self.names[dancer]} danced different steps from {self._others(dancer)}",
            ),
        ):
            for rows in stretches(flags):
                if len(rows) >= _MIN_LAPSE_COUNTS and (flags is still or apart[rows].mean() > 1):
                    finding = self._finding("steps", (dancer,), BodyPart.WHOLE_BODY, rows, len(rows), "counts", clause)
                    yield float(np.maximum(apart[rows], 1).sum()), rows, finding

    def _timing(self, dancer: int) -> Iterator[_Weighed]:
        lateness_s = np.where(self.compared, self.lineup.lateness_s[:, dancer] * (2 if self._is_pair else 1), np.nan)
        notable_s = self.lineup.tolerances.lateness_s.notable
        ways: tuple[tuple[Kind, int, str], ...] = (("late", 1, "behind"), ("early", -1, "ahead of"))
        for kind, sign, word in ways:
            excess = sign * lateness_s / notable_s
            for rows in stretches(
                persistent(np.where(np.isnan(excess), np.nan, np.sign(excess - 1)), _MIN_TIMING_COUNTS - 0.5)
            ):
                amount = milliseconds(float(seen_mean(lateness_s[rows])))
                clause = f"{self.names[dancer]} was {abs(amount)} ms {word} {self._others(dancer)}"
                finding = self._finding(kind, (dancer,), BodyPart.WHOLE_BODY, rows, amount, "ms", clause)
                yield float(np.nansum(np.minimum(excess[rows], 3))) * _TIMING_WEIGHT, finding

    def _spacing(self, segments: Sequence[Segment]) -> Iterator[_Weighed]:
        """Only in a group of three or more: two who dance close together mean to."""
        for segment in segments:
            if segment.formation is None or segment.meant_to_differ or len(self.names) < 3:
                continue
            rows = range(*(np.array(segment.counts) - self.lineup.counts.first + (0, 1)))
            places = np.array([place or (np.nan, np.nan) for place in segment.formation.places_m])
            gaps = gaps_m(places)
            if (gap_m := float(np.nanmin(gaps))) < _TOO_CLOSE_M:
                pair = tuple(map(int, np.unravel_index(np.nanargmin(gaps), gaps.shape)))
                clause = f"{self.names[pair[0]]} and {self.names[pair[1]]} were only {centimetres(gap_m)} cm apart"
                yield 1, self._finding("spacing", pair, BodyPart.WHOLE_BODY, rows, centimetres(gap_m), "cm", clause)
            for dancer, off_m in _out_of_line(places):
                clause = f"{self.names[dancer]} was {centimetres(off_m)} cm out of the line"
                finding = self._finding(
                    "spacing", (dancer,), BodyPart.WHOLE_BODY, rows, centimetres(off_m), "cm", clause
                )
                yield off_m / _OUT_OF_LINE_M, finding


def _out_of_line(places: FloatArray) -> Iterator[tuple[int, float]]:
    """Whoever stands a little off a line of three or more others. Further than their gap is a place of its own."""
    seen = np.flatnonzero(np.isfinite(places[:, 0]))
    for dancer in seen.tolist() if len(seen) > 3 else []:
        others = places[seen[seen != dancer]]
        middle_m, _, off = along_and_off(others)
        off_m, gap_m = abs(float((places[dancer] - middle_m) @ off)), np.nanmin(gaps_m(others))
        if np.abs((others - middle_m) @ off).max() < _IN_LINE_M and _OUT_OF_LINE_M < off_m < 0.75 * gap_m:
            yield dancer, off_m
