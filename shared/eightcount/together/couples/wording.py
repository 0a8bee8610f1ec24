"""The words of a couple's review."""

from collections.abc import Sequence

import numpy as np

from eightcount.together.couples.counting import Counting, Source

TOO_SHORT = "There is no whole eight counts to measure. Record at least two eights."
NOT_TOGETHER = "The two were not recorded at the same time. Use two recordings on one clock."
NO_TEMPO = "The steps show no steady basic step, so the tempo could not be found. Give the tempo or the music."
TOO_FEW_STEPS = "It takes three eights with their steps in view to call anyone early or late."
NO_STEPS = "Neither dancer took a step."
ONE_CAMERA = (
    "One camera sees little of a step towards it or away from it, so distances are rough. "
    "A rig measures them, and so does filming from the side."
)
POOR_PICTURE = "The dancers are small or dark in the picture, so steps may be mistimed. Film closer, in more light."
SAME_FOOT = (
    "The follower steps with the same foot as the leader. Face to face, the follower starts with the right foot as "
    "the leader starts with the left. Side by side it is as it should be, so it was measured that way."
)

_CLOSENESS = ((0.75, "very closely"), (0.5, "closely"), (0.25, "loosely"), (-np.inf, "hardly at all"))
_SAME_MOMENT_MS = 20
_SOURCES = {
    Source.MUSIC: "The beats are from the music, and the 1 is from the steps, so dancing on the wrong count of the "
    "music would not show. Give the counts to check that.",
    Source.TEMPO: "There was no music, so the beat and the 1 were placed on the leader's steps. Early and late are "
    "against the leader's own average: whether the couple is on the music cannot be told.",
    Source.STEPS: "There was no music or tempo, so the tempo, the beat and the 1 were found from the steps. Early and "
    "late are against the leader's own average: whether the couple is on the music cannot be told.",
}


def summary(closeness: float, lag_ms: int | None) -> str:
    if np.isnan(closeness):
        return "How closely the follower tracks the leader could not be measured."
    text = f"The follower tracks the leader {next(words for least, words in _CLOSENESS if closeness >= least)}"
    if lag_ms is None:
        return f"{text}."
    if abs(lag_ms) < _SAME_MOMENT_MS:
        return f"{text}, and they step at the same moment."
    return f"{text}, stepping {abs(lag_ms)} ms {'after' if lag_ms > 0 else 'before'} them."


def lag(lag_s: float) -> str:
    if lag_s > 0:
        return f"The follower is {1000 * lag_s:.0f} ms behind the leader. Lead a little sooner, and keep the frame."
    return f"The follower is {-1000 * lag_s:.0f} ms ahead of the leader. Wait for the lead."


def _listed(counts: Sequence[int]) -> str:
    *others, last = counts
    return f"{', '.join(map(str, others))} and {last}" if others else str(last)


def missed(role: str, counts: Sequence[int]) -> str:
    return f"The {role} usually leaves out the step on {_listed(counts)}."


def steps(role: str, verdict: str, counts: Sequence[int], amount_s: float) -> str:
    which = _listed(counts)
    if verdict == "uneven":
        return f"The {role} is early in some eights and late in others on {which}, by about {1000 * amount_s:.0f} ms."
    return f"The {role} steps {verdict} on {which}, by about {1000 * amount_s:.0f} ms."


def apart(first_count: int) -> str:
    return f"On counts {first_count} to {first_count + 7} the feet go their own ways. In a turn or a shine, they may."


def off_tempo(counting: Counting) -> str:
    return f"The couple dances at {counting.danced_bpm:.1f} bpm, but the counts are at {counting.grid.bpm:.1f}."


def other_count(danced_one: int) -> str:
    if danced_one == 5:
        return "The leader's left foot steps on 5, not on 1. Check who leads, or start four counts later."
    return f"The leader's left foot starts the basic step on {danced_one}, not on 1. If that is meant, move the 1."


def feet_unseen(roles: Sequence[str]) -> str:
    whose = " and the ".join(f"{role}'s" for role in roles)
    return f"The {whose} feet were hardly seen. Record with the feet in view, at 10 frames a second or more."


def counting_notes(counting: Counting) -> list[str]:
    notes = [_SOURCES[counting.source]] if counting.source in _SOURCES else []
    if counting.danced_bpm and not counting.knows_the_beat:
        notes.append(f"{off_tempo(counting)} If the tempo is wrong, correct it or leave it out.")
    elif not counting.is_basic_step and not counting.danced_bpm:
        notes.append("The steps follow no steady basic step, with one foot on 1 and 3 and the other on 5 and 7.")
    if not counting.can_judge_timing:
        notes.append("The steps do not fit the counts, so nobody is called early or late.")
    return notes
