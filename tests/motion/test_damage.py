import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.errors import BadInputError
from eightcount.motion.files import MOTION_SUFFIXES, read_motion
from tests.motion.figures import bvh_text, dance, save_npz, trc_text, write_c3d

pytestmark = [pytest.mark.parametrize("suffix", MOTION_SUFFIXES), pytest.mark.filterwarnings("error")]


@pytest.fixture(scope="module")
def contents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return {
        ".npz": save_npz(folder / "a.npz", dance(10)).read_bytes(),
        ".c3d": write_c3d(folder / "a.c3d", dance(10)).read_bytes(),
        ".bvh": bvh_text(frames=10).encode(),
        ".trc": trc_text(dance(10)).encode(),
    }


def test_empty_cut_short_or_other_content_is_refused(tmp_path, contents, suffix):
    whole, path = contents[suffix], tmp_path / f"take{suffix}"
    others = [content for other, content in contents.items() if other != suffix]
    cut = [whole[: len(whole) * eighths // 8] for eighths in range(7)]
    for content in (*cut, *others, b"\n", b"x" * 2_000_000, np.random.default_rng(0).bytes(5000)):
        path.write_bytes(content)
        with pytest.raises(BadInputError, match=path.name):
            read_motion(path)


def test_a_missing_or_enormous_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"take{suffix}"
    with pytest.raises(BadInputError, match="cannot be read"):
        read_motion(path)
    with path.open("wb") as file:
        file.truncate(1_000_000_001)
    with pytest.raises(BadInputError, match="limit of 1 GB"):
        read_motion(path)


@settings(max_examples=100)
@given(seed=st.integers(0, 2**32))
def test_scrambled_bytes_give_a_sound_motion_or_one_line(tmp_path_factory, contents, suffix, seed):
    random = np.random.default_rng(seed)
    content = np.frombuffer(contents[suffix], dtype=np.uint8).copy()
    places = random.integers(len(content), size=random.integers(1, 6))
    content[places] = random.choice([*b"0e9-. \t\n{}", *random.bytes(6)], len(places))
    path = tmp_path_factory.getbasetemp() / f"scrambled{suffix}"
    path.write_bytes(content)
    try:
        motion = read_motion(path)
    except BadInputError as error:
        refusal = str(error)
    else:
        np.testing.assert_array_equal(motion.confidence > 0, motion.seen)
        assert motion.seen.any()
        return
    assert refusal.isprintable()
