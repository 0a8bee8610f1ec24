"""Finding where two recordings of one tune line up.

Onsets propose offsets, and time them finely. Two tunes at one tempo can share their onsets, so each proposal is then
checked on the partials, which only the same notes on the same instruments share.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eightcount.arrays import FloatArray, IntArray
from eightcount.music.audio import Audio
from eightcount.music.spectrogram import BAND_HZ, FRAME_RATE, fine_spectra, moving_mean, rises

_MIN_OVERLAP_S = 2.5
_MAX_PROPOSALS = 16
_PROPOSALS_APART_S = 0.15
# What a phone's speaker and microphone both pass.
_ONSET_BANDS = (BAND_HZ > 120) & (BAND_HZ < 7000)
_PARTIALS_RANGE_HZ = (150, 4000)

_CHECKS_APART_S = 0.2
_MAX_CHECKS = 400
_CHECKS_PER_STRETCH = 25
_WEAK_AGREEMENT = 0.02
_CLEAR_AGREEMENT = 0.3
_MIN_CORRELATION = 0.04
_CHANCE_IN_ONE_SECOND = 0.28
_NEAR_TIE = 0.85


@dataclass(frozen=True, slots=True)
class MusicOffset:
    """One way to line two recordings up."""

    offset_s: float  # the student's clock minus the teacher's
    correlation: float  # 1 for the same sound; 0.4 to 0.8 across a room
    overlap_s: float  # how long both recordings run at this offset


def music_offsets(teacher: Audio, student: Audio) -> list[MusicOffset]:
    """Every plausible offset, best first; none where the two are not the same recording."""
    if min(teacher.duration_s, student.duration_s) < _MIN_OVERLAP_S:
        return []
    checked = (_check(teacher, student, *proposal) for proposal in _propose(_onsets(teacher), _onsets(student)))
    offsets = sorted(filter(None, checked), key=lambda one: _chance(one.overlap_s) - one.correlation)
    return [one for one in offsets if not any(_rules_out(other, one) for other in offsets)]


def _chance(overlap_s: float) -> float:
    """The correlation that luck alone can give."""
    return float(_CHANCE_IN_ONE_SECOND / np.sqrt(overlap_s))


def _rules_out(rival: MusicOffset, offset: MusicOffset) -> bool:
    # A much shorter overlap may just have missed the noise, so it has to win by more.
    margin = _NEAR_TIE if rival.overlap_s > offset.overlap_s / 2 else _NEAR_TIE**3
    return offset.correlation < margin * rival.correlation


def _onsets(audio: Audio) -> FloatArray:
    """(frames, bands), evened out so that no band and no loud moment outweighs the rest; zero in silence."""
    onsets = rises(np.log(audio.levels[:, _ONSET_BANDS] + 0.02), reach=2)
    onsets -= moving_mean(onsets, 41)
    onsets /= np.sqrt(moving_mean(onsets**2, 2 * FRAME_RATE) + 1e-3)
    # What neighbouring bands share is the bare rhythm, which any tune at this tempo has too.
    onsets -= moving_mean(onsets.T, 9).T
    onsets /= np.sqrt(moving_mean((onsets**2).mean(axis=1), FRAME_RATE) + 0.02)[:, None]
    return onsets


def _propose(teacher: FloatArray, student: FloatArray) -> list[tuple[float, float]]:
    """The highest peaks of the onsets' cross-correlation, as (offset_s, correlation)."""
    lags = np.arange(1 - len(teacher), len(student))
    size = 1 << len(lags).bit_length()
    spectrum = sum(
        np.fft.rfft(a, size, norm="ortho").conj() * np.fft.rfft(b, size, norm="ortho")
        for a, b in zip(teacher.T, student.T, strict=True)
    )
    products = np.fft.irfft(np.asarray(spectrum), size)[lags] * size / teacher.shape[1]
    energies = np.array([_energy_between(teacher, -lags, len(student)), _energy_between(student, lags, len(teacher))])
    correlation = products / np.sqrt(energies.prod(axis=0) + 1)
    # A frame with sound has an energy of about 1, so silence does not count as overlap.
    shared_s = np.maximum(energies.min(axis=0) / FRAME_RATE, 1e-6)
    merit = np.where(shared_s > 0.8 * _MIN_OVERLAP_S, correlation - 0.1 / np.sqrt(shared_s), 0)

    proposals: list[tuple[float, float]] = []
    lowest_merit = max(0.6 * merit.max(), 0)
    apart = round(_PROPOSALS_APART_S * FRAME_RATE)
    while len(proposals) < _MAX_PROPOSALS and merit[peak := int(merit.argmax())] > lowest_merit:
        before, top, after = correlation[peak - 1 : peak + 2]
        fraction = np.clip((after - before) / max(4 * top - 2 * (before + after), 1e-9), -0.5, 0.5)
        proposals.append((float(lags[peak] + fraction) / FRAME_RATE, float(top)))
        merit[max(peak - apart, 0) : peak + apart] = 0
    return proposals


