import asyncio
import random

import pytest
from starlette.requests import Request

from eightcount_api.errors import NotFoundError
from eightcount_api.v1.common_pb2 import Download, UploadSlot
from eightcount_gateway import files, routes
from eightcount_service.blobs import studio_folder
from tests.services.stack import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")
CONTENT = random.Random(1).randbytes(5 * 2**20)


async def new_slot(world, kind):
    teacher = await world.client("teacher")
    lesson_id = (await teacher.post("/api/lessons", json={"title": "Salsa"})).json()["lesson_id"]
    return teacher, f"/api/lessons/{lesson_id}/files/{kind}"


async def stored(world):
    return await world.stack.blobs.sizes(studio_folder(world.cast.studio_id))


def buffered(world):
    return list((world.stack.settings.folder / "scratch").glob("gateway-*/*"))


async def raw_upload(world, teacher, path, length):
    """Only its head has been sent."""
    reader, writer = await asyncio.open_connection("127.0.0.1", world.stack.settings.http_port)
    head = f"PUT {path} HTTP/1.1\r\nhost: x\r\nauthorization: {teacher.headers['authorization']}\r\n"
    writer.write(f"{head}content-length: {length}\r\n\r\n".encode())
    return reader, writer


async def test_an_uploads_body_is_stored_whole(world):
    teacher, path = await new_slot(world, "music")
    assert (await teacher.put(path, params={"file_name": "a.mp3"}, content=CONTENT)).status_code == 204
    [key] = await stored(world)
    assert await world.stack.blobs.get(key) == CONTENT
    assert not buffered(world)


async def test_an_upload_that_is_empty_too_large_or_stalled_stores_nothing(world, monkeypatch):
    teacher, path = await new_slot(world, "counts")

    async def of_unstated_length():
        yield CONTENT

    assert (await teacher.put(path, content=b"")).status_code == 422
    assert (await teacher.put(path, content=of_unstated_length())).status_code == 413
    monkeypatch.setattr(routes, "STALL_S", 0.2)
    for length, status in ((10**12, b"413"), (1000, b"408")):
        reader, writer = await raw_upload(world, teacher, path, length)
        assert status in await reader.readline()
        writer.close()
    assert not await stored(world)
    assert not buffered(world)


async def test_uploads_at_once_are_limited_and_a_dropped_one_frees_its_place(world):
    teacher, path = await new_slot(world, "music")
    waiting = [await raw_upload(world, teacher, path, 1000) for _ in range(files.UPLOADS_PER_SIGN_IN)]
    await eventually(lambda: len(buffered(world)) == len(waiting))
    refused = await teacher.put(path, content=b"tune")
    assert (refused.status_code, "retry-after" in refused.headers) == (429, True)
    for _, writer in waiting:
        writer.close()
    await eventually(lambda: not buffered(world))
    assert not await stored(world)
    assert (await teacher.put(path, content=b"tune")).status_code == 204


async def test_a_file_whose_owner_was_erased_as_it_was_stored_is_deleted(world):
    async def receive():
        return {"type": "http.request", "body": b"video"}

    async def ask():
        if await stored(world):
            raise NotFoundError("That has been erased.")
        return UploadSlot(key=f"{studio_folder(world.cast.studio_id)}/video", max_bytes=10)

    with pytest.raises(NotFoundError):
        await files.Uploads(world.stack.blobs).store(
            Request({"type": "http", "headers": []}, receive), world.cast.child, ask
        )
    assert not await stored(world)


async def download(world, asked="", **fields):
    key = f"{studio_folder(world.cast.studio_id)}/file"
    await world.stack.blobs.put(key, CONTENT)
    request = Request({"type": "http", "headers": [(b"range", asked.encode())]})
    reply = await files.send_download(request, Download(key=key, **fields), world.stack.blobs)
    return reply, b"".join([piece async for piece in reply.body_iterator])


async def test_a_download_gives_the_range_asked_for(world):
    size = len(CONTENT)
    parts = {"0-1": (0, 2), "100-": (100, size), "-7": (size - 7, size), f"9-{10**15}": (9, size)}
    for asked, (start, end) in parts.items():
        reply, body = await download(world, f"bytes={asked}")
        assert (reply.status_code, body == CONTENT[start:end]) == (206, True)
        assert reply.headers["content-range"] == f"bytes {start}-{end - 1}/{size}"
    for asked in ("", "bytes=5-2", "bytes=-", "bytes=0-1,5-6", "lines=1-2"):
        reply, body = await download(world, asked)
        assert (reply.status_code, body == CONTENT, int(reply.headers["content-length"])) == (200, True, size)
    with pytest.raises(files.HttpError, match="416"):
        await download(world, f"bytes={size}-")


async def test_a_downloads_name_and_type_stay_text(world):
    reply, _ = await download(world, file_name='../Zoë";\r\nx: y.zip', media_type="text/html\r\nx: y")
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["content-disposition"] == (
        "attachment; filename=\".._Zo_____x_ y.zip\"; filename*=UTF-8''.._Zo%C3%AB%22%3B__x%3A%20y.zip"
    )
