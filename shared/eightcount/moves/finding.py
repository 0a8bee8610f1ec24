"""The named moves in a dance. Time warping proposes stretches, and the classifier names them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy

from eightcount.arrays import BoolArray
from eightcount.moves.examples import MIN_SEEN_SHARE, Dance
from eightcount.moves.matching import Fits
from eightcount.moves.recogniser import Recogniser, Verdict
from eightcount.moves.spans import Span
from eightcount.moves.trace import RATE_HZ, Sides, traces_of
from eightcount.moves.views import views_of
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import MIN_DURATION_S
from eightcount.scoring.learned.networks import Networks
from eightcount.scoring.stretches import stretches

# Neighbours may share this much of each end, since one move runs into the next.
_SHARED = 0.15
_MIN_GAP_ROWS = RATE_HZ // 3
_SHARE_OF_BEST = 0.4
_BATCH = 256
# A fit under this is not worth judging. It falls with the square root of the example's length.
_LIKENESS_OF_ONE_SECOND = 0.3


def find_moves(
    recogniser: Recogniser, dance: Dance, grid: CountGrid | None = None, networks: Networks | None = None
) -> list[Span]:
    """In order, and covering the whole motion. Each repeat of a move is a span of its own."""
    start_s, end_s = float(dance.motion.times_s[0]), float(dance.motion.times_s[-1])
    if dance.motion.duration_s < MIN_DURATION_S:
        spans = [Span(None, start_s, end_s, seen=bool(dance.motion.seen.any()))]
    else:
        sides = traces_of(dance, networks)
        edges_s = np.concatenate([[start_s], sides[0].times_s[1:], [end_s]]).round(3).tolist()
        chosen = _best_set(_worthy(list(_named_stretches(recogniser, sides))))
        spans = list(_spans(recogniser.names, chosen, sides[0].seen, edges_s))
    return [replace(span, counts=_counts(span, grid)) for span in spans] if grid else spans


def _named_stretches(recogniser: Recogniser, sides: Sides) -> Iterator[Verdict]:
    fits = recogniser.fits(sides)
    proposed = [slice(*rows) for rows in sorted(set(_proposals(recogniser, fits, sides[0].seen)))]
    for first in range(0, len(proposed), _BATCH):
        batch = proposed[first : first + _BATCH]
        yield from (each for each in recogniser.judge(batch, views_of(sides, batch), fits) if each.evidence > 0)


def _worthy(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """A dancer repeats a move much alike, so a far weaker find than their best of it is other steps in their style."""
    best = {each.label: each.evidence for each in sorted(verdicts, key=lambda each: each.evidence)}
    return [each for each in verdicts if each.evidence >= _SHARE_OF_BEST * best[each.label]]


def _proposals(recogniser: Recogniser, fits: Sequence[Fits], seen: BoolArray) -> Iterator[tuple[int, int]]:
    """For each move, the stretches that fit one of its examples better than those that end nearby."""
    lengths = np.array([len(each) for each in recogniser.steps])
    for label in range(len(recogniser.names)):
        own = recogniser.examples_of(label)
        floor = _LIKENESS_OF_ONE_SECOND * np.sqrt(RATE_HZ / lengths[own, None])
        likeness = np.concatenate([each.likeness[own] - floor for each in fits])
        best = likeness.max(axis=0)
        for end in np.flatnonzero(
            (best > 0) & (best == scipy.ndimage.maximum_filter1d(best, lengths[own].min() // 2 | 1))
        ).tolist():
            side, example = divmod(int(likeness[:, end].argmax()), len(own))
            rows = fits[side].rows(own[example], end)
            if rows.stop - rows.start > _MIN_GAP_ROWS and seen[rows].mean() >= MIN_SEEN_SHARE:
                yield rows.start, rows.stop


def _best_set(candidates: Iterable[Verdict]) -> list[Verdict]:
    """Those that hardly overlap and together have most evidence over most time: weighted interval scheduling."""

    def core(candidate: Verdict) -> tuple[float, float]:
        shared = _SHARED * (candidate.rows.stop - candidate.rows.start)
        return candidate.rows.start + shared, candidate.rows.stop - shared

    ordered = sorted(candidates, key=lambda each: core(each)[1])
    ends = [core(each)[1] for each in ordered]
    before = [bisect_right(ends, core(each)[0]) for each in ordered]
    totals = [0.0]
    for each, earlier in zip(ordered, before, strict=True):
        totals.append(max(totals[-1], totals[earlier] + each.evidence * (each.rows.stop - each.rows.start)))
    chosen, count = [], len(ordered)
    while count:
        if taken := totals[count] > totals[count - 1]:
            chosen.append(ordered[count - 1])
        count = before[count - 1] if taken else count - 1
    return chosen[::-1]


def _spans(names: Sequence[str], chosen: Sequence[Verdict], seen: BoolArray, edges_s: list[float]) -> Iterator[Span]:
    """Neighbours that overlap, or all but touch, meet half-way."""

    def between(start: int, stop: int) -> Iterator[Span]:
        runs = [(run, state) for state in (True, False) for run in stretches(seen[start:stop] == state)]
        for run, state in sorted(runs, key=lambda each: each[0].start):
            yield Span(None, edges_s[start + run.start], edges_s[start + run.stop], seen=state)

    bounds = np.array([0, *(row for each in chosen for row in (each.rows.start, each.rows.stop)), len(seen)])
    gaps = bounds.reshape(-1, 2)
    if chosen:
        closed = np.diff(gaps)[:, 0] < _MIN_GAP_ROWS
        gaps[closed] = np.array([0, *gaps[1:-1].sum(axis=1) // 2, len(seen)])[closed, None]
    yield from between(*gaps[0])
    for each, (_, start), (stop, following) in zip(chosen, gaps, gaps[1:], strict=False):
        yield Span(names[each.label], edges_s[start], edges_s[stop], each.confidence, each.mirrored)
        yield from between(stop, following)


def _counts(span: Span, grid: CountGrid) -> tuple[int, int]:
    first = round(grid.count_at(span.start_s))
    return first, max(first, round(grid.count_at(span.end_s)) - 1)
