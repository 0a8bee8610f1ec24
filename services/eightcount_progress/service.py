"""Wires the progress service together."""

from functools import partial

from eightcount_api.subjects import ANY, EVERY_RIG
from eightcount_progress import classes, moves, ratings
from eightcount_progress.chunks import receive_chunk
from eightcount_progress.deadlines import CONSENT_CHECK
from eightcount_progress.files import tidy
from eightcount_progress.floor_takes import FloorTakes
from eightcount_progress.rehearsals import files as rehearsal_files
from eightcount_progress.rehearsals import waiting
from eightcount_progress.rehearsals.calls import Rehearsals
from eightcount_progress.rigs import chase_rigs, repeat_commands
from eightcount_progress.rollouts import Rollouts
from eightcount_progress.sweep import sweep
from eightcount_progress.tables.rehearsals import RehearsalRow, RehearsalTidyingRow
from eightcount_progress.tables.takes import JournalRow, TakeRow, TidyingRow
from eightcount_progress.takes import Takes
from eightcount_progress.trends import Progress
from eightcount_progress.upkeep import TakeUpkeep
from eightcount_progress.work import TakeWork
from eightcount_service import journal
from eightcount_service.consumer import Job
from eightcount_service.rigs import check_health
from eightcount_service.runtime import Runtime

SWEEP_S = 2.0
_CHASE_S = 30
_CHUNKS_AT_ONCE = 8


async def start(runtime: Runtime) -> None:
    takes, work, rollouts = Takes(runtime), TakeWork(runtime), Rollouts(runtime)
    runtime.serve("TakeService", takes)
    runtime.serve("RecordingService", takes)
    runtime.serve("FloorService", FloorTakes(runtime))
    runtime.serve("TakeWorkService", work)
    runtime.serve("ProgressService", Progress(runtime))
    runtime.serve("RolloutService", rollouts)
    for name in ("RehearsalService", "RehearsalWorkService"):
        runtime.serve(name, Rehearsals(runtime))
    runtime.serve("UpkeepService", TakeUpkeep(runtime))
    for part in (classes, moves, ratings):
        await part.start(runtime)
    runtime.consume(Job("progress-chunks", EVERY_RIG.chunk(ANY), partial(receive_chunk, runtime), _CHUNKS_AT_ONCE))
    await check_health(runtime, repeat_commands, at_most_every_s=1)
    for each in (
        lambda: sweep(runtime.database, TakeRow, takes.attend),
        lambda: sweep(runtime.database, TidyingRow, partial(tidy, runtime)),
        lambda: sweep(runtime.database, RehearsalRow, partial(waiting.attend, runtime)),
        lambda: sweep(runtime.database, RehearsalTidyingRow, partial(rehearsal_files.tidy, runtime)),
    ):
        runtime.repeat(each, every_s=SWEEP_S)
    runtime.repeat(takes.check_open_homework, every_s=CONSENT_CHECK.total_seconds())
    runtime.repeat(rollouts.carry_on, every_s=SWEEP_S)
    runtime.repeat(work.carry_on_rescoring, every_s=SWEEP_S)
    runtime.repeat(lambda: chase_rigs(runtime), every_s=_CHASE_S)
    journal.keep(runtime, JournalRow)
