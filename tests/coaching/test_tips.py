import re
from itertools import product

import pytest

from benchmarks.advice import ADVISERS, simulate
from eightcount.coaching.library import Tip, tip_library
from eightcount.coaching.tips import Given, advise
from eightcount.scoring.review import BodyPart, Criterion, Fault, Finding, Outcome, Review
from eightcount.scoring.wording import PHRASES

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


def finding(fault, part=BodyPart.LEFT_ARM, counts=(13, 16)):
    return Finding(PHRASES[fault].criterion, fault, part, counts, 6.0, 8.0, 30, "%", "")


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
    assert len(chosen) + len(Criterion) == len(tip_library())


def test_drills_about_elbows_and_puddles_go_only_to_arms_and_legs():
    for fault, part in product(Fault, BodyPart):
        text = " ".join(each.text for each in along_the_routine(fault, part).values())
        assert "arm" in part or not re.search("elbow|paintbrush|fingers", text)
        assert "leg" in part or not re.search("puddle|the knee", text)


def test_between_equal_criteria_the_tip_is_for_the_worst_finding():
    worst = finding(Fault.LATE, BodyPart.HEAD, (1, 1))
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


def late_and_small(timing, scalability):
    scores = SCORES | {Criterion.TIMING: timing, Criterion.SCALABILITY: scalability}
    return Review(Outcome.SCORED, scores, 7.0, findings=(finding(Fault.LATE), finding(Fault.SMALLER)))


@pytest.mark.parametrize(("timing", "expected"), [(4.0, Criterion.TIMING), (5.7, Criterion.SCALABILITY)])
def test_the_weakest_criterion_gives_way_only_to_a_close_one_that_was_advised_less(timing, expected):
    history = [Given("late-go-on-and", Criterion.TIMING, None)] * 3
    assert advise(late_and_small(timing, 6.0), history).criterion == expected


def test_a_tip_that_helped_comes_again_and_one_that_did_not_gives_way():
    review = late_and_small(4.0, 7.0)
    history = []
    for change in (None, 0.0, 1.0):
        history.append(Given(advise(review, history).tip_id, Criterion.TIMING, change))
    assert len({given.tip_id for given in history}) == 3
    assert advise(review, history).tip_id == history[-1].tip_id


def test_a_studios_tip_comes_first_and_its_braces_stay_text():
    tips = [Tip("size", Criterion.SCALABILITY, "Bigger"), Tip("ours", Criterion.TIMING, "Clap {counts} {0.__class__}")]
    assert advise(late_and_small(4.0, 7.0), (), tips).text == "Clap counts 13 to 16 {0.__class__}"


def test_simulated_dancers_get_the_tips_that_work_for_them_and_gain_more_than_from_the_lowest_score():
    ours, *others = (simulate(adviser, dancers=40) for adviser in ADVISERS.values())
    assert ours.gain > 1.2 * max(other.gain for other in others)
    assert ours.working_share > 0.5 > max(other.working_share for other in others)
