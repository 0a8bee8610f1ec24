import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from eightcount.capture.chosen import people_in, track_chosen
from eightcount.capture.from_behind import facing, seen_from_front
from eightcount.demo.routine import teacher_motion
from eightcount.errors import BadInputError
from eightcount.motion.motion import Motion
from eightcount.music.audio import Audio, read_audio
from eightcount.progress import ignore_progress
from eightcount.vision.playable import write_playable
from eightcount_api.v1.lessons_pb2 import VIEWPOINT_BACK
from eightcount_video.footage import Clip, line_up


def test_a_back_that_is_taken_for_a_front_is_mended_and_a_real_turn_is_kept():
    dance = teacher_motion().between(2, 12)
    angles = np.interp(dance.times_s, [8, 8.5, 9.5, 10], [0, np.pi, np.pi, 2 * np.pi])
    x, y, z = np.moveaxis(dance.joints_m, -1, 0)
    floor = (x + 1j * z) * np.exp(1j * angles)[:, None]
    danced_m = np.stack([floor.real, y, floor.imag], axis=-1)
    behind = Motion.from_joints(dance.times_s, danced_m * (-1, 1, -1), single_view=True)
    mistaken = ((dance.times_s < 3) | (np.abs(dance.times_s - 5.5) < 0.6))[:, None, None]
    seen = replace(behind, joints_m=np.where(mistaken, behind.mirrored().joints_m * (-1, 1, -1), behind.joints_m))
    assert facing(seen)[0] > 0
    np.testing.assert_allclose(seen_from_front(seen).joints_m, danced_m, atol=1e-9)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_real_music_is_lined_up_under_a_synthetic_voice_that_counts_louder_than_it(data, tmp_path):
    words = []
    for number in range(1, 9):
        subprocess.run(["espeak-ng", "-s", "220", "-w", tmp_path / "word.wav", str(number)], check=True)
        words.append(np.trim_zeros(read_audio(tmp_path / "word.wav").samples))
    songs = sorted((data / "music").glob("*.ogg"))[::3]

    def counted_over(path, start_s, seconds):
        song = read_audio(path)
        voice = np.zeros(len(song.samples) + song.rate, np.float32)
        for number, beat_s in enumerate(np.loadtxt(path.with_suffix(".beats"))[:, 0]):
            word = words[number % 8]
            voice[round(beat_s * song.rate) :][: len(word)] += word
        voice = voice[: len(song.samples)]
        mixed = song.samples + 2 * voice * song.samples.std() / voice.std()
        return Audio(mixed[round(start_s * song.rate) :][: seconds * song.rate], song.rate)

    def ahead_s(sounds, music=None):
        clips = [Clip(tmp_path, VIEWPOINT_BACK, sound) for sound in sounds]
        line_up(clips, music, {})
        return clips[-1].ahead_s

    for path, other in zip(songs, np.roll(songs, 1), strict=True):
        back = counted_over(path, 4.3, 20)
        assert ahead_s([back], read_audio(path)) == pytest.approx(-4.3, abs=0.01), path.name
        assert ahead_s([counted_over(path, 1, 25), back]) == pytest.approx(-3.3, abs=0.01), path.name
        with pytest.raises(BadInputError, match="does not share its music"):
            ahead_s([counted_over(other, 1, 25), back])


def test_each_of_a_real_duo_is_followed_as_they_swap_sides(data, tmp_path):
    duo = data / "video/group/duo.mp4"
    write_playable(duo, tmp_path / "duo.mp4")
    left, right = (track_chosen(tmp_path / "duo.mp4", each.place, ignore_progress) for each in people_in(duo))
    apart_px = (right.keypoints_px - left.keypoints_px)[:, 11:25, 0].mean(axis=1)
    assert len(apart_px) == 242
    assert np.nanmin(apart_px[5:100]) > 30
    assert np.isnan(apart_px[5:100]).mean() < 0.05
    assert (apart_px[-25:] < -30).all()
