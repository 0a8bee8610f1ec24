import numpy as np
import pytest

from eightcount.demo.routine import routine_at
from eightcount.errors import BadInputError
from eightcount.motion.motion import Motion
from eightcount.moves.filming import describe_video, flow_entropy
from eightcount.moves.footage import Footage
from eightcount.moves.key_poses import key_poses

_TIMES_S = np.arange(45) / 30
PUNCHES = Motion.from_joints(_TIMES_S, routine_at(2.3 + _TIMES_S).joints_m)


@pytest.fixture(scope="module")
def plain(film):
    return film(PUNCHES, sound=False).footage


def cosine(one, other):
    one, other = (each.astype(float).ravel() for each in (one, other))
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def test_entropy_counts_the_greys_in_bits():
    assert flow_entropy(np.zeros(9)) == 0
    assert flow_entropy(np.array([0, 0, 0.5, 99])) == pytest.approx(1.5)


def test_mirroring_footage_is_like_filming_the_mirror_image(film, plain):
    other_side = film(PUNCHES.mirrored(), sound=False).footage
    for name in ("hog", "hof"):
        wanted = getattr(other_side, name)
        assert cosine(getattr(plain.mirrored(), name), wanted) > cosine(getattr(plain, name), wanted) + 0.03


def test_what_goes_on_beside_the_dancer_changes_little(film, plain):
    random = np.random.default_rng(0)

    def crowded(picture):
        picture[170:, :70] = random.integers(0, 256, (86, 70, 1))
        return picture

    busy = film(PUNCHES, sound=False, change=crowded).footage
    assert cosine(busy.hog, plain.hog) > 0.97
    assert np.abs(busy.entropy - plain.entropy).mean() < 0.3


def test_it_is_stored_whole_and_small(filmed_teacher):
    footage = filmed_teacher.footage
    read = Footage.from_bytes(data := footage.to_bytes())
    assert len(data) < 8000 * filmed_teacher.motion.duration_s
    assert np.array_equal(read.hof, footage.hof)
    assert key_poses(filmed_teacher.motion, read) == key_poses(filmed_teacher.motion, footage)
    with pytest.raises(BadInputError, match="damaged"):
        Footage.from_bytes(data[:-99])


def test_retiming_drops_rows_without_a_time(plain):
    later = plain.retimed(np.where(plain.times_s > 1, plain.times_s + 5, np.nan))
    assert later.times_s[0] > 6
    assert np.array_equal(later.hog, plain.hog[plain.times_s > 1])


def test_a_dancer_who_is_never_seen_has_empty_footage(data):
    times_s = np.arange(30) / 30
    (footage,) = describe_video(data / "video/awkward/rotated-h264.mp4", times_s, [np.full((30, 33, 3), np.nan)], None)
    assert len(Footage.from_bytes(footage.to_bytes()).times_s) == 0
