"""A rehearsal of two as a couple, by the command line's own functions. Nothing of it is kept."""

import json
from dataclasses import replace
from pathlib import Path

from eightcount.together.couples.review import CoupleReview, review_couple
from eightcount.together.couples.roles import guess_leader
from eightcount_scoring.rehearsals import Rehearsed


def in_roles(rehearsed: Rehearsed) -> tuple[int, int]:
    """The leader's place among the rehearsal's dancers, and the follower's."""
    leader = guess_leader(rehearsed.motions, ("", ""))[0] if rehearsed.leader is None else rehearsed.leader
    return leader, 1 - leader


def review_of(rehearsed: Rehearsed, roles: tuple[int, int] | None = None) -> CoupleReview:
    leader, follower = (rehearsed.motions[at] for at in roles or in_roles(rehearsed))
    bpm = rehearsed.rehearsal.bpm or None
    review = review_couple(leader, follower, grid=rehearsed.grid, one_is_known=rehearsed.one_is_known, bpm=bpm)
    guessed = ["Nobody is named as the leader, so the one who turns less was taken to lead."]
    return replace(review, notes=[*guessed * (rehearsed.leader is None), *rehearsed.notes, *review.notes])


def replay_of(rehearsed: Rehearsed, sound: Path | None) -> str:
    """A group's replay, with the leader first. It is null where there are no eights to show."""
    from eightcount.music.audio import read_audio
    from eightcount.report.group import group_replay
    from eightcount.together.groups.floor import on_stage, share_a_floor
    from eightcount.together.groups.synchrony import Figure

    if not (windows := review_of(rehearsed, roles := in_roles(rehearsed)).windows):
        return json.dumps({"replay": None})
    motions = [rehearsed.motions[at] for at in roles]
    common_floor = share_a_floor(motions)
    placed = on_stage(motions, common_floor=common_floor, one_picture=motions[0].single_view)
    music = read_audio(sound) if sound else None
    span_s = windows[0].start_s, windows[-1].end_s
    return json.dumps({"replay": group_replay([*map(Figure, placed)], *span_s, music=music, common_floor=common_floor)})
