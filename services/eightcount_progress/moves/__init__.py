"""Progress by move, and what is kept of a take's video for finding moves in it."""

from eightcount_progress.moves.trends import MoveProgress
from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    runtime.serve("MoveProgressService", MoveProgress(runtime))
