"""A first estimate: the lag and pose between two cameras, and a chain of such pairs through the rig."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.adjust import LAG, PER_CAMERA, SHIFT, TURN
from eightcount.rig.calibration.fit import LOOSE, TIGHT, Fit, overlap_s, shared_instants
from eightcount.rig.calibration.matching import MATCH_HZ, MIN_OVERLAP_S, Match, Movement, best_matches, turn_between
from eightcount.rig.calibration.refusals import ViewsDisagreeError
from eightcount.rig.calibration.views import View

MAX_MISFIT = 4
_FRAMES = 40


def link_cameras(views: Sequence[View]) -> FloatArray:
    """Rough (cameras, PER_CAMERA) unknowns in the first camera's axes and time, through the best pairs."""
    movements = [_movement(view) for view in views]
    matches = {(a, b): best_matches(movements[a], movements[b]) for a, b in combinations(range(len(views)), 2)}
    untried = sorted((pair for pair in matches if matches[pair]), key=lambda pair: -matches[pair][0].strength)
    # Each group holds cameras that are already linked, by number, in the axes of one of them.
    groups: list[dict[int, FloatArray]] = [{number: np.zeros(PER_CAMERA)} for number in range(len(views))]
    for a, b in untried:
        ours, theirs = (next(group for group in groups if number in group) for number in (a, b))
        if ours is not theirs and (link := _link(views[a], views[b], matches[a, b])) is not None:
            ours_to_theirs = _then(_then(ours[a], link), _inverse(theirs[b]))
            ours |= {number: _then(ours_to_theirs, camera) for number, camera in theirs.items()}
            groups = [group for group in groups if group is not theirs]
    linked = max(groups, key=len)
    if len(groups) > 1:
        apart = [number for number in range(len(views)) if number not in linked]
        names = [views[number].name for number in apart], [views[number].name for number in sorted(linked)]
        raise ViewsDisagreeError(*names)
    return np.array([_then(_inverse(linked[0]), linked[number]) for number in range(len(views))])


def _movement(view: View) -> Movement:
    times_s = np.arange(view.guess_m.start_s, view.guess_m.end_s, 1 / MATCH_HZ)
    guess_m = view.guess_m.at(times_s)
    return Movement.of(times_s[0], guess_m - guess_m.mean(axis=1, keepdims=True))


def _link(a: View, b: View, matches: Sequence[Match]) -> FloatArray | None:
    """Camera b in a's axes and time, or None where they do not show one movement.

    Steps and squats repeat, so several lags can match. The geometry decides between them.
    """
    views = [replace(view, lens_known=True) for view in (a, b)]
    best, least = None, np.inf
    for match in matches:
        if overlap_s(views, np.array([0, match.lag_s])) < MIN_OVERLAP_S:
            continue
        fit = Fit.start(views, _rough_pair(a, b, match.lag_s), frames=_FRAMES)
        fit = fit.adjusted(LOOSE, rounds=4).adjusted(TIGHT, rounds=4)
        # A short overlap is easy to fit, and cameras are usually started together.
        doubt = fit.misfit * (1 + 2 / match.overlap_s) * (1 + 0.1 * min(abs(match.lag_s), 2))
        if fit.misfit < MAX_MISFIT and doubt < least:
            best, least = fit.estimate.cameras[1], doubt
    return best


def _rough_pair(a: View, b: View, lag_s: float) -> FloatArray:
    """Turns one camera's guess of the body onto the other's."""
    times_s = shared_instants((a, b), np.array([0, lag_s]), 4 * _FRAMES)
    ours_m, theirs_m = a.guess_m.at(times_s), b.guess_m.at(times_s + lag_s)
    our_middles_m, their_middles_m = ours_m.mean(axis=1, keepdims=True), theirs_m.mean(axis=1, keepdims=True)
    turn = turn_between((ours_m - our_middles_m).reshape(-1, 3), (theirs_m - their_middles_m).reshape(-1, 3))
    cameras = np.zeros((2, PER_CAMERA))
    cameras[1, TURN], cameras[1, LAG] = turn.as_rotvec(), lag_s
    cameras[1, SHIFT] = np.median(their_middles_m[:, 0] - turn.apply(our_middles_m[:, 0]), axis=0)
    return cameras


def _then(first: FloatArray, second: FloatArray) -> FloatArray:
    """One change of axes and clock, followed by another."""
    turn, both = Rotation.from_rotvec(second[TURN]), first + second
    both[TURN] = (turn * Rotation.from_rotvec(first[TURN])).as_rotvec()
    both[SHIFT] = turn.apply(first[SHIFT]) + second[SHIFT]
    return both


def _inverse(camera: FloatArray) -> FloatArray:
    inverse = -camera
    inverse[SHIFT] = Rotation.from_rotvec(inverse[TURN]).apply(inverse[SHIFT])
    return inverse
