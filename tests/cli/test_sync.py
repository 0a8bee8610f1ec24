import json

import cv2
import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.demo.routine import BPM
from eightcount.motion.files import write_npz
from eightcount.music.audio import read_audio
from eightcount.vision.decode import frames_at, open_video
from tests.together.groups.dancers import GRID, at, routine, wrong

FROM_ONE = (GRID.time_s(1), GRID.time_s(17))


@pytest.fixture
def sync(eightcount):
    def run(*arguments):
        status, output, errors = eightcount("sync", *arguments, "--json", "-")
        assert (status, errors) == (0, "")
        return json.loads(output)

    return run


@pytest.fixture
def trio(tmp_path):
    motions = {"lead": routine(), "late": faults.late(at(1.5), 0.12), "<arm>": wrong(faults.LEFT_ARM, 9, 16, at(3))}
    for name, motion in motions.items():
        write_npz(tmp_path / f"{name}.npz", motion.between(*FROM_ONE))
    return [tmp_path / f"{name}.npz" for name in motions]


def orange_share(clip, time_s):
    hue, saturation, _ = cv2.split(cv2.cvtColor(next(frames_at(clip, [time_s])).rgb(), cv2.COLOR_RGB2HSV))
    return np.mean((hue > 10) & (hue < 25) & (saturation > 180))


def test_separate_takes_give_lateness_in_source_order_a_report_and_clips(sync, trio, tmp_path):
    outputs = ("--report", tmp_path / "group.html", "--clips", tmp_path / "clips")
    told = sync(*trio, "--bpm", BPM, "--offset", 0, *outputs)
    assert [each["lateness_ms"] for each in told["dancers"]] == pytest.approx([0, 120, 0], abs=10)
    assert (told["odd_one"]["dancers"], told["odd_one"]["body_part"]) == ([2], "left_arm")
    assert told["segments"][0]["similarity"] > 0.98 > told["segments"][1]["similarity"]
    assert told["segments"][0]["formation"] is None
    assert "<arm>" not in (tmp_path / "group.html").read_text()
    best, worst = sorted((tmp_path / "clips").iterdir())
    with open_video(worst) as video:
        assert video.media.duration_s == pytest.approx(8 * 60 / BPM, abs=0.1)
    sound = read_audio(worst)
    clicks_s = np.flatnonzero(np.abs(sound.samples) > 0.3) / sound.rate
    assert np.unique(np.round(clicks_s * BPM / 60)).tolist() == list(range(8))
    assert orange_share(worst, 2) > 0.0005 > orange_share(best, 2)


def test_rehearsals_are_stacked_and_can_be_rated(eightcount, sync, trio, tmp_path):
    earlier = tmp_path / "monday.json"
    status, output, _ = eightcount("sync", *trio, "--bpm", BPM, "--same-room", "--json", earlier)
    assert status == 0
    assert "ms late" in output
    assert json.loads(earlier.read_text())["segments"][0]["formation"]["shape"] == "line"

    (tmp_path / "ratings.csv").write_text("Rehearsal;Count;Rating\nmonday.json;1;9,5\nmonday.json;12;4\n")
    status, output, _ = eightcount("sync-fit", tmp_path / "ratings.csv", "-o", tmp_path / "fit.json")
    assert status == 0
    assert "there are 2 from 1" in output
    told = sync(*trio[:2], "--bpm", BPM, "--differ", "1-8", "--earlier", earlier, "--fit", tmp_path / "fit.json")
    monday, today = told["timelines"]["rows"]
    assert (monday["label"], told["timelines"]["counts"], told["scored_by"]) == ("monday", [[1, 8], [9, 16]], "sum")
    assert today["segments"][0]["meant_to_differ"]
    assert today["segments"][1]["similarity"] > monday["segments"][1]["similarity"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mp4"], "no such file"),
        (["--leader", 4], "no dancer 4"),
        (["--offset", 0, "--offset", 1, "--offset", 2], "3 times"),
        (["--differ", "9-2"], "list of counts"),
        (["--sensitivity", "nan"], "not between"),
        (["--earlier", "lead.npz"], "not JSON"),
        (["--earlier", "list.json"], "not a group's synchrony"),
        (["--fit", "list.json"], "not a synchrony fit"),
        (["--clips", "lead.npz"], "not a folder"),
        (["--overlay", "lead.npz"], "would replace"),
    ],
)
def test_bad_input_gets_one_line(eightcount, trio, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.json").write_text("[]")
    status, output, errors = eightcount("sync", *trio, *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_one_dancer_is_not_scored(sync, trio, tmp_path):
    told = sync(trio[0], "--report", tmp_path / "alone.html")
    assert told["similarity"] is None
    assert "Fewer than two" in told["not_scored"]


def test_a_real_duo_is_measured_and_their_clip_has_its_music(sync, data, tmp_path):
    video = data / "video" / "group" / "duo.mp4"
    told = sync(video, "--overlay", tmp_path / "heat.mp4")
    assert [each["seen_share"] >= 0.85 for each in told["dancers"]] == [True, True]
    assert told["similarity"] > 0.75
    heard = read_audio(video).starting_at(told["segments"][0]["start_s"]).samples[:60_000]
    assert np.corrcoef(heard, read_audio(tmp_path / "heat.mp4").samples[:60_000])[0, 1] > 0.9
