"""ClipService. A clip is made for its reply and never stored, so there is none for an erasure to find."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from pathlib import Path

from eightcount_api.errors import NotNowError
from eightcount_api.v1 import synchrony_pb2 as pb
from eightcount_api.v1.common_pb2 import File
from eightcount_api.v1.synchrony_pb2_grpc import SynchronyServiceStub
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

# So that no studio has the others wait long.
MAX_AT_ONCE_PER_STUDIO = 3


class Clips:
    def __init__(self, runtime: Runtime) -> None:
        self._peers, self._blobs = runtime.peers, runtime.blobs
        self._under_way, self._thread = Counter[str](), ThreadPoolExecutor(1, "clips")
        runtime.exits.push_async_callback(asyncio.to_thread, self._thread.shutdown)

    async def download_clip(self, request: pb.ClipRequest, caller: Caller) -> File:
        if self._under_way[caller.studio_id] >= MAX_AT_ONCE_PER_STUDIO:
            raise NotNowError("Several of your studio's clips are being made. Ask again when one is done.")
        self._under_way[caller.studio_id] += 1
        try:
            work = await self._peers.stub(SynchronyServiceStub, Caller.service(caller.studio_id)).GetClipWork(request)
            return File(content=await self._made(work), media_type="video/mp4", file_name=work.file_name)
        finally:
            self._under_way -= Counter([caller.studio_id])

    async def _made(self, work: pb.ClipWork) -> bytes:
        async with AsyncExitStack() as copies:
            video, sound = [
                await copies.enter_async_context(self._blobs.local_copy_if_any(key))
                for key in (work.video_key, work.sound_key)
            ]
            path = copies.enter_context(self._blobs.scratch_folder()) / "clip.mp4"
            return await asyncio.get_running_loop().run_in_executor(self._thread, _encoded, path, work, video, sound)


def _encoded(path: Path, work: pb.ClipWork, video: Path | None, sound: Path | None) -> bytes:
    from eightcount.music.audio import PLAYBACK_RATE, read_audio
    from eightcount.together.groups.clips import write_clip
    from eightcount.together.groups.scene import ClipScene

    music = read_audio(sound, PLAYBACK_RATE) if sound else None
    write_clip(path, ClipScene.from_bytes(work.scene), music=music, video=video, video_start_s=work.video_start_s)
    return path.read_bytes()
