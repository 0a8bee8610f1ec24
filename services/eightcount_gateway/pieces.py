"""An upload that comes in pieces. They wait in the blob store beside its slot, so any replica can take the next."""

import hashlib
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import Request

from eightcount_api.errors import InvalidError, NotFoundError, UnavailableError
from eightcount_gateway.routes import too_large
from eightcount_service.blobs import Blobs

# Bounds how many blobs one upload makes.
MIN_PIECE_BYTES = 256 * 1024
_CONTENT_RANGE = re.compile(r"bytes (?:([0-9]{1,18})-([0-9]{1,18})|\*)/([0-9]{1,18})")


def pieces_folder(slot_key: str) -> str:
    return f"{slot_key}.pieces"


@dataclass(frozen=True)
class WholeFile:
    """Tells one file's pieces from another's."""

    name: str
    size: int


@dataclass(frozen=True)
class Piece:
    """One of no size only asks how much has arrived."""

    file: WholeFile
    start: int
    size: int

    @classmethod
    def of(cls, request: Request, max_bytes: int) -> "Piece | None":
        if "content-range" not in request.headers:
            return None
        match, upload_id = _CONTENT_RANGE.fullmatch(request.headers["content-range"]), request.headers.get("upload-id")
        if not match or not upload_id:
            raise InvalidError(
                "A piece needs `Upload-Id`, and `Content-Range: bytes FIRST-LAST/SIZE` or `bytes */SIZE`."
            )
        start, end, size = int(match[1] or 0), int(match[2] or -1) + 1, int(match[3])
        if size > max_bytes:
            raise too_large(max_bytes)
        if not size:
            raise InvalidError("The file is empty. Choose another.")
        if match[1] and not (start < end == size or start + MIN_PIECE_BYTES <= end < size):
            raise InvalidError(
                f"A piece lies within its file, and all but the last have {MIN_PIECE_BYTES:,} bytes or more."
            )
        name = hashlib.sha256(f"{size} {upload_id}".encode()).hexdigest()[:16]
        return cls(WholeFile(name, size), start, end - start)


class Pieces:
    """A piece's key says which bytes it holds, so one that is sent twice spoils nothing."""

    def __init__(self, blobs: Blobs, slot_key: str, file: WholeFile) -> None:
        self._blobs, self._file, self._folder = blobs, file, pieces_folder(slot_key)
        self.slot_key = slot_key
        # An empty blob, which answers a client that missed the reply to its last piece.
        self.receipt_key = f"{self._folder}/{file.name}-joined"

    def key_of(self, piece: Piece) -> str:
        return f"{self._folder}/{self._file.name}-{piece.start}-{piece.size}"

    async def were_joined(self) -> bool:
        with suppress(NotFoundError):
            await self._blobs.size(self.receipt_key)
            return await self._blobs.size(self.slot_key) == self._file.size
        return False

    async def held_bytes(self) -> int:
        """Deletes what does not count, such as another file's pieces: a slot never holds more than one file's."""
        sizes = await self._blobs.sizes(self._folder)
        run = self._run(sizes)
        await self._blobs.delete(*sizes.keys() - run.keys())
        return sum(run.values())

    async def joined(self) -> AsyncIterator[bytes]:
        run = self._run(await self._blobs.sizes(self._folder))
        with suppress(NotFoundError):
            if sum(run.values()) == self._file.size:
                for key, size in run.items():
                    async for part in self._blobs.pieces(key, (0, size)):
                        yield part
                return
        raise UnavailableError("Another request is working on this upload. Try again in a moment.")

    async def clear(self) -> None:
        await self._blobs.delete(*(await self._blobs.sizes(self._folder)).keys() - {self.receipt_key})

    def _run(self, sizes: dict[str, int]) -> dict[str, int]:
        """The pieces that follow one another from the first byte, in order."""
        own = (key for key in sorted(sizes, key=sizes.__getitem__) if self._is_piece(key))
        by_start = {int(key.rsplit("-", 2)[1]): key for key in own}
        run, end = {}, 0
        while key := by_start.get(end):
            run[key] = sizes[key]
            end += sizes[key]
        return run

    def _is_piece(self, key: str) -> bool:
        return key.startswith(f"{self._folder}/{self._file.name}-") and key != self.receipt_key
