"""A simulation, with no real dancer in it: does the advice find the tips that work for each dancer?

For each criterion, one of the drills raises a simulated dancer's skill, and the others do nothing. Scores are noisy.
"""

from dataclasses import dataclass

import numpy as np

from eightcount.coaching.library import tip_library
from eightcount.coaching.tips import Given, advise
from eightcount.scoring.review import BodyPart, Criterion, Fault, Finding, Outcome, Review
from eightcount.scoring.wording import PHRASES

TAKES = 80
# A drill that works closes this share of the gap to 10.
LEARNING = 0.08
FAULTS = (Fault.WEAKER, Fault.SOFTER, Fault.SMALLER, Fault.LATE, Fault.WRONG_SHAPE, Fault.SWAY)
FINDINGS = {
    PHRASES[fault].criterion: Finding(PHRASES[fault].criterion, fault, BodyPart.LEFT_ARM, (1, 4), 0, 2, 1, "", "")
    for fault in FAULTS
}
DRILLS = {criterion: [tip.id for tip in tip_library() if tip.suits(each)] for criterion, each in FINDINGS.items()}


def ours(review, history, random):
    advice = advise(review, history)
    return advice.criterion, advice.tip_id


def lowest_with_one_tip(review, history, random):
    lowest = min(review.scores, key=review.scores.get)
    return lowest, DRILLS[lowest][0]


def lowest_with_any_tip(review, history, random):
    lowest = min(review.scores, key=review.scores.get)
    return lowest, random.choice(DRILLS[lowest])


ADVISERS = {
    "Eightcount": ours,
    "Lowest score, its first tip": lowest_with_one_tip,
    "Lowest score, a random tip": lowest_with_any_tip,
}


@dataclass
class Result:
    gain: float  # in the mean of the six skills
    working_share: float  # of the tips in the second half of the takes


def simulate(adviser, *, dancers, noise_points=0.2):
    results = [_coach(adviser, np.random.default_rng(seed), noise_points) for seed in range(dancers)]
    return Result(*np.mean(results, axis=0))


def _coach(adviser, random, noise_points):
    skills = {criterion: random.uniform(3, 7) for criterion in Criterion}
    works = {criterion: random.choice(drills) for criterion, drills in DRILLS.items()}
    at_first, history, last = np.mean(list(skills.values())), [], None
    for _ in range(TAKES):
        scores = {name: round(min(skill + random.normal(0, noise_points), 10), 1) for name, skill in skills.items()}
        if last:
            criterion, tip_id, before = last
            history.append(Given(tip_id, criterion, scores[criterion] - before))
        findings = tuple(FINDINGS[criterion] for criterion in sorted(scores, key=scores.get))
        criterion, tip_id = adviser(Review(Outcome.SCORED, scores, None, findings=findings), history, random)
        last = criterion, tip_id, scores[criterion]
        if tip_id == works[criterion]:
            skills[criterion] += LEARNING * (10 - skills[criterion])
    worked = [given.tip_id == works[given.criterion] for given in history[TAKES // 2 :]]
    return np.mean(list(skills.values())) - at_first, np.mean(worked)


def main():
    print(f"A simulation of 300 dancers over {TAKES} takes: points gained, and the share of later tips that work")
    for noise_points in (0.1, 0.2, 0.4):
        for name, adviser in ADVISERS.items():
            result = simulate(adviser, dancers=300, noise_points=noise_points)
            print(f"noise {noise_points}  {name:28} {result.gain:+.2f}  {result.working_share:.0%}")


if __name__ == "__main__":
    main()
