from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from benchmarks.simulated_teacher import LARGEST, danced, error_of, random_ratings, rated
from eightcount.demo import faults
from eightcount.fitting.correction import DEFAULT_CORRECTION, Takes, terms_of
from eightcount.fitting.studio import FitResult, StudioFit, fit_studio
from eightcount.fitting.summary import TakeSummary, summarise
from eightcount.formats import NewerFormatError
from eightcount.scoring.learned.scorer import DEFAULT_SCORER
from eightcount.scoring.review import Criterion
from eightcount.scoring.take import assess
from tests.fitting.lesson import GRID, LESSON


def ratings_of(students, seed=0):
    return rated([take for student in students for take in student], np.random.default_rng(seed))


def assessed(motion, fit=None):
    return assess(LESSON, motion, offset_s=0.0, scorer=replace(DEFAULT_SCORER, fit=fit))


@pytest.fixture(scope="module")
def fit(students):
    return fit_studio(ratings_of(students)).fit


def test_thirty_ratings_of_a_simulated_strict_teacher_halve_the_error_on_unseen_dancers(students):
    shares = []
    for seed in range(10):
        order = [students[at] for at in np.random.default_rng(seed).permutation(len(students))]
        result, unseen = fit_studio(ratings_of(order[:10], seed)), ratings_of(order[10:], seed)
        assert (result.accepted, result.ratings, result.dancers, result.ratings_needed) == (True, 30, 10, 0)
        assert result.overall.fitted.mae == pytest.approx(error_of(unseen, result.fit), abs=0.4)
        shares.append(error_of(unseen, result.fit) / error_of(unseen, None))
    assert np.median(shares) <= 0.5


@pytest.mark.parametrize("one_per_dancer", [False, True])
def test_random_ratings_are_rejected_although_their_mean_beats_the_default(students, one_per_dancer):
    takes = ratings_of(students[:10])
    results = [
        fit_studio(random_ratings(takes, np.random.default_rng(seed), one_per_dancer=one_per_dancer))
        for seed in range(30)
    ]
    assert np.median([each.overall.default.mae - each.overall.fitted.mae for each in results]) > 0
    assert not any(each.accepted or each.fit for each in results)
    assert "standard scores stay" in results[0].reason


def test_a_teacher_who_agrees_with_the_default_keeps_it(students):
    takes, random = ratings_of(students), np.random.default_rng(0)
    default = {each: Takes.of([take.summary for take in takes], each).scores(DEFAULT_CORRECTION) for each in Criterion}
    marks = {each: np.clip(scores + random.normal(0, 0.3, len(takes)), 1, 10) for each, scores in default.items()}
    result = fit_studio([replace(take, ratings={c: marks[c][at] for c in marks}) for at, take in enumerate(takes)])
    assert not result.accepted
    assert "than they already are" in result.reason


def test_unrated_and_randomly_rated_criteria_stay_at_the_default(students):
    takes, random = ratings_of(students), np.random.default_rng(0)
    kept = (Criterion.TIMING, Criterion.ACCURACY)
    result = fit_studio(
        [
            replace(take, ratings={each: take.ratings[each] for each in kept} | {"stability": random.integers(1, 11)})
            for take in takes
        ]
    )
    assert tuple(result.fit.corrections) == kept
    assert "timing and accuracy" in result.reason
    student = danced(LESSON, {"wobble_deg": 1, "late_s": 0.5})
    fitted, default = assessed(student, result.fit).review.scores, assessed(student).review.scores
    assert {each for each in Criterion if fitted[each] != default[each]} == set(kept)


def test_too_few_ratings_or_dancers_say_how_many_more(students):
    takes = ratings_of(students)
    assert fit_studio([]).ratings_needed == 20
    assert fit_studio(takes[:19]).reason.startswith("Rate 1 more take,")
    assert "3 more dancers" in fit_studio([replace(take, dancer="one") for take in takes]).reason
    assert fit_studio([replace(take, ratings={}) for take in takes]).ratings == 0
    with pytest.raises(ValueError, match="1 to 10"):
        fit_studio([replace(takes[0], ratings={Criterion.TIMING: 11})])


