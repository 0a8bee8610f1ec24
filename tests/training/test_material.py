"""The faults, capture errors and split that training rests on, and the command's refusals."""

import importlib.util
from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.scoring.learned.scorer import MEASURES_ALONE
from eightcount.scoring.review import Criterion
from eightcount.scoring.take import score_take
from eightcount_cli.main import main
from eightcount_training.capture_error import CaptureError
from eightcount_training.dances import SETS, excerpt, read_split
from eightcount_training.ladder import with_fault
from eightcount_training.tree import JOINTS, joints_from, links_of, motion_from
from tests.scoring.takes import GRID, TEACHER

DANCE = excerpt(TEACHER, 0, 9)


@pytest.mark.parametrize("criterion", Criterion)
def test_each_step_up_a_ladder_is_a_larger_fault_of_its_own_criterion(criterion):
    students = [with_fault(DANCE, criterion, step, np.random.default_rng(0)) for step in (0, 3, 6)]
    scores = [score_take(DANCE, each, grid=GRID, offset_s=0, scorer=MEASURES_ALONE).scores for each in students]
    assert 10 == scores[0][criterion] > scores[1][criterion] > scores[2][criterion]
    assert min(scores[2], key=scores[2].get) is criterion


def test_a_dance_with_no_peaks_has_no_room_to_be_weaker():
    links_m = links_of(DANCE)[:1].repeat(len(DANCE.times_s), axis=0)
    links_m[:, 1, :2] = 0.25 * np.c_[np.cos(6 * DANCE.times_s), np.sin(6 * DANCE.times_s)]
    assert with_fault(motion_from(DANCE.times_s, links_m), Criterion.DYNAMICS, 5, np.random.default_rng(0)) is None


def test_links_add_up_to_the_joints():
    joints_m = DANCE.joints_m[:, JOINTS] - DANCE.joints_m[:, JOINTS[3:5]].mean(axis=1, keepdims=True)
    assert joints_from(links_of(DANCE))[:, 1:] == pytest.approx(joints_m[:, 1:])


def test_a_capture_that_flattens_depth_flattens_another_dance_too():
    flattened = replace(DANCE, joints_m=DANCE.joints_m * (1, 1, 0.5))
    error, other = CaptureError.between(DANCE, flattened), faults.placed(excerpt(TEACHER, 9, 7), turn_deg=60)
    ratios = links_of(error.put_on(other, np.random.default_rng(0)))[:, :4].std(axis=0) / links_of(other)[:, :4].std(0)
    assert ratios[:, 2].mean() < 0.7
    assert ratios[:, 1].mean() > 0.95


def test_no_dancer_or_genre_is_on_both_sides_of_the_split(data):
    split = read_split(data / "motion")
    for key in ("dancer", "genre"):
        sides = [{getattr(dance, key) for dance in side} for side in (split.training, split.validation, split.test)]
        assert all(sides)
        assert len(set.union(*sides)) == sum(map(len, sides))


@pytest.mark.parametrize(
    ("index", "cause"),
    [(None, "no aistpp/index.csv"), ("name;who\na;b\n", "list of dances"), ("file,subject\n", "too few genres")],
)
def test_train_refuses_a_folder_without_the_data_in_one_line(tmp_path, capsys, index, cause):
    for name in SETS if index else ():
        (tmp_path / name).mkdir()
        (tmp_path / name / "index.csv").write_text(index)
    assert main(["train", str(tmp_path), "-o", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_train_without_its_extra_says_what_to_install(tmp_path, capsys, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "torch" else find_spec(name))
    assert main(["train", str(tmp_path)]) == 2
    assert capsys.readouterr().err == "eightcount: train: it needs torch. Install Eightcount with its `train` extra.\n"
