"""Who is off, where and by how much, in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.attendance import State
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.findings import own_side
from eightcount.scoring.review import BodyPart
from eightcount.scoring.shape import HEAD_WEIGHT
from eightcount.scoring.stretches import persistent, stretches
from eightcount.scoring.wording import centimetres, counts_text, milliseconds, part_text, shape_hint
from eightcount.together.groups.company import Company
from eightcount.together.groups.floor import out_of_line, too_close
from eightcount.together.groups.limbs import PART_OF, PARTS
from eightcount.together.groups.synchrony import Finding, Kind, OddOne, Segment
from eightcount.together.groups.tally import Tally

MAX_FINDINGS = 40
# Dancers differ in style throughout. A part stands out at this many times its dancer's usual angle.
_STANDS_OUT = 1.4
_SHARED_WEIGHT = 0.2  # of a mistake that someone else makes too
_TIMING_WEIGHT = 0.25
_MAX_TIMING_EXCESS = 3
_MIN_LAPSE_COUNTS = 3
_MIN_TIMING_COUNTS = 4
_HALF_A_LIMB_M = 0.3
_PART_WEIGHTS = np.array([HEAD_WEIGHT if part is BodyPart.HEAD else 1 for part in PARTS])
_UNITS: dict[Kind, str] = {"shape": "°", "late": "ms", "early": "ms", "steps": "counts", "spacing": "cm"}
_TIMING: tuple[tuple[Kind, int, str], ...] = (("late", 1, "behind"), ("early", -1, "ahead of"))

# A finding, after how much it matters: its counts, each weighed by how far it is past what is worth telling.
_Weighed = tuple[float, Finding]


class Teller:
    """Dancers go by their column of the lineup, until a finding is made."""

    def __init__(self, company: Company, tally: Tally) -> None:
        self._members, self._leader = company.members, company.leader
        self._names = [company.dancers[index].name for index in company.members]
        self._tally, self._lineup = tally, tally.lineup
        # Of two equals neither is the odd one, so each difference is told once, of both.
        self._is_pair = len(self._members) == 2 and self._leader is None

    def tell(self, segments: Sequence[Segment]) -> tuple[tuple[Finding, ...], OddOne | None]:
        """The findings, worst first, and the odd one out: by shape or steps, or else by timing."""
        lapses = np.isin(self._lineup.states, (State.STILL, State.OTHER_STEPS)).sum(axis=0)
        dancers = [0 if lapses[0] > lapses[1] else 1] if self._is_pair else range(len(self._members))
        shapes = [each for dancer in dancers for each in self._shapes(dancer)]
        timing = [each for dancer in dancers for each in self._timing(dancer)]
        weighed = sorted([*shapes, *timing, *self._spacing(segments)], key=lambda each: -each[0])
        _, odd = max(shapes or timing, key=lambda each: each[0], default=(0, None))
        findings = tuple(each for _, each in weighed[:MAX_FINDINGS])
        return findings, OddOne(odd.dancers, odd.body_part, odd.text) if odd else None

    def _others(self, dancer: int) -> str:
        if self._leader is not None and self._leader != dancer:
            return self._names[self._leader]
        return self._names[1 - dancer] if len(self._names) == 2 else "the others"

    def _finding(
        self,
        kind: Kind,
        dancers: list[int],
        rows: range,
        amount: int,
        clause: str,
        part: BodyPart = BodyPart.WHOLE_BODY,
    ) -> Finding:
        numbers, span_s = self._lineup.counts.numbers(rows), self._lineup.counts.span_s(rows)
        named = tuple(self._members if self._is_pair else (self._members[each] for each in dancers))
        return Finding(
            kind, named, part, numbers, *span_s, amount, _UNITS[kind], f"On {counts_text(numbers)}, {clause}."
        )

    def _shapes(self, dancer: int) -> Iterator[_Weighed]:
        standing, notable_deg = self._tally.standing, self._lineup.tolerances.angle_deg.notable
        angles_deg = np.where(self._tally.compared[:, None], standing.angles_deg[:, dancer], np.nan)
        faults_deg = angles_deg * _PART_WEIGHTS * standing.at_fault[:, dancer]
        for rows, weighed in self._lapses(dancer, seen_median(faults_deg.T) / notable_deg):
            faults_deg[rows] = np.nan
            yield weighed
        # A part that is off throughout must not set its own standard.
        usual_deg = seen_median(faults_deg)
        usual_deg = or_zero(np.minimum(usual_deg, _STANDS_OUT * seen_median(usual_deg)))
        for part in range(len(PARTS)):
            excess = (faults_deg[:, part] - max(notable_deg, _STANDS_OUT * usual_deg[part])) / notable_deg
            # However large, one count's error is not enough: that is what a tracking glitch looks like.
            for rows in stretches(persistent(np.minimum(excess, 0.45), 0.5)):
                angle_deg = float(seen_mean(angles_deg[rows, part]))
                alone = float(seen_mean(standing.nearest_deg[rows, dancer, part])) / angle_deg
                weight = float(np.nansum(excess[rows]) * np.interp(alone, (0, 1), (_SHARED_WEIGHT, 1)))
                yield weight, self._shape(dancer, part, rows, round(angle_deg))

    def _shape(self, dancer: int, part: int, rows: range, angle_deg: int) -> Finding:
        other = int(np.bincount(self._tally.standing.yardsticks[rows, dancer, part]).argmax())
        own, theirs = (own_side(PARTS[part], bool(self._lineup.mirrored[each])) for each in (dancer, other))
        whose = "the others'"
        if other == self._leader or len(self._names) == 2:
            whose = f"{self._names[other]}'s" + (f" {part_text(theirs)}" if theirs != own else "")
        clause = f"{self._names[dancer]}'s {part_text(own)} was {angle_deg}° away from {whose}"
        if own not in (BodyPart.TORSO, BodyPart.HEAD) and not self._is_pair:
            frames = slice(*self._lineup.counts.edges[[rows.start, rows.stop]])
            ours, others = self._tally.directions.ways[[dancer, other], frames][:, :, part == PART_OF, 1]
            clause += shape_hint(float(np.nansum(seen_mean(ours - others, axis=0))) * _HALF_A_LIMB_M, 0)
        return self._finding("shape", [dancer], rows, angle_deg, clause, own)

    def _lapses(self, dancer: int, apart: FloatArray) -> Iterator[tuple[range, _Weighed]]:
        """Where the whole body parts from the group. `apart` is the median part's angle over the notable one."""
        states, name, others = self._lineup.states[:, dancer], self._names[dancer], self._others(dancer)
        still = states == State.STILL
        other_steps = ((states == State.OTHER_STEPS) | ~self._lineup.same_dance[dancer]) & ~still
        for flags, least, clause in (
            (still, 0, f"{name} stood still while {others} danced on"),
            (other_steps, 1, f"{name} danced different steps from {others}"),
        ):
            for rows in stretches(flags & np.isfinite(apart)):
                if len(rows) >= _MIN_LAPSE_COUNTS and apart[rows].mean() > least:
                    weight = float(np.maximum(apart[rows], 1).sum())
                    yield rows, (weight, self._finding("steps", [dancer], rows, len(rows), clause))

    def _timing(self, dancer: int) -> Iterator[_Weighed]:
        lateness_s = self._lineup.lateness_s[:, dancer] * (2 if self._is_pair else 1)
        lateness_s = np.where(self._tally.compared, lateness_s, np.nan)
        for kind, sign, word in _TIMING:
            excess = sign * lateness_s / self._lineup.tolerances.lateness_s.notable
            for rows in stretches(persistent(np.sign(excess - 1), _MIN_TIMING_COUNTS - 0.5)):
                amount = milliseconds(float(seen_mean(lateness_s[rows])))
                clause = f"{self._names[dancer]} was {abs(amount)} ms {word} {self._others(dancer)}"
                weight = float(np.nansum(np.minimum(excess[rows], _MAX_TIMING_EXCESS))) * _TIMING_WEIGHT
                yield weight, self._finding(kind, [dancer], rows, amount, clause)

    def _spacing(self, segments: Sequence[Segment]) -> Iterator[_Weighed]:
        """Only in a group of three or more: two who dance close together mean to."""
        for segment, rows in zip(segments, self._tally.eights, strict=True):
            if segment.formation is None or segment.not_scored or len(self._members) < 3:
                continue
            places_m = np.array([segment.formation.places_m[index] or (np.nan, np.nan) for index in self._members])
            for pair, gap_m in too_close(places_m):
                clause = f"{self._names[pair[0]]} and {self._names[pair[1]]} were only {centimetres(gap_m)} cm apart"
                yield 1, self._finding("spacing", pair, rows, centimetres(gap_m), clause)
            for dancer, off_m in out_of_line(places_m):
                clause = f"{self._names[dancer]} was {centimetres(off_m)} cm out of the line"
                yield 1 + off_m, self._finding("spacing", [dancer], rows, centimetres(off_m), clause)
