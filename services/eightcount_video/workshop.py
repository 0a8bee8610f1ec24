"""What all jobs need: a thread for tracking, users' words for a bad file, and no blob left for an erased member."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import TypeVar

from prometheus_client import Histogram

from eightcount.errors import BadInputError
from eightcount.progress import Progress
from eightcount_api.errors import UnavailableError
from eightcount_service.identity import Caller
from eightcount_service.orphans import delete_if_erased
from eightcount_service.runtime import Runtime

_MAX_FAILURE_CHARS = 1000

JOB_SECONDS = Histogram(
    "eightcount_video_job_seconds", "Uploads turned into motion", buckets=(1, 3, 10, 30, 100, 300, 1000)
)

Result = TypeVar("Result")


class Workshop:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.share = 0.0  # of the work under way

    async def run(self, work: Callable[[Progress], Result]) -> Result:
        """At shutdown it stops, and its job is given back."""
        self._check_running(0, None)
        try:
            with JOB_SECONDS.time():
                return await asyncio.to_thread(work, self._check_running)
        finally:
            self.share = 0.0

    async def discard(self, keys: Iterable[str], member_id: str, caller: Caller) -> None:
        """For blobs written for a take or lesson that has gone meanwhile."""
        await self._runtime.blobs.delete(*keys)
        await delete_if_erased(self._runtime, caller.studio_id, member_id)

    def _check_running(self, done_s: float, total_s: float | None) -> None:
        self.share = min(done_s / total_s, 1) if total_s else 0.0
        if self._runtime.stopping.is_set():
            raise UnavailableError("The video service is stopping.")


def in_words(error: BadInputError, name: str) -> str:
    """With the name that the user knows in place of our path. A cause may quote anything that the file holds."""
    text = str(BadInputError(name, error.cause, error.remedy))
    return "".join(character if character.isprintable() else " " for character in text)[:_MAX_FAILURE_CHARS]


def named_like(path: Path, name: str) -> Path:
    """Gives a motion file the ending that its user gave it, which tells its format."""
    ending = PurePosixPath(name).suffix[1:5]
    return path.rename(path.with_suffix(f".{ending}")) if ending.isalnum() else path
