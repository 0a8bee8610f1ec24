"""The tip library, and a studio's own tips."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from eightcount.scoring.review import Advice, BodyPart, Criterion, Fault, Finding
from eightcount.scoring.wording import PHRASES, counts_text, part_text


@dataclass(frozen=True, slots=True)
class Tip:
    """As it stands, a studio's: it suits whatever concerns its criterion."""

    id: str
    criterion: Criterion
    text: str

    def suits(self, finding: Finding | None) -> bool:
        return True

    def advice_for(self, finding: Finding | None) -> Advice:
        part = part_text(finding.body_part if finding else BodyPart.WHOLE_BODY)
        counts = counts_text(finding.counts) if finding else "the whole routine"
        # Not `format`, since a teacher's text may hold other braces.
        return Advice(self.criterion, self.text.replace("{part}", f"your {part}").replace("{counts}", counts), self.id)


@dataclass(frozen=True, slots=True)
class Drill(Tip):
    """For one fault."""

    fault: Fault
    only: tuple[str, ...]  # kinds of body part, without their side; empty for any

    def suits(self, finding: Finding | None) -> bool:
        if finding is None or finding.fault != self.fault:
            return False
        return not self.only or finding.body_part.removeprefix("left_").removeprefix("right_") in self.only


@dataclass(frozen=True, slots=True)
class Challenge(Tip):
    """For a take in which nothing went wrong."""

    def suits(self, finding: Finding | None) -> bool:
        return finding is None


@cache
def tip_library() -> tuple[Tip, ...]:
    tips = tomllib.loads((files(__package__) / "tips.toml").read_text(encoding="utf-8"))
    drills = (
        Drill(tip["id"], PHRASES[tip["fault"]].criterion, tip["text"], Fault(tip["fault"]), tuple(tip.get("only", ())))
        for tip in tips["fix"]
    )
    return (*drills, *(Challenge(tip["id"], Criterion(tip["criterion"]), tip["text"]) for tip in tips["keep_going"]))
