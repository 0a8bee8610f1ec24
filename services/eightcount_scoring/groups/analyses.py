"""A rehearsal's synchrony, by the command line's own functions. It is kept only in memory, and briefly."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from async_lru import alru_cache

from eightcount.together.groups.fit import Fit
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.measure import measure_synchrony
from eightcount.together.groups.sensitivity import DEFAULT_SENSITIVITY
from eightcount.together.groups.sources import Group
from eightcount.together.groups.synchrony import Synchrony
from eightcount_api.v1.rehearsals_pb2 import RehearsalWork
from eightcount_scoring.references import References
from eightcount_scoring.rehearsals import Rehearsals, Rehearsed, key_of
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop

TEACHER = "Teacher"
# A whole analysis holds every dancer's motion, and is wanted only while one screen asks for its parts.
_WHOLE_KEPT, _WHOLE_KEPT_S = 2, 120
_RESULTS_KEPT, _RESULTS_KEPT_S = 200, 600


@dataclass(frozen=True, slots=True)
class Analysis:
    rehearsed: Rehearsed  # without its motions
    synchrony: Synchrony


class Analyses:
    def __init__(self, runtime: Runtime, references: References) -> None:
        self.rehearsals = Rehearsals(runtime, references)
        self._whole = alru_cache(_WHOLE_KEPT, ttl=_WHOLE_KEPT_S)(self._analyse)
        self._results = alru_cache(_RESULTS_KEPT, ttl=_RESULTS_KEPT_S)(self._result)
        for cache in (self._whole, self._results):
            runtime.exits.push_async_callback(cache.cache_close)

    async def whole(self, studio_id: str, work: RehearsalWork, fit: Fit | None) -> Analysis:
        return await self._whole(studio_id, key_of(work), fit)

    async def standard(self, studio_id: str, rehearsal_id: str, fit: Fit | None) -> dict[str, Any]:
        """Its JSON at the standard sensitivity, for comparing rehearsals. It waits for no review."""
        work = await self.rehearsals.work(studio_id, rehearsal_id, patient=False)
        work.rehearsal.sensitivity = 0
        return await self._results(studio_id, key_of(work), fit)

    async def _result(self, studio_id: str, key: bytes, fit: Fit | None) -> dict[str, Any]:
        return await off_the_loop((await self._analyse(studio_id, key, fit)).synchrony.to_json)

    async def _analyse(self, studio_id: str, key: bytes, fit: Fit | None) -> Analysis:
        return await self.rehearsals.analysed(studio_id, RehearsalWork.FromString(key), partial(_analysis, fit=fit))


def _analysis(rehearsed: Rehearsed, fit: Fit | None) -> Analysis:
    rehearsal = rehearsed.rehearsal
    names = [dancer.name for dancer in rehearsal.dancers] + [TEACHER] * rehearsal.teacher_leads
    picture_px = (rehearsal.video.width_px, rehearsal.video.height_px) if rehearsed.video_key else None
    dancers = tuple(
        Dancer(name, motion, keypoints2d=keypoints, picture_px=picture_px)
        for name, motion, keypoints in zip(names, rehearsed.motions, rehearsed.keypoints, strict=True)
    )
    differing = (*((each.first_count, each.last_count) for each in rehearsal.differing), *rehearsed.freestyle)
    sensitivity = rehearsal.sensitivity or DEFAULT_SENSITIVITY
    options = Options(rehearsed.leader, sensitivity, differing, rehearsed.same_room, fit)
    grid = rehearsed.grid or Group(dancers, None, ()).counts(rehearsal.bpm or None)
    synchrony = measure_synchrony(dancers, grid, options)
    noted = replace(synchrony, notes=(*synchrony.notes, *rehearsed.notes))
    return Analysis(replace(rehearsed, motions=(), keypoints=()), noted)