def _energy_between(onsets: FloatArray, starts: IntArray, length: int) -> FloatArray:
    total = np.pad(np.cumsum((onsets**2).mean(axis=1), dtype=float), (1, 0))
    return np.asarray(total.take(starts + length, mode="clip") - total.take(starts, mode="clip"))


def _check(teacher: Audio, student: Audio, offset_s: float, onset_correlation: float) -> MusicOffset | None:
    start_s, end_s = max(0, -offset_s), min(teacher.duration_s, student.duration_s - offset_s)
    overlap_s = end_s - start_s
    times_s = np.linspace(start_s + 0.1, end_s - 0.1, min(round(overlap_s / _CHECKS_APART_S), _MAX_CHECKS))
    agreement = _agreement(_partials(teacher, times_s), _partials(student, times_s + offset_s))
    if len(agreement) * _CHECKS_APART_S < 0.8 * _MIN_OVERLAP_S:
        return None
    correlation = float(np.sqrt(onset_correlation * max(agreement.mean(), 0)))
    # Different tunes can share a drum sample or a chord for a moment, so most moments have to agree: weakly all
    # through, or clearly for one stretch, since the music may fill only part of the overlap.
    stretches = sliding_window_view(agreement, min(_CHECKS_PER_STRETCH, len(agreement)))
    is_weakly_alike = np.quantile(agreement, 0.25) > _WEAK_AGREEMENT and correlation > _MIN_CORRELATION + _chance(
        overlap_s
    )
    is_clearly_alike = np.quantile(stretches, 0.25, axis=1).max() > _CLEAR_AGREEMENT
    return MusicOffset(offset_s, correlation, overlap_s) if is_weakly_alike or is_clearly_alike else None


def _partials(audio: Audio, times_s: FloatArray) -> FloatArray:
    """(times, bins): the fine structure of the spectrum, without the colour of speaker and room."""
    spectrum, _ = fine_spectra(audio.samples, audio.rate, times_s, _PARTIALS_RANGE_HZ)
    spectrum = np.log1p(spectrum / (0.02 * spectrum.mean() + 1e-12))
    return np.asarray(spectrum - moving_mean(spectrum.T, 15).T)


def _agreement(teacher: FloatArray, student: FloatArray) -> FloatArray:
    """The correlation at each time when both have sound. What never changes, such as a hum, is left out."""
    pair = np.array([teacher, student])
    pair = pair[:, (np.linalg.norm(pair, axis=2) > 1).all(axis=0)]
    pair -= pair.sum(axis=1, keepdims=True) / max(pair.shape[1], 1)
    pair /= np.maximum(np.linalg.norm(pair, axis=2, keepdims=True), 1)
    return np.asarray(pair.prod(axis=0).sum(axis=1))
