"""The networks' place in scoring: what they are given, how far they are believed, and what the shipped ones add."""

import subprocess
import sys
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.demo import faults
from eightcount.scoring.learned.leeway import MAX_CORRECTION
from eightcount.scoring.learned.networks import ENCODER, HEAD, MODELS, OnnxNetworks
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, MEASURES_ALONE, Scorer
from eightcount.scoring.review import Criterion, Fault
from eightcount.scoring.take import Reference, assess, score_against
from tests.scoring.takes import GRID, TEACHER, from_one_camera, hidden, span_s

REFERENCE = Reference.of(TEACHER, GRID)
LEGS = faults.LEFT_LEG[1:] + faults.RIGHT_LEG[1:]


@dataclass
class Scripted:
    """The real encoder, and a head that always says the same."""

    score: float = 10
    calls: list = field(default_factory=list)

    def run(self, model, inputs):
        assert {name: each.shape[1:] for name, each in inputs.items()} == MODELS[model].inputs
        assert all(each.dtype == np.float32 and np.isfinite(each).all() for each in inputs.values())
        segments = len(next(iter(inputs.values())))
        self.calls.append((model, segments))
        if model == HEAD:
            return {"scores": np.full((segments, len(Criterion)), self.score, np.float32)}
        return DEFAULT_SCORER.networks.run(model, inputs)


def assessed(student, scorer=DEFAULT_SCORER, reference=REFERENCE):
    return assess(reference, student, offset_s=0.0, scorer=scorer)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_shipped_models_have_the_listed_shapes_and_treat_each_segment_by_itself(model):
    random = np.random.default_rng(0)
    inputs = {name: random.normal(0, 0.2, (5, *shape)).astype(np.float32) for name, shape in model.inputs.items()}
    networks = OnnxNetworks()
    together, alone = networks.run(model.name, inputs), networks.run(model.name, {k: v[3:4] for k, v in inputs.items()})
    assert {name: each.shape[1:] for name, each in together.items()} == model.outputs
    assert all(together[name][3:4] == pytest.approx(alone[name], abs=1e-4) for name in model.outputs)


def test_a_take_needs_two_calls_and_the_teacher_is_encoded_once():
    networks, reference = Scripted(), Reference.of(TEACHER, GRID)
    first, second = (assessed(faults.smaller(TEACHER), Scorer(networks), reference) for _ in range(2))
    segments = len(first.review.segments)
    assert networks.calls == [(ENCODER, 2 * segments), (HEAD, segments), (ENCODER, segments), (HEAD, segments)]
    assert first.review == second.review


def test_networks_that_fail_are_not_replaced_by_another_scorer():
    class Down:
        def run(self, model, inputs):
            raise ConnectionError

    with pytest.raises(ConnectionError):
        assessed(TEACHER, Scorer(Down()))


def test_no_head_can_fault_the_teachers_own_motion():
    review = assessed(TEACHER, Scorer(Scripted(1))).review
    assert (set(review.scores.values()), review.findings) == ({10}, ())


@given(st.floats(1, 10))
@settings(max_examples=5)
def test_any_head_stays_near_the_measures_and_leaves_the_unseen_unscored(score):
    student = hidden(hidden(faults.late(faults.smaller(TEACHER, 0.5), 0.1), LEGS), range(33), *span_s(9, 12))
    segments = assessed(student, Scorer(Scripted(score))).segments
    measured, corrected = (np.array(list(each.values())) for each in (segments.measured, segments.scores))
    assert np.isnan(corrected[:, 2]).all()
    assert (np.isnan(measured) == np.isnan(corrected)).all()
    assert np.nanmax(np.abs(measured - corrected)) <= MAX_CORRECTION + 1e-9
    assert 1 <= np.nanmin(corrected) <= np.nanmax(corrected) <= 10


def test_a_fault_that_the_head_excuses_is_not_told():
    clear = faults.wobbly(TEACHER, 3)
    styled = faults.wrong_arm(clear, faults.LEFT_ARM, *span_s(1, 32), degrees=13)
    assert [finding.fault for finding in assessed(styled, MEASURES_ALONE).review.findings] == [Fault.SWAY]
    assert assessed(styled, Scorer(Scripted(10))).review.findings == ()
    # Where nothing could have misled the measures, they stand.
    assert [finding.fault for finding in assessed(clear, Scorer(Scripted(10))).review.findings] == [Fault.SWAY]