def test_takes_of_an_older_scorer_are_left_out(students):
    takes = ratings_of(students)
    older = [replace(take, summary=take.summary.model_copy(update={"scorer_version": "old"})) for take in takes[:50]]
    assert fit_studio(older + takes[50:]).ratings == 10


def test_the_fit_learns_that_the_arms_weigh_more(fit):
    def drop(fault):
        before, after = (assessed(danced(LESSON, levels), fit).review.scores for levels in ({}, {fault: 0.8}))
        return before[Criterion.ACCURACY] - after[Criterion.ACCURACY]

    assert drop("arms_off_deg") > 2 * drop("legs_off_deg") > 0


@pytest.mark.parametrize("fault", LARGEST)
def test_a_growing_fault_never_raises_its_fitted_score(fit, fault):
    criterion = LARGEST[fault][1]
    reviews = [assessed(danced(LESSON, {fault: level}), fit).review for level in (0, 0.4, 0.8, 1.2)]
    scores = [review.scores[criterion] for review in reviews]
    assert scores == sorted(scores, reverse=True)
    assert 1 <= scores[-1] < scores[0] <= 10


@given(st.data())
def test_no_larger_shortfall_scores_higher(fit, students, data):
    names = list(students[0][0].summary.shortfalls)
    pairs = {name: np.sort(data.draw(st.tuples(st.floats(0, 9), st.floats(0, 9)))) for name in names}
    for criterion, correction in fit.corrections.items():
        better, worse = correction.scores(terms_of(pairs, criterion))
        assert 1 <= worse <= better + 1e-9 <= 10 + 1e-9


def test_a_fitted_review_agrees_with_its_segments_and_with_its_summary(fit):
    student = faults.wrong_arm(danced(LESSON, {"late_s": 0.6}), faults.LEFT_ARM, GRID.time_s(5), GRID.time_s(9), 80)
    assessment = assessed(student, fit)
    review, summary = assessment.review, summarise(assessment)
    assert review.scorer_version == f"{fit.scorer_version}+{fit.version}"
    assert summary == summarise(assessed(student))
    for criterion, correction in fit.corrections.items():
        by_segment = [segment.scores[criterion] for segment in review.segments]
        assert review.scores[criterion] == pytest.approx(np.average(by_segment, weights=summary.weights), abs=0.1)
        assert review.scores[criterion] == pytest.approx(Takes.of([summary], criterion).scores(correction)[0], abs=0.1)


def test_what_was_not_scored_stays_so(fit):
    joints_m = LESSON.teacher.joints_m.copy()
    joints_m[:, [*faults.LEFT_LEG[1:], *faults.RIGHT_LEG[1:]]] = np.nan
    assessment = assessed(replace(LESSON.teacher, joints_m=joints_m), fit)
    assert [name for name, score in assessment.review.scores.items() if score is None] == [Criterion.STABILITY]
    summary = summarise(assessment)
    assert TakeSummary.model_validate_json(summary.model_dump_json()) == summary
    assert summarise(assessed(replace(LESSON.teacher, joints_m=joints_m * np.nan))) is None


def test_a_stored_fit_is_a_few_coefficients_and_reads_back_the_same(students):
    result = fit_studio(ratings_of(students))
    assert FitResult.model_validate_json(result.model_dump_json()) == result
    stored = result.fit.model_dump_json()
    assert len(stored) < 1000
    assert "student" not in stored
    reordered = result.fit.model_copy(update={"corrections": dict(reversed(result.fit.corrections.items()))})
    assert StudioFit.model_validate_json(stored).version == reordered.version == result.fit.version
    assert fit_studio(ratings_of(students, seed=1)).fit.version != result.fit.version
    with pytest.raises(NewerFormatError):
        StudioFit.model_validate_json(stored.replace('"format":1', '"format":2'))
    with pytest.raises(ValidationError):
        StudioFit.model_validate_json(stored.replace('"whole":', '"whole":-'))
