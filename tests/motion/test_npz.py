import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion, write_npz
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_NAMES, Joint
from tests.motion.figures import SCORED, assert_same_dance, dance, save_npz


@given(st.integers(0, 20), st.sampled_from([0, 0.3, 1]), st.booleans())
def test_what_we_write_reads_back_unchanged_even_with_nobody_in_it(tmp_path_factory, frames, unseen, single_view):
    random = np.random.default_rng(frames)
    joints_m = random.normal(size=(frames, 33, 3)).astype(np.float32)
    joints_m[random.random((frames, 33)) < unseen] = np.nan
    confidence = random.random((frames, 33), dtype=np.float32) * np.isfinite(joints_m[..., 0])
    motion = Motion(np.cumsum(random.uniform(0.01, 2, frames)), joints_m, confidence, single_view)
    path = tmp_path_factory.mktemp("npz") / "take.NPZ"
    write_npz(path, motion)
    np.testing.assert_equal(
        [getattr(read_motion(path), name) for name in Motion.__slots__],
        [getattr(motion, name) for name in Motion.__slots__],
    )


def test_writing_makes_exactly_the_named_file_with_the_documented_keys(tmp_path):
    write_npz(tmp_path / "take", Motion.from_joints(np.arange(4) / 25, np.ones((4, 33, 3))), np.ones((4, 33, 3)))
    assert [path.name for path in tmp_path.iterdir()] == ["take"]
    with np.load(tmp_path / "take") as archive:
        assert tuple(archive["joint_names"]) == JOINT_NAMES
        assert archive["fps"] == pytest.approx(25)
        assert archive["joints"].shape == archive["keypoints2d"].shape == (4, 33, 3)


@pytest.mark.parametrize("name", ["folder", "absent/take.npz"])
def test_a_failed_write_is_explained_and_leaves_nothing_behind(tmp_path, name):
    (tmp_path / "folder").mkdir()
    with pytest.raises(BadInputError, match="cannot be written"):
        write_npz(tmp_path / name, Motion.from_joints(np.zeros(1), np.ones((1, 33, 3))))
    assert [path.name for path in tmp_path.rglob("*")] == ["folder"]


def test_half_floats_in_fortran_order_with_holes_are_read(tmp_path):
    joints = dance()
    joints["l_wrist"][5:9] = np.nan
    packed = np.asfortranarray(np.stack(list(joints.values()), axis=1), dtype=np.float16)
    assert_same_dance(read_motion(save_npz(tmp_path / "a.npz", joints, joints=packed)), joints, atol=1e-3)


def test_real_timestamps_win_over_the_frame_rate_and_repeats_are_dropped(tmp_path):
    times_s = np.array([0.5, 0.53, 0.53, np.nan, 0.61])
    motion = read_motion(save_npz(tmp_path / "a.npz", dance(5), t=times_s))
    assert motion.times_s.tolist() == [0.5, 0.53, 0.61]
    assert_same_dance(motion, {name: points[[0, 1, 4]] for name, points in dance(5).items()})


def test_times_of_day_count_from_the_first_frame(tmp_path):
    motion = read_motion(save_npz(tmp_path / "a.npz", dance(3), t=1.7e9 + np.arange(3) / 4))
    assert motion.times_s.tolist() == [0, 0.25, 0.5]


def test_kinect_guesses_have_low_confidence_and_untracked_joints_are_unseen(tmp_path):
    state = np.full((3, len(SCORED)), 2)
    state[:, SCORED.index("l_knee")] = (0, 1, 2)
    motion = read_motion(save_npz(tmp_path / "a.npz", dance(3), tracking_state=state))
    assert motion.confidence[:, Joint.L_KNEE] == pytest.approx([0, 0.3, 1])
    assert motion.seen[:, Joint.L_KNEE].tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"format_version": 2}, "newer Eightcount"),
        ({"joint_names": np.array(SCORED, dtype=object)}, "pickled"),
        ({"joint_names": SCORED[1:]}, "has shape"),
        ({"joint_names": [f"point{n}" for n in range(len(SCORED))]}, "no usable skeleton"),
        ({"joints": np.ones((30, 2, len(SCORED), 3))}, "one dancer"),
        ({"joints": np.ones((0, len(SCORED), 3))}, "no frames"),
        ({"joints": np.full((30, len(SCORED), 3), "1")}, "not numbers"),
        *(({"joints": np.full((30, len(SCORED), 3), fill)}, "no usable skeleton") for fill in (np.nan, np.inf, 0, 1)),
        *(({"fps": fps}, "frame rate") for fps in (0, -30, np.nan, 1e6, "fast", [30, 60])),
        ({"joints": np.ones((2000, len(SCORED), 3)), "fps": 2}, "15 minutes"),
        ({"t": np.r_[np.arange(29) / 30, 1000]}, "15 minutes"),
        ({"t": np.arange(30) * 33}, "frame rate"),
        ({"t": np.zeros(30)}, "do not advance"),
        ({"t": np.r_[0:20, 10:20] / 30}, "backwards at frame 21"),
        ({"t": np.arange(5)}, "`t` is not"),
    ],
)
def test_an_unusable_archive_is_refused_with_its_cause(tmp_path, arrays, cause):
    with pytest.raises(BadInputError, match=cause):
        read_motion(save_npz(tmp_path / "a.npz", dance(), **arrays))


def test_a_zip_bomb_is_refused_by_its_stated_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("joint_names.npy", bytes(2_000_000))
    with pytest.raises(BadInputError, match="unpacks to over"):
        read_motion(tmp_path / "a.npz")
