"""A first estimate: the lag and pose between two cameras, and a chain of such pairs through the rig."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.adjust import LAG, PER_CAMERA, SHIFT, TURN
from eightcount.rig.calibration.fit import LOOSE, TIGHT, Fit, overlap_s, shared_instants
from eightcount.rig.calibration.matching import MATCH_HZ, MIN_OVERLAP_S, Match, Movement, best_matches, turn_between
from eightcount.rig.calibration.refusals import (
    CalibrationRefusedError,
    MirroredViewError,
    NoOverlapError,
    ViewsDisagreeError,
)
from eightcount.rig.calibration.views import View

# Of the best quarter of frames, since a camera may have the sides swapped in most. One person gives up to 2, and two
# people dancing the same steps give 3.5 or more.
_MAX_MISFIT = 3.0
# Among many lags, a few seconds of one dance can fit another by chance, so such a match must fit more closely.
_IN_STEP_S, _LONG_OVERLAP_S, _MAX_CHANCE_MISFIT = 0.3, 10.0, 2.0
# A mirror image must win by this much, on its match and its fit together. One that matches much worse is not tried.
_MIRROR_MARGIN, _MIRROR_WORTH_TRYING = 1.15, 0.9
_FRAMES = 40
# Two cameras that each failed this often are not tried together, which keeps a hopeless rig's refusal quick.
_MAX_FAILURES = 3


@dataclass(frozen=True, slots=True, eq=False)
class _Link:
    camera: FloatArray  # the second camera's unknowns, in the first's axes and time
    doubt: float


def link_cameras(views: Sequence[View]) -> FloatArray:
    """Rough (cameras, PER_CAMERA) unknowns in the first camera's axes and time, through the best pairs."""
    movements = [_movement(view) for view in views]
    matches = {(a, b): best_matches(movements[a], movements[b]) for a, b in combinations(range(len(views)), 2)}
    # Each group holds cameras that are already linked, by number, in axes of its own.
    groups: list[dict[int, FloatArray]] = [{number: np.zeros(PER_CAMERA)} for number in range(len(views))]
    failures = np.zeros(len(views))
    for a, b in sorted((pair for pair in matches if matches[pair]), key=lambda pair: -matches[pair][0].strength):
        ours, theirs = (next(group for group in groups if number in group) for number in (a, b))
        if ours is theirs or min(failures[a], failures[b]) >= _MAX_FAILURES:
            continue
        link = _link(views[a], views[b], matches[a, b])
        if link is None or _fits_better_mirrored(views[a], views[b], link):
            failures[[a, b]] += 1
            continue
        ours_to_theirs = _then(_then(ours[a], link.camera), _inverse(theirs[b]))
        ours |= {number: _then(ours_to_theirs, camera) for number, camera in theirs.items()}
        groups = [group for group in groups if group is not theirs]
    linked = max(groups, key=len)
    if len(groups) > 1:
        apart = [view for number, view in enumerate(views) if number not in linked]
        raise _why_apart(apart, [views[number] for number in sorted(linked)])
    return np.array([_then(_inverse(linked[0]), linked[number]) for number in range(len(views))])


def _why_apart(apart: Sequence[View], linked: Sequence[View]) -> CalibrationRefusedError:
    names = [view.name for view in apart], [view.name for view in linked]
    if all(overlap_s(pair, np.zeros(2)) < MIN_OVERLAP_S for pair in product(apart, linked)):
        return NoOverlapError(*names)
    a, b = linked[0], apart[0]
    if _fits_better_mirrored(a, b, _link(a, b, best_matches(_movement(a), _movement(b)))):
        return MirroredViewError(names[0][:1], names[1])
    return ViewsDisagreeError(*names)


def _movement(view: View) -> Movement:
    times_s = np.arange(view.guess_m.start_s, view.guess_m.end_s, 1 / MATCH_HZ)
    guess_m = view.guess_m.at(times_s)
    return Movement.of(view.guess_m.start_s, guess_m - guess_m.mean(axis=1, keepdims=True))


def _link(a: View, b: View, matches: Sequence[Match]) -> _Link | None:
    """None where the two do not show one movement.

    Steps and squats repeat, so several lags can match. The geometry decides between them.
    """
    links = []
    for match in matches:
        if overlap_s((a, b), np.array([0, match.lag_s])) < MIN_OVERLAP_S:
            continue
        # Links are chained, so they must all take the same focal lengths.
        views = [replace(view, lens_known=True) for view in (a, b)]
        fit = Fit.start(views, _rough_pair(a, b, match.lag_s), frames=_FRAMES)
        fit = fit.adjusted(LOOSE, rounds=4).adjusted(TIGHT, rounds=3)
        cameras = fit.estimate.cameras
        convincing = abs(match.lag_s) < _IN_STEP_S or match.overlap_s > _LONG_OVERLAP_S
        limit = _MAX_MISFIT if convincing else _MAX_CHANCE_MISFIT
        if np.percentile(fit.misfits(), 25) > limit and not (a.lens_known and b.lens_known):
            fit = Fit.start((a, b), cameras, frames=_FRAMES).adjusted(LOOSE, rounds=6)
        if np.percentile(fit.misfits(), 25) <= limit:
            # A short overlap is easy to fit, and cameras are usually started together.
            doubt = fit.misfits().mean() * (1 + 2 / match.overlap_s) * (1 + 0.1 * min(abs(match.lag_s), 2))
            links.append(_Link(cameras[1], float(doubt)))
    return min(links, key=lambda link: link.doubt, default=None)


def _fits_better_mirrored(a: View, b: View, direct: _Link | None) -> bool:
    """A body is nearly symmetric, so a mirrored picture can also pass for a camera that stands elsewhere."""
    mirrored = b.mirrored()
    ours = _movement(a)
    matches, rivals = (best_matches(ours, _movement(view)) for view in (mirrored, b))
    if not matches or (rivals and matches[0].strength < _MIRROR_WORTH_TRYING * rivals[0].strength):
        return False
    if (link := _link(a, mirrored, matches)) is None:
        return False
    if direct is None:
        return True
    closer = direct.doubt / link.doubt
    return closer > 1 and closer * matches[0].strength > _MIRROR_MARGIN * rivals[0].strength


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
