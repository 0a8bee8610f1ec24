"""Where a teacher's own recording would let students down, in words for the teacher."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray
from eightcount.capture.from_behind import share_facing_front
from eightcount.lessons.edit import Edit, counts_in
from eightcount.lessons.waveform import speed_of
from eightcount.music.grid import CountGrid
from eightcount.scoring.attendance import Activity
from eightcount.scoring.body import FPS, LIMBS, PARTS
from eightcount.scoring.learned.reference import DEFAULT_BPM, Reference
from eightcount.scoring.smoothing import smooth
from eightcount.scoring.stretches import stretches
from eightcount.scoring.tolerances import IN_3D, ONE_CAMERA
from eightcount.scoring.wording import part_text

_MIN_SEEN_SHARE = 0.6
_MIN_COUNTS = 2
_MAX_FACING_FRONT = 0.4
_OFF_BEAT_S = 0.07
_MIN_OFF_BEAT_COUNTS = 4
# The pulse of a movement is the share of its changes in speed that repeat on each count and half count. These were
# chosen on AIST++, so that about one skilled dancer in a hundred is warned.
_MIN_PULSE_S = 6
_CLEAR_PULSE = 0.1
_CLEARLY_STRONGER = 5
_TEMPO_FACTORS = np.arange(0.8, 1.25, 0.005)
_BETWEEN_COUNTS = 0.4


@dataclass(frozen=True, slots=True)
class Concern:
    text: str  # what is wrong, and what to do
    counts: tuple[int, int] | None = None  # None is the whole lesson


def concerns_about(edit: Edit, reference: Reference, *, has_music: bool) -> list[Concern]:
    """Those about the whole lesson come first. Freestyle counts are not scored, and so raise none."""
    numbers = np.array(counts_in(reference))
    if not len(numbers):
        return [Concern("No count falls within the dance. Put the 1 where the dance begins.")]
    scored = np.ones(len(numbers), bool)
    for marking in edit.markings(reference):
        if marking.kind == "freestyle":
            scored &= (numbers < marking.first_count) | (numbers > marking.last_count)
    found = [
        Concern(text, reference.counts.numbers(rows))
        for text, flags, fewest in (*_unseen(reference), *_off_the_music(edit, reference, has_music))
        for rows in stretches(flags & scored)
        if len(rows) >= fewest
    ]
    return [*map(Concern, _about_the_whole(reference)), *sorted(found, key=lambda concern: concern.counts or ())]


def _unseen(reference: Reference) -> Iterator[tuple[str, BoolArray, int]]:
    seen = np.isfinite(reference.body.bones_m[..., 0])
    shares = np.array([reference.counts.count_means(seen[:, PARTS[limb]].all(axis=1).astype(float)) for limb in LIMBS])
    lost = shares < _MIN_SEEN_SHARE
    wholly = np.logical_and.reduce(lost)
    yield "You could not be seen, so nobody is scored here. Trim it off, mark it as freestyle or film again.", wholly, 1
    remedy = "poorly seen, so students get little feedback there. Film again if it matters."
    for name, pair, limbs in (("arms", lost[:2], LIMBS[:2]), ("legs", lost[2:], LIMBS[2:])):
        both = pair[0] & pair[1]
        yield f"Your {name} were {remedy}", both & ~wholly, _MIN_COUNTS
        for limb, flags in zip(limbs, pair, strict=True):
            yield f"Your {part_text(limb)} was {remedy}", flags & ~both, _MIN_COUNTS


def _off_the_music(edit: Edit, reference: Reference, has_music: bool) -> Iterator[tuple[str, BoolArray, int]]:
    if not (has_music and edit.heard_s):
        return
    starts_s, heard = reference.counts.edges_s[:-1], CountGrid(np.array(edit.heard_s))
    in_music = (starts_s > heard.time_s(0)) & (starts_s < heard.time_s(len(edit.heard_s) + 1))
    tolerances = ONE_CAMERA if reference.teacher.single_view else IN_3D
    moving = Activity.of(reference.body, reference.counts, tolerances).moving
    yield "You move here, but no beat can be heard. Trim it off, unless it is part of the dance.", moving & ~in_music, 4
    # Half beats count too, since the teacher may have doubled the tempo or moved the counts onto the "and".
    halves = 2 * np.array([heard.count_at(start_s) for start_s in starts_s])
    off_beat = np.abs(halves - halves.round()) * 30 / heard.bpm > _OFF_BEAT_S
    # Counts at a wrong tempo meet the beat now and then.
    often = np.convolve(np.pad(off_beat, 8, mode="reflect"), np.ones(17), "valid") > 2
    text = "The counts are off the beat that was heard. Listen with clicks, and tap the tempo if they drift."
    yield text, often & in_music, _MIN_OFF_BEAT_COUNTS


def _about_the_whole(reference: Reference) -> Iterator[str]:
    if (filming := reference.teacher.filming) and (filming.is_far or filming.is_dark):
        cause, remedy = ("far away", "from nearer") if filming.is_far else ("dimly lit", "in more light")
        yield f"You are too {cause} to track closely, so only timing and shape are scored. Film again {remedy}."
    if reference.teacher.single_view and share_facing_front(reference.teacher) < _MAX_FACING_FRONT:
        yield "You mostly face away from the audience. If this was filmed from behind, upload it as the back video."
    if reference.grid is None:
        yield f"No beat was found, so the counts are at {DEFAULT_BPM} bpm. Type or tap the tempo, and set the 1."
    else:
        yield from _out_of_step(reference, reference.grid)


def _out_of_step(reference: Reference, grid: CountGrid) -> Iterator[str]:
    """Only movement with a clear pulse of its own can tell."""
    speed = speed_of(reference.body)
    swings = speed - smooth(speed, FPS, 0.4)
    frames = np.flatnonzero(np.isfinite(swings))[::2]
    if len(frames) < _MIN_PULSE_S * FPS / 2:
        return
    swings = swings[frames] / max(swings[frames].std(), 0.02)
    counted = grid.covering(*reference.teacher.times_s[[0, -1]] + (-2, 2)).beats_s
    beats = np.interp((reference.body.first_frame + frames) / FPS, counted, np.arange(len(counted)))

    def pulse(factor: float) -> np.ndarray:
        return np.asarray((swings * np.exp(-2j * np.pi * factor * np.outer((1, 2), beats))).mean(axis=1))

    strengths, own = np.array([(np.abs(pulse(factor)) ** 2).sum() for factor in _TEMPO_FACTORS]), pulse(1)
    if strengths.max() > max(_CLEAR_PULSE, _CLEARLY_STRONGER * (np.abs(own) ** 2).sum()):
        danced_bpm = grid.bpm * _TEMPO_FACTORS[strengths.argmax()]
        yield (
            f"You dance at about {danced_bpm:.0f} bpm, but the counts are at {grid.bpm:.0f}. "
            "Check the tempo, and that this is the music you danced to."
        )
    elif abs(own[0]) ** 2 > _CLEAR_PULSE and abs(np.angle(-own[0])) / (2 * np.pi) > _BETWEEN_COUNTS:
        yield "Your moves land half-way between the counts. If that is not meant, move the counts by half a count."
