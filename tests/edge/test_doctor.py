from dataclasses import replace

import pytest

from eightcount_cli.main import main
from eightcount_edge.cameras.feed import CameraStatus
from eightcount_edge.doctor import check_camera, check_processor, examine
from tests.edge.stand_ins import ScriptedCamera, filming, repeating, room

SOUND = CameraStatus("door", None, (1280, 720), fps=29.9, brightness=0.6, dropped=0, reopened=0)


def faults(checks):
    return [f"{check.subject}: {check.finding}" for check in checks if check.remedy]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"fps": 15}, ["door: 15 frames a second"]),
        ({"size_px": (320, 240)}, ["door: picture of 320x240"]),
        ({"brightness": 0.1}, ["door: brightness 10%, too dark"]),
        ({"brightness": 1.0}, ["door: brightness 100%, dazzled"]),
    ],
)
def test_each_weakness_of_a_camera_gets_a_remedy(change, expected):
    assert faults(check_camera(replace(SOUND, **change))) == expected


def test_more_cameras_leave_room_for_fewer_dancers():
    assert "2 dancers" in check_processor(100, cameras=2).finding
    assert "1 dancer " in check_processor(100, cameras=4).finding
    assert check_processor(100, cameras=6).remedy


def test_the_doctor_measures_a_slow_a_dim_and_a_frozen_camera():
    found = "\n".join(
        faults(
            examine(
                [
                    ScriptedCamera("slow", lambda: filming(fps=10)),
                    ScriptedCamera("dim", lambda: filming(room() * 0.2)),
                    ScriptedCamera("stuck", lambda: repeating(room())),
                ]
            )
        )
    )
    assert "frames a second" in next(line for line in found.splitlines()[1:] if line.startswith("slow"))
    assert "dim: brightness 16%, too dark" in found
    assert "stuck: its picture is frozen" in found


def test_one_camera_fails_the_check_up(class_films, capsys):
    assert main(["edge", "doctor", str(class_films / "door.mp4")]) == 1
    report = capsys.readouterr().out
    assert "FIX cameras: 1 found. 3D needs two" in report
    assert "ok  door: picture of 720x480." in report


def test_cameras_are_listed_by_name(plug_in, capsys):
    main(["edge", "cameras"])
    assert capsys.readouterr().out == "No USB camera is plugged in.\n"
    plug_in(4, "HD Webcam", port=1, serial="_A1")
    main(["edge", "cameras"])
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("hd-webcam-")
    assert line.endswith("video4")
