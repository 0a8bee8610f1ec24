"""The music of replays. Encoding it is most of a replay's work, and every take of a lesson has the same."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any

from eightcount_scoring.kept import Kept
from eightcount_service.runtime import Runtime

# A minute takes half a megabyte.
_KEPT_BYTES = 32 * 10**6

_Tune = dict[str, str]  # empty for silence


class Tunes:
    def __init__(self, runtime: Runtime) -> None:
        self._blobs = runtime.blobs
        self._kept = Kept[_Tune](runtime, _KEPT_BYTES, lambda tune: sum(map(len, tune.values())))

    async def add_to(self, replay: dict[str, Any] | None, sound_key: str) -> None:
        if replay and sound_key:
            piece = sound_key, replay["start_s"], replay["end_s"]
            replay["music"] = await self._kept.get(piece, partial(self._encode, *piece)) or None

    async def _encode(self, key: str, start_s: float, end_s: float) -> _Tune:
        async with self._blobs.local_copy(key) as path:
            return await asyncio.to_thread(_encoded, path, start_s, end_s)


def _encoded(sound: Path, start_s: float, end_s: float) -> _Tune:
    from eightcount.music.audio import read_audio
    from eightcount.report.payload import packed_music

    return packed_music(music, start_s, end_s) if (music := read_audio(sound)) else {}
