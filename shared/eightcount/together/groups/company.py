"""Which of the people given are measured: those who were seen, and who are not just standing by."""

from collections.abc import Sequence
from dataclasses import dataclass

from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import MIN_DURATION_S
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.lineup import Lineup, Placed, line_up, on_one_clock
from eightcount.vision.pose import BODY_JOINTS

_MIN_JOINTS = 4
_BPM_WITHOUT_MUSIC = 120


@dataclass(frozen=True, slots=True, eq=False)
class Company:
    dancers: Sequence[Dancer]
    placed: dict[int, Placed]  # everyone who was seen, by their index in `dancers`
    members: list[int]  # the index of each of the lineup's columns
    leader: int | None  # a column
    lineup: Lineup | None  # None if fewer than two were seen, or never on the same counts

    @classmethod
    def of(cls, dancers: Sequence[Dancer], grid: CountGrid | None, options: Options) -> "Company":
        seen_s = [seen_share(each.motion) * each.motion.duration_s for each in dancers]
        if not (seen := [index for index, each_s in enumerate(seen_s) if each_s >= MIN_DURATION_S]):
            return cls(dancers, {}, [], None, None)
        counts = grid or CountGrid.steady(_BPM_WITHOUT_MUSIC, dancers[seen[0]].motion.times_s[0], 0)

        def leader_among(members: list[int]) -> int | None:
            return members.index(options.leader) if options.leader in members else None

        def of_only(members: list[int]) -> Company:
            leader = leader_among(members)
            lineup = line_up([placed[index] for index in members], counts, leader, options.meant_to_differ)
            return cls(dancers, placed, members, leader, lineup)

        on_the_clock = on_one_clock([dancers[index] for index in seen], counts, leader_among(seen))
        placed = dict(zip(seen, on_the_clock, strict=True))
        everyone = of_only(seen)
        if everyone.lineup is None or not everyone.lineup.same_dance.any():
            return everyone
        dancing = [
            index
            for index, same in zip(seen, everyone.lineup.same_dance, strict=True)
            if same or index == options.leader or not dancers[index].may_be_bystander
        ]
        return everyone if dancing == seen else of_only(dancing)

    @property
    def motions(self) -> list[Motion]:
        """Everyone's, on the counts' clock."""
        return [self.placed.get(index, each).motion for index, each in enumerate(self.dancers)]


def seen_share(motion: Motion) -> float:
    return float((motion.seen[:, BODY_JOINTS].sum(axis=1) >= _MIN_JOINTS).mean()) if motion.fps else 0.0
