"""The editor's requests and replies, worked out in a thread. What reads sound is loaded only when it is needed."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from google.protobuf.json_format import ParseDict

from eightcount.lessons.edit import Edit, Marking, counts_in
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.learned.reference import Reference
from eightcount_api.conversions import count_grid_of, to_count_grid
from eightcount_api.errors import InvalidError
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_studio.lessons.drafts import Draft, markings_of, to_markings
from eightcount_studio.tables.lessons import LessonRow

if TYPE_CHECKING:
    from eightcount.music.audio import Audio

_BPM_RANGE = (30, 400)
_MAX_BEATS = 4000
_MAX_NOTES = 1500
_MAX_MUSIC_S = 3600


def applied(request: pb.EditDraftRequest, edit: Edit, motion: Motion, sound: Path | None) -> Edit:
    if request.HasField("kept"):
        edit = edit.trimmed(request.kept.start_s, request.kept.end_s)
        if not edit.reference(motion).usable:
            raise InvalidError(
                "That would leave too little of the dance. Keep at least a second in which you are seen."
            )
    if request.HasField("counts"):
        edit = edit.counted_by(_given_grid(request))
    if request.bpm:
        from eightcount.lessons.tempo import at_tempo

        one_s = edit.reference(motion).counted_by.time_s(1)
        edit = at_tempo(edit, one_s, request.bpm, _music(sound), tapped=request.tapped)
    if request.tempo_factor or request.shift_s or request.HasField("one_s"):
        edit = edit.counted_by(_adjusted(edit.reference(motion).counted_by, request, edit))
    reference = edit.reference(motion)
    if len(reference.counted_by.covering(*edit.recorded_s).beats_s) > _MAX_BEATS:
        raise InvalidError(f"That would make over {_MAX_BEATS:,} counts. Choose a slower tempo.")
    if not counts_in(reference):
        raise InvalidError("That would leave no count in the dance. Keep the 1 before the end of it.")
    if request.HasField("markings"):
        edit = edit.marked(_checked(markings_of(request.markings), reference), reference)
        if len(edit.notes) > _MAX_NOTES:
            raise InvalidError("This lesson has too many markings. Undo its trim, and remove some.")
    return edit


def _given_grid(request: pb.EditDraftRequest) -> CountGrid:
    grid = count_grid_of(request.counts)
    if grid is None or len(grid.beats_s) < max(2, grid.first_count + 1) or np.abs(grid.beats_s).max() > _MAX_MUSIC_S:
        raise InvalidError("`counts` needs two or more beats within the music, of which `first_count` names one.")
    if np.diff(grid.beats_s).min() <= 0:
        raise InvalidError("The beats of `counts` must be in order of time.")
    return _at_a_danceable_tempo(grid)


def _adjusted(grid: CountGrid, request: pb.EditDraftRequest, edit: Edit) -> CountGrid:
    if request.tempo_factor not in (0, 0.5, 2):
        raise InvalidError("`tempo_factor` must be 0.5 or 2.")
    if request.tempo_factor:
        grid = _at_a_danceable_tempo(grid.doubled() if request.tempo_factor == 2 else grid.halved())
    grid = grid.shifted(request.shift_s)
    if request.HasField("one_s"):
        # A recording may start in the middle of an eight.
        if not edit.recorded_s[0] - 8 * 60 / grid.bpm <= request.one_s <= edit.recorded_s[1]:
            raise InvalidError("The 1 must be within the recording, or at most eight counts before it.")
        grid = grid.counted_from(request.one_s)
    return grid


def _at_a_danceable_tempo(grid: CountGrid) -> CountGrid:
    if not _BPM_RANGE[0] <= grid.bpm <= _BPM_RANGE[1]:
        raise InvalidError(f"That would be {grid.bpm:.0f} bpm. Keep it from {_BPM_RANGE[0]} to {_BPM_RANGE[1]}.")
    return grid


def _checked(markings: list[Marking], reference: Reference) -> list[Marking]:
    counts = counts_in(reference)
    for marking in markings:
        if not counts.start <= marking.first_count <= marking.last_count < counts.stop:
            raise InvalidError(f"Choose counts from {counts.start} to {counts[-1]}, with the first before the last.")
    sections = sorted((each for each in markings if each.kind == "section"), key=lambda each: each.first_count)
    for earlier, later in pairwise(sections):
        if later.first_count <= earlier.last_count:
            both = f"“{earlier.text}” and “{later.text}”"
            raise InvalidError(f"{both} would share count {later.first_count}. Shorten or remove one of them.")
    return markings


def described(lesson: LessonRow, draft: Draft, motion: Motion) -> pb.LessonDraft:
    from eightcount.lessons.checks import concerns_about

    edit = draft.edit
    reference = edit.reference(motion)
    counts = counts_in(reference)
    return pb.LessonDraft(
        revision=lesson.revision,
        unpublished=lesson.draft is not None,
        recorded=pb.TimeSpan(start_s=edit.recorded_s[0], end_s=edit.recorded_s[1]),
        kept=pb.TimeSpan(start_s=edit.kept_s[0], end_s=edit.kept_s[1]),
        counts=to_count_grid(reference.counted_by.covering(*edit.recorded_s)),
        bpm=reference.counted_by.bpm,
        scored=_to_range((counts[0], counts[-1]) if counts else None),
        markings=to_markings(edit.markings(reference)),
        warnings=[
            pb.LessonDraft.Warning(text=concern.text, counts=_to_range(concern.counts))
            for concern in concerns_about(edit, reference, has_music=draft.has_music)
        ],
        has_music=draft.has_music,
        videos=[ParseDict(video, pb.LessonVideo()) for video in draft.videos],
        shows_video=draft.shows_video,
    )


def waveform(edit: Edit, motion: Motion, sound: Path | None) -> pb.Waveform:
    from eightcount.lessons.waveform import PEAKS_PER_S, movement_peaks, sound_peaks

    if music := _music(sound):
        return pb.Waveform(peaks=sound_peaks(music, *edit.recorded_s), peaks_per_s=PEAKS_PER_S)
    return pb.Waveform(peaks=movement_peaks(Reference.of(motion, None).body, *edit.recorded_s), peaks_per_s=PEAKS_PER_S)


def _music(sound: Path | None) -> "Audio | None":
    from eightcount.music.audio import read_audio

    return read_audio(sound) if sound else None


def _to_range(counts: tuple[int, int] | None) -> pb.CountRange | None:
    return pb.CountRange(first_count=counts[0], last_count=counts[1]) if counts else None
