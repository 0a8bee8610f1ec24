import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.fitting import falsely_rated, kimore_table
from benchmarks.simulated_teacher import danced
from eightcount.evaluation.evaluate import evaluate, observe_table
from eightcount.evaluation.models import predict_held_out
from eightcount.evaluation.table import read_table
from eightcount.motion.files import write_npz
from eightcount.motion.motion import Motion
from eightcount_cli.main import main
from tests.fitting.lesson import LESSON
from tests.scoring.takes import unrelated

HEADER = "file,dancer,lesson,is_reference,offset_s,Timing,Reach\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Six synthetic students with two takes each, rated for their lateness and the size of their arms' moves."""
    folder, random = tmp_path_factory.mktemp("class"), np.random.default_rng(0)
    write_npz(folder / "teacher.npz", LESSON.teacher)
    write_npz(folder / "other.npz", unrelated())
    write_npz(folder / "nobody.npz", Motion.from_joints(LESSON.teacher.times_s, LESSON.teacher.joints_m * np.nan))
    lines = [HEADER, "teacher.npz,teacher,one,1,,,\n"]
    for take, (late, small) in enumerate(random.random((12, 2))):
        write_npz(folder / f"{take}.npz", danced(LESSON, {"late_s": late, "arms_smaller": small}, take))
        lines.append(f"{take}.npz,d{take // 2},one,0,0,{9 - 7 * late:.1f},{9 - 7 * small:.1f}\n")
    (folder / "ratings.csv").write_text("".join(lines))
    return folder


@pytest.fixture(scope="module")
def observed(folder):
    table = read_table(folder / "ratings.csv")
    return table, observe_table(table)


def evaluated(folder, text, capsys):
    (folder / "table.csv").write_text(text)
    assert main(["evaluate", str(folder / "table.csv"), "--json", str(folder / "figures.json")]) == 0
    return json.loads((folder / "figures.json").read_text()), capsys.readouterr().out


def test_fitting_beats_the_default_and_the_forest_under_any_criterions_name(observed):
    result = evaluate(*observed)
    assert (result["takes"], result["dancers"]) == (12, 6)
    for name in ("Timing", "Reach"):
        assert result["criteria"][name]["spearman"] > 0.9
        assert result["models"]["fractional_power"]["criteria"][name]["ratings"] == 12
        for model in ("default", "measures", "laban_forest", "mean"):
            assert result["criteria"][name]["mae"] < result["models"][model]["criteria"][name]["mae"]
    assert result["weak_criteria"]["f1"] > 0.8


def test_no_model_sees_the_ratings_of_the_dancer_it_predicts(observed):
    table, observations = observed
    own = np.array([row.dancer == "d1" for row in table.rows])
    before = predict_held_out(table, observations)
    after = predict_held_out(replace(table, ratings=np.where(own[:, None], 1, table.ratings)), observations)
    for model in before:
        np.testing.assert_equal(after[model][own], before[model][own])
    assert not np.allclose(after["eightcount"][~own], before["eightcount"][~own], equal_nan=True)


def test_a_table_from_a_european_spreadsheet_gives_the_same_figures(folder, capsys):
    clean = HEADER + "teacher.npz,teacher,one,1,,,\n0.npz,ann,one,0,0,7.5,3\n1.npz,bo,one,0,0,4,6.5\n"
    saved = "Ratings;;\n\nFILE;Dancer;Lesson;Is_Reference;Offset_s;Timing;Reach\nteacher.npz;Teacher;One;TRUE;;;\n;;;\n"
    result, printed = evaluated(folder, clean, capsys)
    assert evaluated(folder, saved + "0.npz;Ann;ONE;FALSE;0;7,5;3\n1.npz;Bo;one;;0;4;6,5\n", capsys) == (
        result,
        printed,
    )
    assert all(word in printed for word in (*result["models"], "QWK", "Lowest is weak", "only 2 dancers"))


@pytest.mark.filterwarnings("error")
def test_every_take_with_a_dancer_in_it_gets_a_prediction(folder, capsys):
    rows = [
        "teacher.npz,teacher,one,1,,10,10",
        "2.npz,assistant,one,1,,,",
        "0.npz,ann,one,0,0,7,",
        "other.npz,bo,one,0,,2,",
        "1.npz,cy,no reference,0,,5,6",
        "nobody.npz,di,one,0,,1,1",
    ]
    result, _ = evaluated(folder, HEADER + "\n".join(rows), capsys)
    predictions = {each["outcome"]: each["scores"] for each in result["predictions"]}
    assert predictions.pop("no_dancer") == {"Timing": None, "Reach": None}
    assert list(predictions) == ["scored", "different_dance", "no_reference"]
    assert all(1 <= score <= 10 for scores in predictions.values() for score in scores.values())
    assert [each["ratings"] for each in result["criteria"].values()] == [3, 1]
    assert len(result["notes"]) == 4


def test_a_damaged_file_in_a_long_table_is_named_in_one_line(folder, capsys):
    (folder / "damaged.npz").write_text("not an archive")
    rows = ["damaged.npz,ann,one,0,,5,5", *["1.npz,bo,one,0,,5,5"] * 50]
    (folder / "long.csv").write_text(HEADER + "\n".join(rows))
    assert main(["evaluate", str(folder / "long.csv")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "damaged.npz: it is damaged" in line


def test_kimores_clinicians_are_predicted_for_unseen_people_and_false_ratings_are_not(data, tmp_path):
    # Without references, which spares minutes of count-by-count scoring. The benchmark has them.
    table = kimore_table(tmp_path)
    kept = [at for at, row in enumerate(table.rows) if not row.is_reference]
    table = replace(table, rows=tuple(table.rows[at] for at in kept), ratings=table.ratings[kept])
    observations = observe_table(table)
    figures = evaluate(table, observations)["criteria"]["total"]
    assert figures["ratings"] == 372
    assert figures["spearman"] >= 0.75
    assert abs(evaluate(falsely_rated(table, seed=0), observations)["criteria"]["total"]["spearman"]) < 0.25
