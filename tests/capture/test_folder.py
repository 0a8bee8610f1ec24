import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import capture as benchmark
from benchmarks import capture_shelf
from eightcount.capture.folder import capture_folder
from eightcount.demo.figure import LOOKS
from eightcount.errors import BadInputError
from eightcount.film import write_film
from eightcount.rig.camera_files import write_rig
from eightcount.rig.cameras import Rig
from eightcount.vision.pose import BODY_JOINTS
from tests.capture.studio import film_folder, pictures
from tests.rig.stage import dancer, error_mm, make_rig, reflected


@pytest.mark.parametrize(("lag_s", "stated"), [(0.1, True), (0.15, False), (1.2, False)])
def test_one_dancer_comes_out_on_true_time_however_the_cameras_lag(tmp_path, lag_s, stated):
    rig, reports = make_rig(lags_s=[0.0, lag_s]), []
    film_folder(tmp_path, rig, [(dancer(start_s=2), LOOKS[0])], 2 + 2 * lag_s, state_lags=stated)
    (motion,) = capture_folder(tmp_path, progress=lambda *report: reports.append(report)).dancers
    assert motion.fps == pytest.approx(30)
    assert motion.seen[:, BODY_JOINTS].mean() > 0.95
    assert error_mm(motion.joints_m, dancer(start_s=2)(motion.times_s)) < 35
    assert reports == sorted(reports)
    assert reports[-1][0] == reports[-1][1]


def test_an_empty_room_has_no_dancers(tmp_path):
    nobody = [(lambda times_s: np.full((len(times_s), 33, 3), np.nan), LOOKS[0])]
    assert capture_folder(film_folder(tmp_path, make_rig(), nobody, 0.5, state_lags=False)).dancers == []


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    return film_folder(tmp_path_factory.mktemp("filmed"), make_rig(), [(dancer(start_s=2), LOOKS[0])], 6.5)


@pytest.mark.parametrize(
    ("fault", "words"),
    [("knocked", "cam1 has moved"), ("swapped", "have changed places"), ("covered", "cam1 does not change")],
)
def test_a_camera_that_spoils_the_take_is_named(filmed, tmp_path, fault, words):
    folder, (first, second) = shutil.copytree(filmed, tmp_path / "take"), make_rig().cameras
    if fault == "knocked":
        write_rig(Rig((first, second.nudged(tilt_rad=np.radians(5)))), folder / "cameras.json")
    elif fault == "swapped":
        write_rig(Rig((replace(first, name=second.name), replace(second, name=first.name))), folder / "cameras.json")
    else:
        write_film(folder / "cam1.mp4", [np.zeros((second.lens.height_px, second.lens.width_px, 3), np.uint8)] * 30, 30)
    with pytest.raises(BadInputError, match=words):
        capture_folder(folder)


def test_a_camera_that_freezes_leaves_a_gap_and_no_twisted_body(filmed, tmp_path):
    folder, times_s = shutil.copytree(filmed, tmp_path / "take"), np.arange(75) / 30
    stuck_s = np.where((times_s > 0.7) & (times_s < 1.7), 0.7 + 1e-6 * times_s, times_s)
    write_film(folder / "cam1.mp4", pictures(make_rig().cameras[1], [(dancer(start_s=2), LOOKS[0])], stuck_s), 30)
    (motion,) = capture_folder(folder).dancers
    assert not motion.between(1.1, 1.6).seen.any()
    assert motion.between(2.1, 2.4).seen[:, BODY_JOINTS].mean() > 0.9


def test_a_damaged_video_is_refused_by_name(tmp_path):
    film_folder(tmp_path, make_rig(), [(dancer(), LOOKS[0])], 0.2)
    (tmp_path / "cam1.mp4").write_bytes(b"not a video")
    with pytest.raises(BadInputError, match=r"cam1\.mp4"):
        capture_folder(tmp_path)


def test_dancers_dressed_alike_stay_themselves_when_they_cross(tmp_path):
    people = [dancer(at_m=(-1.1, 0.4), speed_m_s=(0.75, 0)), dancer(start_s=5, at_m=(1.1, -0.4), speed_m_s=(-0.75, 0))]
    dancers = capture_folder(film_folder(tmp_path, make_rig(), [(person, LOOKS[0]) for person in people], 3.2)).dancers
    times_s = dancers[0].times_s
    figures = [benchmark.identity(each, times_s, [p(times_s)[:, BODY_JOINTS] for p in people]) for each in dancers]
    assert sorted(each.person for each in figures) == [0, 1]
    assert all(each.frames_seen > 0.6 and each.follows_other == 0 for each in figures)


def test_a_wall_mirror_adds_no_dancer(tmp_path):
    real = dancer(at_m=(0, 0.5))
    people = [(real, LOOKS[1]), (reflected(real, -0.4), LOOKS[1])]
    (motion,) = capture_folder(film_folder(tmp_path, make_rig(-25, 25), people, 2.5)).dancers
    assert error_mm(motion.joints_m, real(motion.times_s)) < 35


def test_a_real_walk_filmed_out_of_step_is_within_30_mm(data):
    folder = data / "video" / "mv-opencap" / "walk"
    (motion,) = capture_folder(folder).dancers
    errors_m = benchmark.opencap_errors_m(motion, folder)
    assert np.nanmean(errors_m) < 0.030
    assert np.isfinite(errors_m).mean() > 0.95


def test_two_real_people_are_found_and_the_onlooker_is_left_out(data):
    dancers = capture_folder(data / "video" / "mv-pose2sim" / "two").dancers
    assert len(dancers) == 2
    assert min(each.seen[:, BODY_JOINTS].mean() for each in dancers) > 0.9
    # Both stand on the platform at the room's origin.
    assert max(np.nanmax(np.abs(each.joints_m)) for each in dancers) < 2


def test_the_rendered_couple_stay_themselves(data):
    folder = data / "video" / "rendered" / "couple"
    figures = benchmark.couple_identities(capture_folder(folder).dancers, folder)
    assert sorted(each.person for each in figures) == [0, 1]
    assert all(each.frames_seen >= 0.7 and each.follows_other <= 0.02 and each.ends_as_self for each in figures)


def test_people_in_five_real_views_are_matched_and_keep_one_identity(data):
    assert all(pcp > 90 and identities == 1 for pcp, _, identities in capture_shelf.percent_correct_parts())
