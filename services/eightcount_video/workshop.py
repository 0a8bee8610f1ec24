"""What both jobs need: a thread for tracking, users' words for a bad file, and no blob left for an erased member."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TypeVar

from prometheus_client import Histogram

from eightcount.errors import BadInputError
from eightcount.progress import Progress
from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_service.blobs import member_folder
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

_MAX_FAILURE_CHARS = 1000

JOB_SECONDS = Histogram(
    "eightcount_video_job_seconds", "Uploads turned into motion", buckets=(1, 3, 10, 30, 100, 300, 1000)
)

Result = TypeVar("Result")


class Workshop:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def run(self, work: Callable[[Progress], Result]) -> Result:
        """At shutdown it stops, and its job is given back."""
        self._check_running(0, None)
        with JOB_SECONDS.time():
            return await asyncio.to_thread(work, self._check_running)

    async def discard(self, keys: Iterable[str], member_id: str, caller: Caller) -> None:
        """For blobs written for a take or lesson that has gone meanwhile."""
        await self._runtime.blobs.delete(*keys)
        try:
            await self._runtime.peers.stub(MemberServiceStub, caller).GetMember(MemberRequest(member_id=member_id))
        except NotFoundError:
            # On a disk, writing them made the member's folder again.
            await self._runtime.blobs.delete_folder(member_folder(caller.studio_id, member_id))

    def _check_running(self, done_s: float, total_s: float | None) -> None:
        if self._runtime.stopping.is_set():
            raise UnavailableError("The video service is stopping.")


def in_words(error: BadInputError, name: str) -> str:
    """With the name that the user knows in place of our path. A cause may quote anything that the file holds."""
    text = str(BadInputError(name, error.cause, error.remedy))
    return "".join(character if character.isprintable() else " " for character in text)[:_MAX_FAILURE_CHARS]