def test_a_score_that_the_head_lowers_gets_a_finding_only_with_an_amount_that_was_measured():
    styled = faults.wrong_arm(faults.smaller(TEACHER, 0.88), faults.LEFT_ARM, *span_s(1, 32), degrees=13)
    student, reference = from_one_camera(styled), Reference.of(from_one_camera(TEACHER), GRID)
    assert assessed(student, MEASURES_ALONE, reference).review.findings == ()
    review = assessed(student, Scorer(Scripted(4)), reference).review
    assert review.scores[Criterion.SCALABILITY] < 7.5
    [smaller] = [finding for finding in review.findings if finding.fault is Fault.SMALLER]
    assert smaller.amount == pytest.approx(review.measures["size_percent"], abs=2)
    bigger = from_one_camera(
        faults.wrong_arm(faults.smaller(TEACHER, 1.1), faults.LEFT_ARM, *span_s(1, 32), degrees=13)
    )
    assert Fault.SMALLER not in {
        each.fault for each in assessed(bigger, Scorer(Scripted(4)), reference).review.findings
    }


def test_no_head_can_excuse_both_arms_being_wrong_throughout():
    student = TEACHER
    for arm, degrees in ((faults.LEFT_ARM, 30), (faults.RIGHT_ARM, -30)):
        student = faults.wrong_arm(student, arm, *span_s(1, 32), degrees=degrees)
    for scorer in (DEFAULT_SCORER, Scorer(Scripted(10))):
        review = assessed(student, scorer).review
        assert review.scores[Criterion.ACCURACY] < 9
        assert Fault.WRONG_SHAPE in {finding.fault for finding in review.findings}


def test_a_fit_has_the_last_word_and_a_place_in_the_version():
    class Strict:
        version = "strict-2"

        def corrected(self, scores, evidence):
            return {criterion: each - evidence.weights / 2 for criterion, each in scores.items()}

    scorer = Scorer(DEFAULT_SCORER.networks, Strict())
    assessment = assessed(TEACHER, scorer)
    assert assessment.review.segments[0].scores[Criterion.TIMING] == 8
    assert assessment.segment_scores[Criterion.TIMING][0] == pytest.approx(10, abs=0.01)
    assert assessment.review.scorer_version == f"{DEFAULT_SCORER.version}+strict-2"
    assert score_against(REFERENCE, hidden(TEACHER, range(33)), scorer=scorer).scorer_version == scorer.version
    assert DEFAULT_SCORER.version != MEASURES_ALONE.version


def test_embeddings_ignore_direction_size_and_what_was_unseen():
    turned = hidden(faults.placed(TEACHER, body_scale=0.7, turn_deg=100), LEGS)
    same, small = (assessed(each).evidence for each in (turned, faults.smaller(TEACHER)))
    assert np.abs(same.student - same.teacher).max() < 0.02 * np.abs(small.student - small.teacher).max()


def test_the_evidence_names_the_part_that_differs():
    features = assessed(faults.wrong_arm(TEACHER, faults.LEFT_ARM, *span_s(1, 32))).evidence.features
    assert np.nanmean(features["left_arm.shape_deg"]) > 30 > 3 > np.nanmean(features["right_arm.shape_deg"])


def test_the_shipped_head_finds_a_wobble_that_one_camera_hides_from_the_measures():
    reference = Reference.of(from_one_camera(TEACHER), GRID)
    student = from_one_camera(faults.wobbly(TEACHER, 4.5))
    measured, corrected = (assessed(student, each, reference).review for each in (MEASURES_ALONE, DEFAULT_SCORER))
    # Half of the largest wobble is 5 points.
    assert abs(corrected.scores[Criterion.STABILITY] - 5) < 1 < measured.scores[Criterion.STABILITY] - 5


def test_importing_the_scorer_loads_no_runtime():
    code = "import sys, eightcount.scoring.take; sys.exit(bool({'torch', 'onnxruntime'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
