import numpy as np
import pytest

from eightcount.together.couples import classifier
from eightcount.together.couples.classifier import Examples, Trial
from eightcount.together.couples.features import FEATURES
from eightcount.together.couples.levels import LEVELS, MAX_ROWS, Labelled, train_levels, training_set

TELLING = "time_difference_3_ms"


def couples(count, *, apart, levels=LEVELS, eights=6):
    """Each couple has its own way in every feature, and only one feature goes with the level."""
    random = np.random.default_rng(0)
    recordings = []
    for number in range(count):
        rows = random.normal(size=27) + random.normal(0, 0.3, (eights, 27))
        rows[:, list(FEATURES).index(TELLING)] += apart * (number % len(levels))
        rows[random.random(rows.shape) < 0.03] = np.nan
        recordings.append(Labelled(frozenset({f"a{number}", f"b{number}"}), levels[number % len(levels)], rows))
    return recordings


def test_levels_that_differ_are_used_and_what_tells_them_apart_comes_first():
    report = train_levels(couples(18, apart=10))
    assert (report["used"], report["levels"]) == (True, list(LEVELS))
    assert [each["method"] for each in report["methods"]] == ["nearest_neighbours", "svm", "random_forest"]
    assert np.trace(report["confusion"]) >= 16
    first, second, *_ = report["importance"]
    assert first["feature"] == TELLING
    assert first["importance"] > 3 * second["importance"]


def test_knowing_each_couple_by_its_own_way_does_not_pass_for_knowing_levels():
    report = train_levels(couples(12, apart=0), two_levels=True)
    assert (report["used"], report["levels"], report["importance"]) == (False, ["beginner", "advanced"], [])
    assert "could be luck" in report["text"]


def test_too_few_couples_are_counted_as_couples_and_not_as_recordings():
    report = train_levels(couples(7, apart=10, levels=LEVELS[::2]) * 5)
    assert not report["used"]
    assert "There are 4 beginner, 0 intermediate, 3 advanced" in report["text"]


def test_no_classifier_answers_for_a_dancer_whom_it_learned_from(monkeypatch):
    people = [frozenset({f"leader{number // 2}", f"follower{number}"}) for number in range(12)]
    groups = np.arange(12).repeat(3)
    learned, fit = [], classifier.fit

    def noting(method, features, classes):
        learned.append({person for group in features[:, 0] for person in people[group]})
        return fit(method, features, classes)

    monkeypatch.setattr(classifier, "fit", noting)
    trial = Trial.run("svm", Examples(groups[:, None], groups % 2, groups, people), 4)
    assert (trial.answers >= 0).all()
    for known, (unseen, _) in zip(learned, trial.folds, strict=True):
        assert all(known.isdisjoint(people[group]) for group in groups[unseen])


def test_couples_who_all_share_a_teacher_prove_nothing():
    shared = [Labelled(each.people | {"teacher"}, each.level, each.rows) for each in couples(12, apart=10)]
    report = train_levels(shared)
    assert not report["used"]
    assert "share no dancer" in report["text"]


def test_long_recordings_are_thinned_to_a_limit():
    rows, _, groups, _ = training_set(couples(12, apart=1, eights=2000), LEVELS)
    assert len(rows) == MAX_ROWS
    assert np.bincount(groups) == pytest.approx(MAX_ROWS / 12)
