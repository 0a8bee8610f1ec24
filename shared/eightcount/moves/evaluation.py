"""How well examples name one another, leaving one dancer out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eightcount.moves.examples import UNKNOWN, Dance, Example
from eightcount.moves.marks import MarkedDance
from eightcount.moves.matching import Fits
from eightcount.moves.recogniser import Recogniser, learn_from


@dataclass(frozen=True, slots=True)
class Trial:
    example: Example
    dancer: str
    taught: bool  # whether another dancer has an example of its move; if not, "unknown" is right
    named: str
    confidence: float  # of the likeliest move; under 0.5 is unknown

    @property
    def is_right(self) -> bool:
        return self.named == (self.example.name if self.taught else UNKNOWN)


def trials(recogniser: Recogniser, dancer: str, dance: MarkedDance, fits: Sequence[Fits]) -> Iterator[Trial]:
    for example, verdict in zip(dance.examples, recogniser.judge(dance.rows, dance.views, fits), strict=True):
        named = recogniser.names[verdict.label] if verdict.evidence > 0 else UNKNOWN
        yield Trial(example, dancer, example.name in recogniser.names, named, verdict.confidence)


def folds(
    dances: Sequence[MarkedDance], dancers: Mapping[Dance, str]
) -> Iterator[tuple[str, list[MarkedDance], list[MarkedDance]]]:
    """Each dancer, with everyone else's dances and then their own."""
    whose = [dancers[dance.examples[0].dance] for dance in dances]
    for dancer in dict.fromkeys(whose):
        own = [dance for dance, each in zip(dances, whose, strict=True) if each == dancer]
        yield dancer, [dance for dance in dances if dance not in own], own


def leave_one_dancer_out(dances: Sequence[MarkedDance], dancers: Mapping[Dance, str]) -> Iterator[Trial]:
    """Needs two dancers or more."""
    for dancer, others, own in folds(dances, dancers):
        recogniser = learn_from(others)
        for dance in own:
            yield from trials(recogniser, dancer, dance, recogniser.fits(dance.sides))


def summarise(results: Sequence[Trial]) -> dict[str, Any]:
    taught = [each for each in results if each.taught]
    right = sum(each.is_right for each in taught)
    mistakes = Counter((each.example.name, each.named) for each in results if not each.is_right)
    return {
        "dancers": len({each.dancer for each in results}),
        "taught": len(taught),
        "right": right,
        "accuracy": round(right / len(taught), 4) if taught else None,
        "taught_unknown": sum(each.named == UNKNOWN for each in taught),
        "untaught": len(results) - len(taught),
        "untaught_unknown": sum(each.is_right for each in results if not each.taught),
        "mistakes": [{"move": move, "named": named, "examples": n} for (move, named), n in mistakes.most_common()],
    }
