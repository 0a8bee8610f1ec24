import pytest

from eightcount_gateway.pieces import MIN_PIECE_BYTES
from tests.services.gateway.test_files import CONTENT, new_slot, stored

pytestmark = pytest.mark.asyncio(loop_scope="module")
MB, SIZE = 2**20, len(CONTENT)


async def sender(world):
    teacher, path = await new_slot(world, "music")

    async def send(start=0, end=0, *, upload_id="one", size=SIZE, content=None):
        span = f"{start}-{end - 1}" if end else "*"
        headers = {"upload-id": upload_id, "content-range": f"bytes {span}/{size}"}
        reply = await teacher.put(path, headers=headers, content=CONTENT[start:end] if content is None else content)
        return int(reply.headers["upload-offset"]) if reply.status_code == 202 else f"{reply.status_code}"

    return send, lambda content: teacher.put(path, content=content)


async def contents(world):
    return [await world.stack.blobs.get(key) for key, size in (await stored(world)).items() if size]


async def test_pieces_are_joined_whatever_is_repeated_or_sent_too_soon(world):
    send, _ = await sender(world)
    assert await send() == 0
    assert [await send(0, MB), await send(0, 2 * MB), await send(3 * MB, SIZE), await send()] == [MB] * 4
    assert await send(MB, 3 * MB) == 3 * MB
    assert [await send(3 * MB, SIZE), await send(3 * MB, SIZE), await send()] == ["204"] * 3
    assert await contents(world) == [CONTENT]


async def test_a_slot_holds_the_pieces_of_one_file_only(world):
    send, send_whole = await sender(world)
    assert await send(0, 2 * MB) == 2 * MB
    assert await send(0, MB, upload_id="another") == MB
    assert await contents(world) == [CONTENT[:MB]]
    assert await send(0, SIZE) == "204"
    await send_whole(CONTENT[::-1])
    assert await send() == 0
    assert await contents(world) == [CONTENT[::-1]]


async def test_a_piece_that_breaks_a_rule_is_refused_and_not_kept(world):
    send, _ = await sender(world)
    assert await send(size=10**12) == "413"
    assert await send(0, MB, content=CONTENT) == "413"
    refused = [
        await send(size=0),
        await send(0, MB, upload_id=""),
        await send(0, MIN_PIECE_BYTES - 1),
        await send(0, MB, size=MB - 1),
        await send(2 * MB, MB),
        await send(0, MB, content=b"short"),
    ]
    assert refused == ["422"] * 6
    assert not await stored(world)
