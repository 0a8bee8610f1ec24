"""A rehearsal of two as a couple, by the command line's own functions. Nothing of it is kept."""

from dataclasses import replace
from typing import Any

from eightcount.together.couples.review import CoupleReview, review_couple
from eightcount.together.couples.roles import guess_leader
from eightcount_scoring.rehearsals import Rehearsed

# The leader's place among the rehearsal's dancers, and the follower's.
Roles = tuple[int, int]


def _in_roles(rehearsed: Rehearsed) -> Roles:
    leader = guess_leader(rehearsed.motions, ("", ""))[0] if rehearsed.leader is None else rehearsed.leader
    return leader, 1 - leader


def review_of(rehearsed: Rehearsed) -> tuple[CoupleReview, Roles]:
    roles = _in_roles(rehearsed)
    leader, follower = (rehearsed.motions[at] for at in roles)
    bpm = rehearsed.rehearsal.bpm or None
    review = review_couple(leader, follower, grid=rehearsed.grid, one_is_known=rehearsed.one_is_known, bpm=bpm)
    guessed = ["Nobody is named as the leader, so the one who turns less was taken to lead."]
    return replace(review, notes=[*guessed * (rehearsed.leader is None), *rehearsed.notes, *review.notes]), roles


def replay_of(rehearsed: Rehearsed) -> tuple[dict[str, Any] | None, str]:
    """A group's replay with the leader first, or None where there are no eights to show, and its sound's key."""
    from eightcount.report.group import group_replay
    from eightcount.together.groups.floor import on_stage, share_a_floor
    from eightcount.together.groups.synchrony import Figure

    review, roles = review_of(rehearsed)
    if not (windows := review.windows):
        return None, ""
    motions = [rehearsed.motions[at] for at in roles]
    common_floor = share_a_floor(motions)
    placed = on_stage(motions, common_floor=common_floor, one_picture=motions[0].single_view)
    span_s = windows[0].start_s, windows[-1].end_s
    return group_replay([*map(Figure, placed)], *span_s, music=None, common_floor=common_floor), rehearsed.sound_key
