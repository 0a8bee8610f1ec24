"""The couple's counts: given, heard in the music, or found from the basic step."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import fft_size
from eightcount.music.grid import CountGrid
from eightcount.together.couples.partner import RATE_HZ, Partner
from eightcount.together.couples.peaks import between_samples, blurred, local_peaks
from eightcount.together.couples.steps import PEAK_COUNTS, lateness_s

_PER_COUNT = 16
_STEP_COUNTS = 0.3
_STEP_BPM = (80, 300)
_TEMPO_CANDIDATES = 8
# Shares of the feet's mean speed. Real salsa reaches 1 to 1.8 at its own tempo, and about 0.3 at another.
_BASIC_STEP_FIT = 0.65
_CLEARLY_BETTER = 1.5


class Source(StrEnum):
    GIVEN = "given"  # beats and the 1
    MUSIC = "music"  # beats; the 1 is from the steps
    TEMPO = "tempo"  # only the tempo
    STEPS = "steps"  # nothing


@dataclass(frozen=True, slots=True)
class Counting:
    grid: CountGrid
    source: Source
    is_basic_step: bool  # on this grid, from some count
    danced_bpm: float | None = None  # where the steps keep another tempo than the grid's
    danced_one: int | None = None  # where they fit given counts better with this count as their 1

    @property
    def knows_the_beat(self) -> bool:
        return self.source in (Source.GIVEN, Source.MUSIC)

    @property
    def can_judge_timing(self) -> bool:
        """Counts that rest on the steps mean nothing unless the steps fit them."""
        fits_elsewhere = self.danced_bpm or self.danced_one
        return not fits_elsewhere and (self.is_basic_step or self.source is Source.GIVEN)


def count_couple(
    leader: Partner, follower: Partner, grid: CountGrid | None, bpm: float | None, *, one_is_known: bool
) -> Counting | None:
    """None where neither the arguments nor the steps give a tempo."""
    pattern = _Pattern(leader, follower)
    own = pattern.own_grid()
    if grid is not None:
        source = Source.GIVEN if one_is_known else Source.MUSIC
        if own is not None and not one_is_known:
            # A beat tracker often hears salsa at half its tempo.
            grid = max(grid, grid.doubled(), grid.halved(), key=lambda each: pattern.fits(each).max())
    elif bpm:
        grid, source = pattern.steady(bpm), Source.TEMPO
    elif own is not None:
        grid, source = own, Source.STEPS
    else:
        return None

    fits = pattern.fits(grid)
    is_basic_step = bool(fits.max() >= _BASIC_STEP_FIT)
    off_tempo = own is not None and pattern.fits(own).max() > _CLEARLY_BETTER * fits.max()
    danced_bpm = own.bpm if own is not None and off_tempo else None
    one = 1 + int(fits[::_PER_COUNT].argmax())
    if source is Source.GIVEN:
        near_one = np.roll(fits, _PER_COUNT // 4)[: _PER_COUNT // 2 + 1].max()
        elsewhere = one != 1 and is_basic_step and not off_tempo and fits.max() > _CLEARLY_BETTER * near_one
        return Counting(grid, source, is_basic_step, danced_bpm, one if elsewhere else None)
    if source is Source.MUSIC:
        return Counting(grid.counted_from(grid.time_s(one)), source, is_basic_step, danced_bpm)
    grid = grid.shifted(fits.argmax() / _PER_COUNT * 60 / grid.bpm)
    return Counting(_centred(grid, leader, follower), source, is_basic_step, danced_bpm)


def _centred(grid: CountGrid, leader: Partner, follower: Partner) -> CountGrid:
    """On the leader's steps alone, so that a late follower does not drag the counts along."""
    eights = range(-1, int(grid.count_at(leader.times_s[-1])) // 8 + 1)
    for partner in (leader, follower):
        if np.isfinite(late_s := lateness_s(partner, grid, eights)).any():
            return grid.shifted(float(np.nanmedian(late_s)))
    return grid


class _Pattern:
    """In the basic step one foot is the faster on 8 and 2, and the other on 4 and 6."""

    def __init__(self, leader: Partner, follower: Partner) -> None:
        self._times_s = leader.times_s
        self._balance_m_s = leader.balance_m_s + follower.balance_m_s
        speeds_m_s = np.nan_to_num(leader.speeds_m_s) + np.nan_to_num(follower.speeds_m_s)
        self._usual_m_s = max(float(speeds_m_s.mean()), 0.05)

    def steady(self, bpm: float) -> CountGrid:
        return CountGrid.steady(bpm, self._times_s[0], self._times_s[-1])

    def fits(self, grid: CountGrid) -> FloatArray:
        """How well the pattern fits with its 1 at each sixteenth of a count through the grid's eight."""
        grid = grid.covering(self._times_s[0], self._times_s[-1])
        counts = np.interp(self._times_s, grid.beats_s, np.arange(len(grid.beats_s)), left=np.nan, right=np.nan)
        inside = np.isfinite(counts)
        places = np.round((counts[inside] - grid.first_count) * _PER_COUNT).astype(int) % (8 * _PER_COUNT)
        totals = np.bincount(places, self._balance_m_s[inside], 8 * _PER_COUNT)
        mean_m_s: FloatArray = totals / np.maximum(np.bincount(places, minlength=8 * _PER_COUNT), 1)
        # A step takes time. Single instants would fit a third of the tempo just as well.
        mean_m_s = blurred(mean_m_s, _STEP_COUNTS * _PER_COUNT, circular=True)
        at_peaks = np.array([np.roll(mean_m_s, (1 - count) * _PER_COUNT) for count in PEAK_COUNTS])
        return np.asarray((at_peaks[:2].sum(axis=0) - at_peaks[2:].sum(axis=0)) / (4 * self._usual_m_s))

    def own_grid(self) -> CountGrid | None:
        """At the tempo of the steps, if they are the basic step."""
        size = fft_size(16 * len(self._times_s))
        spectrum = np.abs(np.fft.rfft(self._balance_m_s - self._balance_m_s.mean(), size))
        bpm_per_bin = 8 * 60 * RATE_HZ / size
        bins = np.arange(int(_STEP_BPM[1] / bpm_per_bin) + 2)
        # The pattern repeats once an eight, and its six steps change feet three times as often.
        strength = spectrum[bins] + spectrum[3 * bins]
        peaks = local_peaks(strength)
        peaks = peaks[peaks * bpm_per_bin >= _STEP_BPM[0]]
        strongest = peaks[np.argsort(-strength[peaks])[:_TEMPO_CANDIDATES]]
        grids = [self.steady(round(bpm, 2)) for bpm in between_samples(strength, strongest) * bpm_per_bin]
        best = max(grids, key=lambda grid: self.fits(grid).max(), default=None)
        has_repeats = best is not None and best.count_at(self._times_s[-1]) > 16
        return best if best is not None and has_repeats and self.fits(best).max() >= _BASIC_STEP_FIT else None
