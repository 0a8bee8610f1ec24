import json
from itertools import islice

import av
import pytest

from tests.vision.films import QUICK, write_video


def pictures(path):
    with av.open(path) as video:
        yield from (frame.to_ndarray(format="rgb24", width=360, height=640) for frame in video.decode(video=0))


@pytest.fixture(scope="module")
def studio(data):
    return data / "video" / "pair-studio"


@pytest.mark.parametrize(("name", "at_least"), [("pair-feels-real", 7), ("pair-studio", 8), ("pair-upper-body", 7)])
def test_a_real_pair_is_aligned_by_its_music_and_scored(data, score, name, at_least):
    folder = data / "video" / name
    (pair,) = json.loads((folder / "offsets.json").read_text())["pairs"]
    review = score(folder / pair["reference"], folder / pair["other"])
    assert (review["aligned_by"], review["mirrored"]) == ("music", False)
    assert review["offset_s"] == pytest.approx(pair["audio"]["offset_s"], abs=0.02)
    assert review["overall"] >= at_least
    if name == "pair-upper-body":
        assert review["scores"]["stability"] is None
        assert not [finding for finding in review["findings"] if "leg" in finding["body_part"]]


def test_a_mirrored_silent_copy_is_recognised_and_aligned_by_motion(score, studio, tmp_path):
    flipped = (picture[:, ::-1] for picture in pictures(studio / "b.mov"))
    review = score(studio / "a.mov", write_video(tmp_path / "b.mp4", flipped, fps=24, options=QUICK))
    assert (review["aligned_by"], review["mirrored"]) == ("motion", True)
    assert review["offset_s"] == pytest.approx(-4.55, abs=0.1)
    assert review["overall"] >= 8


def test_a_frozen_frame_is_called_standing_still(score, studio, tmp_path):
    frozen = write_video(tmp_path / "frozen.mp4", list(islice(pictures(studio / "b.mov"), 1)) * 180, options=QUICK)
    assert score(studio / "b.mov", frozen)["outcome"] == "standing_still"


def test_an_unrelated_dance_is_called_that(data, score, studio):
    assert score(studio / "b.mov", data / "video" / "solo" / "dim-room.mp4")["outcome"] == "different_dance"


@pytest.mark.parametrize(("take", "most_findings"), [("walk", 0), ("squat", 1)])
def test_one_take_from_two_cameras_scores_as_itself(data, score, take, most_findings):
    review = score(*(data / "video" / "mv-opencap" / take / f"cam{number}.mov" for number in (0, 1)))
    assert review["overall"] >= 9
    assert review["not_scored"] == []
    assert len(review["findings"]) <= most_findings


def test_cameras_70_degrees_apart_are_said_to_be_too_far_apart(data, score):
    review = score(*(data / "video" / "rendered" / "student" / f"cam{number}.mp4" for number in (0, 1)))
    assert review["measures"]["view_gap_deg"] == pytest.approx(70, abs=8)
    assert "apart" in review["not_scored"][0]["reason"]
