"""The ratings here are synthetic."""

import json

import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.errors import BadInputError
from eightcount.formats import NewerFormatError
from eightcount.together.groups.fit import Fit, Rating, fit_to_ratings
from eightcount.together.groups.limbs import LIMBS
from tests.together.groups.dancers import measure, routine, wrong

ARMS = ["arm" in limb for limb in LIMBS]


def ratings(rater, rehearsals=6, each=10, seed=0):
    random, made = np.random.default_rng(seed), []
    for index in range(rehearsals * each):
        distances = np.where(ARMS, *random.uniform(0, 0.4, 2)) * random.uniform(0.7, 1.3, len(LIMBS))
        summed = 1 - np.mean(distances**0.885)
        rating = np.clip(rater(distances, summed, random) + random.normal(0, 0.04), 0, 1)
        made.append(Rating(str(index // each), tuple(distances), summed, rating))
    return made


def by_the_arms(distances, summed, random):
    return 1 - 2 * distances[ARMS].mean()


def test_a_fit_to_a_teacher_who_watches_arms_is_used_and_survives_json():
    fit = fit_to_ratings(ratings(by_the_arms))
    assert fit.used
    assert fit.fit_error < 0.07 < 0.15 < fit.sum_error
    fit = Fit.from_json(json.loads(json.dumps(fit.to_json())))
    arm, leg = (measure(routine(), wrong(limb, 9, 16), fit=fit) for limb in (faults.LEFT_ARM, faults.LEFT_LEG))
    assert arm.scored_by == "fit"
    assert arm.segments[1].similarity < arm.segments[1].similarity_summed - 0.2
    assert leg.segments[1].similarity > arm.segments[1].similarity + 0.2


@pytest.mark.parametrize(
    "given",
    [
        lambda: ratings(lambda distances, summed, random: summed),
        lambda: ratings(lambda distances, summed, random: random.uniform(0, 0.6)),
        lambda: ratings(by_the_arms, rehearsals=2, each=30),
        list,
    ],
    ids=["as the sum", "at random", "two rehearsals", "none"],
)
def test_the_sum_stays_the_score_unless_the_fit_has_learnt_something_more(given):
    fit = fit_to_ratings(given())
    found = measure(routine(), wrong(faults.LEFT_ARM, 9, 16), fit=fit)
    assert (fit.used, found.scored_by) == (False, "sum")
    assert found.similarity == pytest.approx(found.similarity_summed, abs=1e-3)


def test_a_damaged_or_newer_fit_is_refused():
    stored = fit_to_ratings(ratings(by_the_arms)).to_json()
    for damaged in (
        [],
        {**stored, "weights": [1]},
        *({**stored, "intercept": each} for each in ("nan", 1e300)),
        {**stored, "version": "0"},
    ):
        with pytest.raises(BadInputError):
            Fit.from_json(damaged)
    with pytest.raises(NewerFormatError):
        Fit.from_json({"format": 2})
