import re
from itertools import product

import pytest

from eightcount.coaching.tips import advise, tip_library
from eightcount.scoring.review import BodyPart, Criterion, Fault, Finding, Outcome, Review

SCORES = dict.fromkeys(Criterion, 8.0)
PART_WORDS = {
    BodyPart.LEFT_ARM: "your left arm",
    BodyPart.RIGHT_ARM: "your right arm",
    BodyPart.LEFT_LEG: "your left leg",
    BodyPart.RIGHT_LEG: "your right leg",
    BodyPart.TORSO: "your upper body",
    BodyPart.HEAD: "your head",
    BodyPart.WHOLE_BODY: "your whole body",
}


def finding(fault, part=BodyPart.LEFT_ARM, counts=(13, 16), criterion=Criterion.ACCURACY):
    return Finding(criterion, fault, part, counts, 6.0, 8.0, 30, "%", "")


def advice_on(*findings):
    return advise(Review(Outcome.SCORED, SCORES, 8.0, findings=findings))


def along_the_routine(fault, part):
    return {first: advice_on(finding(fault, part, (first, first + 3))) for first in range(1, 33, 4)}


@pytest.mark.parametrize("fault", Fault)
def test_every_fault_of_every_part_has_several_drills_that_name_the_part_and_counts(fault):
    for part in BodyPart:
        advice = along_the_routine(fault, part)
        assert len({each.tip_id for each in advice.values()}) >= 2
        for first, each in advice.items():
            assert PART_WORDS[part] in each.text
            assert f"counts {first} to {first + 3}" in each.text
            assert not re.search(r"(^|[.!?] )[a-z]|[{}]|your your", each.text)


def test_every_drill_can_be_chosen_and_ids_are_unique():
    chosen = {each.tip_id for pair in product(Fault, BodyPart) for each in along_the_routine(*pair).values()}
    chosen |= {advice.tip_id for advice in tip_library().keep_going.values()}
    assert len(chosen) == len(tip_library().fixes) + len(Criterion)


def test_drills_about_elbows_and_puddles_go_only_to_arms_and_legs():
    for fault, part in product(Fault, BodyPart):
        text = " ".join(each.text for each in along_the_routine(fault, part).values())
        assert "arm" in part or not re.search("elbow|paintbrush|fingers", text)
        assert "leg" in part or not re.search("puddle|the knee", text)


def test_the_tip_is_for_the_worst_finding():
    worst = finding(Fault.LATE, BodyPart.HEAD, (1, 1), Criterion.TIMING)
    advice = advice_on(worst, finding(Fault.SMALLER))
    assert (advice.criterion, advice.tip_id) == (Criterion.TIMING, "late-go-on-and")
    assert "through count 1," in advice.text


@pytest.mark.parametrize("lowest", Criterion)
def test_without_findings_the_lowest_scored_criterion_gets_a_challenge(lowest):
    unscored = next(criterion for criterion in Criterion if criterion != lowest)
    advice = advise(Review(Outcome.SCORED, SCORES | {lowest: 7.5, unscored: None}, 8.0))
    assert (advice.criterion, advice.tip_id) == (lowest, f"keep-{lowest}")


def test_there_is_no_tip_when_nothing_was_scored():
    assert advise(Review(Outcome.NO_DANCER, dict.fromkeys(Criterion), None)) is None
