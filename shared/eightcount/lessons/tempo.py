"""Counts at the tempo that a teacher types or taps."""

from dataclasses import replace

from eightcount.lessons.edit import Edit
from eightcount.music.audio import Audio
from eightcount.music.beats import find_counts
from eightcount.music.grid import CountGrid

_TYPED_TOLERANCE = 0.015
_TAPPED_TOLERANCE = 0.08


def at_tempo(edit: Edit, one_s: float, bpm: float, music: Audio | None, *, tapped: bool) -> Edit:
    """The music's own beats where it has some near that tempo, else steady ones. Count 1 stays nearest to `one_s`."""
    heard = find_counts(music, bpm) if music else None
    if heard and abs(heard.bpm / bpm - 1) <= (_TAPPED_TOLERANCE if tapped else _TYPED_TOLERANCE):
        return replace(edit, heard_s=tuple(heard.beats_s.tolist())).counted_by(heard.counted_from(one_s))
    return edit.counted_by(CountGrid.steady(bpm, one_s, edit.recorded_s[1]))
