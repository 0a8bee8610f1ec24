"""Following people through sightings that have all been made already."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from eightcount.rig.cameras import Rig
from eightcount.rig.roster import Roster, Witness
from eightcount.rig.sighting import Sighting

_ADMIT_EVERY_S = 0.2


def replay(rig: Rig, sightings: Iterable[Sighting], witness: Witness) -> None:
    """Under this rig's lags, whatever they were when the sightings were made."""
    lags_s = {camera.name: camera.lag_s for camera in rig.cameras}
    retimed = [replace(each, camera=replace(each.camera, lag_s=lags_s[each.camera.name])) for each in sightings]
    roster, admitted_s = Roster(rig, witness), -math.inf
    strays: dict[str, list[Sighting]] = {}
    for (time_s, name), in_frame in groupby(sorted(retimed, key=_frame), key=_frame):
        # A camera's second frame closes a round, in which every other camera has had its say.
        if name in strays:
            if time_s - admitted_s >= _ADMIT_EVERY_S and sum(map(bool, strays.values())) > 1:
                roster.admit([sighting for each in strays.values() for sighting in each])
                admitted_s = time_s
            strays = {}
        strays[name] = roster.observe(list(in_frame))
        roster.review(time_s)


def _frame(sighting: Sighting) -> tuple[float, str]:
    return sighting.time_s, sighting.camera.name
