"""On a synthetic stand-in with DDPA's published layout."""

import json
import pickle

import numpy as np
import pytest

from eightcount.demo.routine import routine_at
from eightcount.errors import BadInputError
from eightcount.evaluation.plain_pickle import read_arrays
from eightcount.motion.files import read_motion
from eightcount.motion.skeleton import Joint
from eightcount_cli.main import main

JOINTS_M = routine_at(np.arange(17 * 60) / 60).joints_m
LIMBS = [11, 13, 15, 12, 14, 16, 23, 25, 27, 31, 24, 26, 28, 32]
ANNOTATIONS = """\
ID,Dancer,Date,DataPath,Grade,IsReference,Annotated,Dynamics,Sharpness,Scalability,Timing,Accuracy,Stability
1,d0,20220101,d0_1.pkl,0,True,False,-1,-1,-1,-1,-1,-1
2,d1,20220101,d1_1.pkl,1,False,True,3,4,5,6,7,8
3,d2,20220101,d2_1.pkl,2,False,True,8,7,6,5,4,-1
4,d4,20220101,d4_1.pkl,2,False,True,5,5,5,5,5,5
"""


@pytest.fixture
def copy(tmp_path):
    (takes := tmp_path / "ddpa" / "keypoints2024").mkdir(parents=True)
    (takes.parent / "annotations.csv").write_text(ANNOTATIONS)
    eighteen = JOINTS_M[:, [Joint.L_HIP, Joint.L_SHOULDER, Joint.R_SHOULDER, Joint.NOSE, *LIMBS]]
    (takes / "d0_1.pkl").write_bytes(pickle.dumps({"keypoints3d": JOINTS_M}))
    (takes / "d1_1.pkl").write_bytes(pickle.dumps({"position18": eighteen, "rotation18": 0 * eighteen}))
    (takes / "d2_1.pkl").write_bytes(pickle.dumps({"position18": eighteen * (-100, 100, 100)}))
    return takes.parent


def test_both_editions_become_a_table_that_evaluate_reads(copy, tmp_path, capsys):
    output = tmp_path / "imported"
    assert main(["import-ddpa", str(copy), "-o", str(output)]) == 0
    assert "lacks them: d4_1.pkl" in capsys.readouterr().out
    assert (output / "ratings.csv").read_text().splitlines()[3] == "d2_1.npz,d2,ddpa,0,161,0,8,7,6,5,4,"
    motion = read_motion(output / "d1_1.npz")
    assert motion.times_s[0] == pytest.approx(9.9)
    assert motion.joints_m[:, LIMBS] == pytest.approx(JOINTS_M[594:, LIMBS], abs=1e-4)

    assert main(["evaluate", str(output / "ratings.csv"), "--json", "-"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [each["outcome"] for each in result["predictions"]] == ["scored", "scored"]
    assert main(["import-ddpa", str(copy), "-o", str(output)]) == 2


@pytest.mark.parametrize("protocol", range(2, 6))
def test_plain_arrays_read_back_exactly(tmp_path, protocol):
    values = np.arange(24.0).reshape(2, 4, 3)
    arrays = {"c": values, "fortran": np.asfortranarray(values), "big": values.astype(">f4"), "int": values.astype(int)}
    (path := tmp_path / "a.pkl").write_bytes(pickle.dumps({**arrays, "fps": np.float64(60), "id": "d1"}, protocol))
    np.testing.assert_equal(read_arrays(path), arrays)


def test_a_pickle_that_calls_a_function_is_refused_unrun_and_nothing_is_written(copy, tmp_path, capsys):
    class Toucher:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    (copy / "keypoints2024" / "d2_1.pkl").write_bytes(pickle.dumps({"keypoints3d": Toucher()}))
    assert main(["import-ddpa", str(copy), "-o", str(tmp_path / "imported")]) == 2
    assert "not a plain array" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [copy]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"a": np.array([{}, 1], dtype=object)}), "other than numbers"),
        (pickle.dumps({"a": np.zeros(2, dtype=[("x", "f8")])}), "other than numbers"),
        (pickle.dumps([1, 2]), "not a pickled dict"),
        (pickle.dumps({"a": np.zeros(9)})[:-20], "damaged"),
        (b"}r\0\0\0\x08.", "over 1,000,000 things"),
    ],
    ids=["objects", "records", "list", "cut short", "huge memo"],
)
def test_anything_but_plain_arrays_is_refused(tmp_path, content, message):
    (path := tmp_path / "a.pkl").write_bytes(content)
    with pytest.raises(BadInputError, match=message):
        read_arrays(path)
