"""Uploads into the blob store, and downloads from it."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, UnavailableError
from eightcount_api.v1.common_pb2 import Download, File, UploadSlot
from eightcount_gateway.limits import Places
from eightcount_gateway.pieces import Piece, Pieces, pieces_folder
from eightcount_gateway.refusals import HttpError
from eightcount_gateway.routes import body_of
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller

UPLOADS_PER_SIGN_IN, UPLOADS_PER_STUDIO, UPLOADS = 4, 30, 90
# A paused player stops reading, and keeps two of these in memory.
_PIECE_BYTES = 512 * 1024
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)

Ask = Callable[[], Awaitable[UploadSlot]]


class Uploads:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        busy = "Too many files are being uploaded at once. Try again in a moment."
        self._of_sign_in, self._of_studio, self._of_all = (
            Places(most, busy) for most in (UPLOADS_PER_SIGN_IN, UPLOADS_PER_STUDIO, UPLOADS)
        )

    async def store(self, request: Request, caller: Caller, ask: Ask) -> Response:
        """The body is the whole file, or the piece that its `Content-Range` names."""
        with (
            self._of_sign_in.taking(caller.sign_in_id),
            self._of_studio.taking(caller.studio_id),
            self._of_all.taking(),
            self._blobs.scratch_folder() as folder,
        ):
            path, slot = folder / "upload", await ask()
            try:
                if piece := Piece.of(request, slot.max_bytes):
                    return await self._store_piece(request, ask, Pieces(self._blobs, slot.key, piece.file), piece, path)
                if not await _write(body_of(request, slot.max_bytes), path):
                    raise InvalidError("The file is empty. Send its bytes as the request's body.")
                # That may have taken minutes, in which the take was handed in or consent was withdrawn.
                key = (await ask()).key
                await self._keep(ask, key, path)
                await self._blobs.delete_folder(pieces_folder(key))
                return Response(status_code=204)
            finally:
                # Deleting a gigabyte on the event loop would hold up live poses.
                await asyncio.to_thread(path.unlink, missing_ok=True)

    async def _store_piece(self, request: Request, ask: Ask, pieces: Pieces, piece: Piece, path: Path) -> Response:
        if await _write(body_of(request, piece.size), path) != piece.size:
            raise InvalidError("The body is shorter than its `Content-Range` says. Send that piece again.")
        if await pieces.were_joined():
            return Response(status_code=204)
        held = await pieces.held_bytes()
        if piece.size and piece.start == held:
            await _check_unmoved(ask, pieces)
            await self._keep(ask, pieces.key_of(piece), path)
            held += piece.size
        if held < piece.file.size:
            return Response(status_code=202, headers={"upload-offset": str(held)})
        await _write(pieces.joined(), path)
        await _check_unmoved(ask, pieces)
        await self._keep(ask, pieces.slot_key, path)
        await self._keep(ask, pieces.receipt_key, b"")
        await pieces.clear()
        return Response(status_code=204)

    async def _keep(self, ask: Ask, key: str, content: Path | bytes) -> None:
        await self._blobs.put(key, content)
        try:
            # This very file may have filled the studio's storage, and is kept all the same.
            with suppress(NotNowError):
                await ask()
        except NotFoundError:
            # An erasure has been through its folder already.
            await self._blobs.delete(key)
            raise


async def _check_unmoved(ask: Ask, pieces: Pieces) -> None:
    if (await ask()).key != pieces.slot_key:
        raise NotNowError("What this file was for has changed meanwhile. Upload it again.")


async def _write(content: AsyncIterator[bytes], path: Path) -> int:
    try:
        with path.open("wb") as file:
            async for part in content:
                await asyncio.to_thread(file.write, part)
            return file.tell()
    except OSError:
        raise UnavailableError("The server has no room for the file. Try again later.") from None


async def send_download(request: Request, download: Download, blobs: Blobs) -> StreamingResponse:
    size = await blobs.size(download.key)
    span = _span_of(request, size)
    start, end = span or (0, size)
    headers = {"accept-ranges": "bytes", "content-length": str(end - start), **_described(download)}
    if span:
        headers["content-range"] = f"bytes {start}-{end - 1}/{size}"
    return StreamingResponse(_pieces(blobs, download.key, start, end), 206 if span else 200, headers)


def send_file(file: File) -> Response:
    return Response(file.content, headers=_described(file))


def _described(file: Download | File) -> dict[str, str]:
    media_type = file.media_type if _MEDIA_TYPE.fullmatch(file.media_type) else "application/octet-stream"
    return {"content-disposition": _disposition(file.file_name), "content-type": media_type}


async def _pieces(blobs: Blobs, key: str, start: int, end: int) -> AsyncIterator[bytes]:
    for first in range(start, end, _PIECE_BYTES):
        async for piece in blobs.pieces(key, (first, min(first + _PIECE_BYTES, end))):
            yield piece


def _span_of(request: Request, size: int) -> tuple[int, int] | None:
    """None for the whole file, which HTTP allows as the answer to several ranges or a malformed one."""
    match = _RANGE.fullmatch(request.headers.get("range", ""))
    if not match or not any(match.groups()) or "if-range" in request.headers:
        return None
    first, last = match.groups()
    if not first:
        start, end = max(size - int(last), 0), size
    elif last and int(last) < int(first):
        return None
    else:
        start, end = int(first), min(int(last or size) + 1, size)
    if start >= size:
        detail = f"The file has only {size:,} bytes. Ask for a range within it."
        raise HttpError(416, detail, headers={"content-range": f"bytes */{size}"})
    return start, end


def _disposition(file_name: str) -> str:
    name = re.sub(r"[\x00-\x1f/\\]", "_", file_name) or "download"
    plain = re.sub(r"[^\w. -]", "_", name, flags=re.ASCII)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
