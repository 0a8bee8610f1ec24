from pathlib import Path

import pytest

from eightcount.errors import BadInputError
from eightcount.rig.camera_files import write_rig
from eightcount.rig.folder import find_videos, match_names, open_folder
from tests.rig.scenes import ring


def folder_of(parent, *names):
    (folder := parent / "take").mkdir()
    for name in names:
        (folder / name).touch()
    return folder


def test_videos_come_in_counting_order_without_other_or_hidden_files(tmp_path):
    folder = folder_of(tmp_path, "cam10.mp4", "cam2.MOV", "._cam2.MOV", "notes.txt")
    assert list(find_videos(folder)) == ["cam2", "cam10"]


@pytest.mark.parametrize("levels_up", [0, 1])
def test_videos_find_their_cameras_whatever_the_spelling(tmp_path, levels_up):
    folder = folder_of(tmp_path, "CAM_02.mp4", "walk-cam0.mov")
    write_rig(ring(0, 60, 120), [folder, tmp_path][levels_up] / "cameras.json")
    opened = open_folder(folder)
    assert opened.rig.names == ("cam0", "cam2")
    assert [video.name for video in opened.videos] == ["walk-cam0.mov", "CAM_02.mp4"]


def test_pose2sims_longer_names_match_and_cam1_is_not_cam10():
    assert match_names(["cam1"], ["int_cam10_img", "int_cam01_img"], Path()) == {"cam1": "int_cam01_img"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "no video"),
        (["cam0.mp4"], "only one video"),
        (["cam0.mp4", "Cam0.mov"], "name the same camera"),
        (["cam0.mp4", "door.mp4"], "for the video door, only cam0, cam1"),
        (["walk_cam0.mp4", "jump_cam0.mp4"], "no camera of its own"),
        ([f"cam{number}.mp4" for number in range(9)], "at most 8"),
    ],
)
def test_a_folder_that_does_not_fit_its_rig_is_refused(tmp_path, names, cause):
    write_rig(ring(0, 60), tmp_path / "cameras.json")
    with pytest.raises(BadInputError, match=cause):
        open_folder(folder_of(tmp_path, *names))


def test_a_folder_without_cameras_is_told_to_calibrate(tmp_path):
    with pytest.raises(BadInputError, match="eightcount calibrate"):
        open_folder(folder_of(tmp_path, "a.mp4", "b.mp4"))
