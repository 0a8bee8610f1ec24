from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.demo.routine import DURATION_S, count_grid, hit_counts, routine_at, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.moves.key_poses import key_frames, key_poses, thumbnails
from eightcount.moves.sound import energy_at
from eightcount.music.audio import Audio

GRID, TEACHER = count_grid(), teacher_motion()


def counts_of(poses):
    return np.array([GRID.count_at(pose.time_s) for pose in poses])


def assert_on_the_hits(poses, last_count=32):
    counts, hits = counts_of(poses), np.array([count for count in hit_counts() if count <= last_count])
    assert (np.abs(counts - hits[:, None]).min(axis=1) <= 0.25).mean() >= 0.9
    assert (np.abs(counts - counts.round()) <= 0.25).mean() >= 0.9


def test_a_frame_is_compared_with_the_last_key_frame_and_not_with_its_neighbour():
    assert key_frames(np.array([10, 11, 12, 13, 14, 15, 16, 12.9, 12.7]), 0.2) == [0, 3, 6, 8]


def test_energy_is_the_mean_amplitude():
    tone = Audio(0.5 * np.sin(np.arange(80_000, dtype=np.float32)), 16_000)
    assert energy_at(tone, np.array([-3, 2.5, 9])) == pytest.approx([0, 1 / np.pi, 0], abs=1e-3)


@pytest.mark.parametrize(
    "motion",
    [
        TEACHER,
        faults.noisy(TEACHER, 0.015),
        faults.placed(faults.smaller(TEACHER, 0.6), body_scale=0.6, turn_deg=100),
        routine_at(np.arange(0, DURATION_S, 1 / 120)),
    ],
    ids=["clean", "noisy", "a child", "120 fps"],
)
@pytest.mark.parametrize("audio", [None, recorded_music(0, DURATION_S)], ids=["silent", "music"])
def test_joint_speed_finds_the_hits(motion, audio):
    assert_on_the_hits(key_poses(motion, audio=audio))


def test_optical_flow_finds_the_hits_and_sets_their_times(filmed_teacher):
    motion, footage = filmed_teacher.motion, filmed_teacher.footage
    assert_on_the_hits(poses := key_poses(motion, footage), last_count=16)
    later = key_poses(motion, footage.retimed(footage.times_s + 0.1))
    assert later[3].time_s - poses[3].time_s == pytest.approx(0.1, abs=0.02)


def test_a_slight_stop_counts_only_where_the_music_fades_with_it():
    times_s = np.arange(180) / 30
    slowing_s = np.interp(times_s, (0, 3, 6), (0, 3, 5.4))
    joints_m = TEACHER.joints_m[:1].repeat(180, axis=0)
    circle_m = 0.25 * np.column_stack([np.cos(9 * slowing_s), np.sin(9 * slowing_s), 0 * slowing_s])
    joints_m[:, Joint.L_WRIST] = joints_m[:, Joint.L_ELBOW] + circle_m
    motion, samples_s = Motion.from_joints(times_s, joints_m), np.arange(48_000) / 8000
    assert key_poses(motion) == []
    (pose,) = key_poses(motion, audio=Audio(np.sin(2000 * samples_s) * (samples_s < 3), 8000))
    assert pose.time_s == pytest.approx(3, abs=0.15)


def test_standing_to_music_before_a_noisy_tracker_has_none():
    standing = faults.noisy(faults.forgetful(TEACHER, -1, 99), 0.015)
    assert key_poses(standing, audio=recorded_music(0, DURATION_S)) == []


def test_none_falls_where_the_dancer_is_unseen():
    hidden = (TEACHER.times_s > GRID.time_s(8.5)) & (TEACHER.times_s < GRID.time_s(16.5))
    counts = counts_of(key_poses(replace(TEACHER, joints_m=np.where(hidden[:, None, None], np.nan, TEACHER.joints_m))))
    assert len(counts) > 20
    assert not ((counts > 8.4) & (counts < 16.6)).any()
    assert key_poses(Motion.from_joints(TEACHER.times_s, np.nan * TEACHER.joints_m)) == []
    assert key_poses(TEACHER.between(3, 3.2)) == []


def test_thumbnails_do_not_repeat_a_pose():
    joints_m = np.tile(routine_at(np.linspace(GRID.time_s(1), GRID.time_s(5), 64, endpoint=False)).joints_m, (5, 1, 1))
    looped = Motion.from_joints(np.arange(len(joints_m)) / 16 * 60 / GRID.bpm, joints_m)
    chosen = thumbnails(key_poses(looped), looped, 3)
    assert chosen == sorted(chosen, key=lambda pose: pose.time_s)
    assert len({round(pose.time_s * GRID.bpm / 60) % 4 for pose in chosen}) == 3
