"""The tip library, and choosing one tip for a review."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from eightcount.scoring.counts import COUNTS_PER_SEGMENT
from eightcount.scoring.review import Advice, Criterion, Fault, Finding, Review
from eightcount.scoring.wording import counts_text, part_text


@dataclass(frozen=True, slots=True)
class Fix:
    """A drill for one fault."""

    id: str
    fault: Fault
    only: tuple[str, ...]  # kinds of body part, without their side; empty for any
    text: str

    def suits(self, finding: Finding) -> bool:
        kind = finding.body_part.removeprefix("left_").removeprefix("right_")
        return self.fault == finding.fault and (not self.only or kind in self.only)

    def advice_for(self, finding: Finding) -> Advice:
        text = self.text.format(part=f"your {part_text(finding.body_part)}", counts=counts_text(finding.counts))
        return Advice(finding.criterion, text, self.id)


@dataclass(frozen=True, slots=True)
class TipLibrary:
    fixes: tuple[Fix, ...]
    keep_going: dict[Criterion, Advice]


@cache
def tip_library() -> TipLibrary:
    tips = tomllib.loads((files(__package__) / "tips.toml").read_text(encoding="utf-8"))
    fixes = (Fix(tip["id"], Fault(tip["fault"]), tuple(tip.get("only", ())), tip["text"]) for tip in tips["fix"])
    keep_going = (Advice(Criterion(tip["criterion"]), tip["text"], tip["id"]) for tip in tips["keep_going"])
    return TipLibrary(tuple(fixes), {advice.criterion: advice for advice in keep_going})


def advise(review: Review) -> Advice | None:
    """A drill for the worst finding, or else a challenge for the lowest criterion. None when nothing was scored."""
    scored = {criterion: score for criterion, score in review.scores.items() if score is not None}
    if not scored:
        return None
    if not review.findings:
        return tip_library().keep_going[min(scored, key=scored.__getitem__)]
    worst = review.findings[0]
    fixes = [fix for fix in tip_library().fixes if fix.suits(worst)]
    # The same fault at another place in the routine gets another drill.
    segment = (worst.counts[0] - 1) // COUNTS_PER_SEGMENT
    return fixes[segment % len(fixes)].advice_for(worst)
