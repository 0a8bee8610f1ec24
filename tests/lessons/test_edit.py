from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.lessons.checks import concerns_about
from eightcount.lessons.edit import Edit, Marking, counts_in
from eightcount.lessons.tempo import at_tempo
from eightcount.lessons.waveform import PEAKS_PER_S, sound_peaks
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.music.grid import CountGrid
from eightcount.scoring.take import score_against

MOTION, GRID = teacher_motion(), count_grid()
SPAN_S = (MOTION.times_s[0], MOTION.times_s[-1])
PLAIN = Edit(SPAN_S, SPAN_S, (), 0, tuple(GRID.beats_s)).counted_by(GRID)
MARKINGS = [Marking("cue", 2, 2, "Snap"), Marking("section", 9, 16, "Chorus"), Marking("freestyle", 21, 24)]
MARKED = PLAIN.marked(MARKINGS, PLAIN.reference(MOTION))


def spans(edit):
    return [(each.first_count, each.last_count) for each in edit.markings(edit.reference(MOTION))]


def concerns(motion=MOTION, edit=PLAIN):
    return [(each.counts, each.text) for each in concerns_about(edit, edit.reference(motion), has_music=True)]


@pytest.mark.parametrize(
    ("grid", "wanted"),
    [
        (GRID.doubled(), [(3, 3), (17, 32), (41, 48)]),
        (GRID.halved(), [(1, 1), (5, 8), (11, 12)]),
        (GRID.shifted(0.04), [(2, 2), (9, 16), (21, 24)]),
        (GRID.counted_from(GRID.time_s(5.2)), [(5, 12), (17, 20)]),
    ],
)
def test_markings_stay_on_their_music_and_come_back_whole(grid, wanted):
    changed = MARKED.counted_by(grid)
    assert spans(changed) == wanted
    reference = changed.reference(MOTION)
    assert changed.marked(changed.markings(reference), reference).counted_by(GRID) == MARKED


def test_eights_that_are_trimmed_off_are_not_counted_until_the_trim_is_undone():
    trimmed = MARKED.trimmed(GRID.time_s(11), GRID.time_s(23))
    assert (counts_in(trimmed.reference(MOTION)), spans(trimmed)) == (range(3, 15), [(3, 8), (13, 14)])
    assert trimmed.trimmed(-99, 99) == MARKED


@settings(max_examples=5, deadline=None)
@given(st.floats(0, 7), st.floats(13, 17), st.booleans())
def test_the_counts_are_those_of_a_review(start_s, end_s, has_beat):
    edit = (PLAIN if has_beat else replace(PLAIN, beats_s=())).trimmed(start_s, end_s)
    reference = edit.reference(MOTION)
    segments = score_against(reference, MOTION, offset_s=0).segments
    assert range(segments[0].counts[0], segments[-1].counts[1] + 1) == counts_in(reference)


def test_a_tapped_tempo_finds_the_musics_beats_and_a_typed_one_is_kept():
    music, one_s = recorded_music(0, 18), GRID.time_s(1)
    tapped = at_tempo(PLAIN, one_s, GRID.bpm * 1.05, music, tapped=True).grid
    assert [tapped.time_s(count) for count in (1, 25)] == pytest.approx([one_s, GRID.time_s(25)], abs=0.03)
    typed = at_tempo(PLAIN, one_s, GRID.bpm * 1.05, music, tapped=False).grid
    assert (typed.time_s(1), typed.bpm) == pytest.approx((one_s, GRID.bpm * 1.05))


def test_the_waveform_is_loudest_on_the_beats():
    peaks = np.frombuffer(sound_peaks(recorded_music(0, 12), -1, 12), np.uint8)
    on, off = (peaks[[round((GRID.time_s(n + part) + 1) * PEAKS_PER_S) for n in range(16)]] for part in (0.04, 0.85))
    assert (len(peaks), peaks[: PEAKS_PER_S - 1].max()) == (13 * PEAKS_PER_S, 0)
    assert on.mean() > 1.5 * off.mean()


def test_lost_limbs_are_named_with_their_counts_unless_those_are_freestyle():
    joints_m = MOTION.joints_m.copy()
    for joints, first, after in (([Joint.L_WRIST], 5, 9), ([Joint.L_ANKLE, Joint.R_ANKLE], 13, 17), (Joint, 21, 25)):
        frames = np.flatnonzero((MOTION.times_s > GRID.time_s(first)) & (MOTION.times_s < GRID.time_s(after)))
        joints_m[np.ix_(frames, list(joints))] = np.nan
    poor = Motion.from_joints(MOTION.times_s, joints_m)
    assert concerns() == []
    assert [(counts, text[:17]) for counts, text in concerns(poor)] == [
        ((5, 8), "Your left arm was"),
        ((13, 16), "Your legs were po"),
        ((21, 24), "You could not be "),
    ]
    assert [counts for counts, _ in concerns(poor, MARKED)] == [(5, 8), (13, 16)]


def test_counts_and_dancing_that_are_off_the_music_are_told_apart():
    slow = CountGrid.steady(GRID.bpm / 1.1, GRID.time_s(1), SPAN_S[1])
    assert any("off the beat that was heard" in text for _, text in concerns(edit=PLAIN.counted_by(slow)))
    assert concerns(edit=PLAIN.counted_by(GRID.doubled())) == []
    [(counts, text)] = concerns(replace(MOTION, times_s=MOTION.times_s / 1.1))
    assert (counts, text[:25]) == (None, f"You dance at about {GRID.bpm * 1.1:.0f} bp")
    # The routine is slowest about a quarter of a count after each beat.
    [(_, text)] = concerns(replace(MOTION, times_s=MOTION.times_s + 0.27 * 60 / GRID.bpm))
    assert "half-way between the counts" in text
    [(counts, text)] = concerns(edit=replace(PLAIN, heard_s=tuple(GRID.beats_s[: GRID.first_count + 24])))
    assert (counts[0], text[:13]) == (25, "You move here")
