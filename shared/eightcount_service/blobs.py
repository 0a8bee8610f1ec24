"""Files too large for a row, in a folder or on S3. Whatever shows a member goes under `member_folder`."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext, suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING
from urllib.parse import unquote

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from eightcount.saving import sync_to_disk
from eightcount_api.errors import NotFoundError, UnavailableError
from eightcount_service.settings import Settings

if TYPE_CHECKING:
    from obstore import ObjectMeta

_PIECE_BYTES = 4 * 2**20


def studio_folder(studio_id: str) -> str:
    return f"studios/{studio_id}"


def member_folder(studio_id: str, member_id: str) -> str:
    return f"{studio_folder(studio_id)}/members/{member_id}"


def export_folder(studio_id: str, export_id: str) -> str:
    return f"{studio_folder(studio_id)}/exports/{export_id}"


def descriptors_key(motion_key: str) -> str:
    """Of the video that a motion came from. They lie beside it, so they are copied, exported and deleted with it."""
    return str(PurePosixPath(motion_key).with_name("descriptors.npz"))


class Blobs:
    """A missing blob raises NotFoundError, and a store that is down or full, UnavailableError."""

    def __init__(self, settings: Settings, scratch: Path, *, url: str | None = None) -> None:
        """With `url`, another store than the services' own."""
        self._scratch, url = scratch, url or settings.blob_url
        self._store: LocalStore | S3Store
        if url and url.startswith("file://"):
            folder = Path(unquote(url.removeprefix("file://")))
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._store = LocalStore(folder)
        elif url:
            # By default it retries for three minutes, far past any call's deadline.
            self._store = S3Store.from_url(
                url,
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=5)},
            )
        else:
            self._store = LocalStore(settings.folder / "blobs", mkdir=True)

    async def put(self, key: str, content: bytes | Path | IO[bytes]) -> None:
        """All of it or none of it, and it outlasts a power cut."""
        with _using_store():
            await self._store.put_async(key, content, max_concurrency=2)
            if isinstance(self._store, LocalStore):
                await asyncio.to_thread(_sync_blob, Path(self._store.prefix or ""), key)

    async def get(self, key: str) -> bytes:
        with _using_store():
            return bytes(await (await self._store.get_async(key)).bytes_async())

    async def pieces(self, key: str, span: tuple[int, int] | None = None) -> AsyncIterator[bytes]:
        """`span` is the first byte, and the one after the last."""
        start, end = span or (0, await self.size(key))
        # A request for each, since one to S3 may last only 30 s, and the reader may be slow.
        for first in range(start, end, _PIECE_BYTES):
            with _using_store():
                piece = await self._store.get_range_async(key, start=first, end=min(first + _PIECE_BYTES, end))
            yield bytes(piece)

    async def size(self, key: str) -> int:
        return (await self.about(key))["size"]

    async def about(self, key: str) -> "ObjectMeta":
        with _using_store():
            try:
                return await self._store.head_async(key)
            except FileNotFoundError:
                # Only the answer to a GET has a body, which says whether it is the bucket that is missing.
                await self._store.get_async(key)
                raise

    async def sizes(self, folder: str) -> dict[str, int]:
        """Of every blob under the folder, by key."""
        return {blob["path"]: blob["size"] async for blob in self.listing(folder)}

    async def listing(self, folder: str) -> AsyncIterator["ObjectMeta"]:
        with _using_store():
            async for page in self._store.list(folder):
                for blob in page:
                    yield blob

    async def folders(self, folder: str) -> list[str]:
        """The names of those directly in it."""
        with _using_store():
            found = await self._store.list_with_delimiter_async(folder)
        return [PurePosixPath(prefix).name for prefix in found["common_prefixes"]]

    async def delete(self, *keys: str) -> None:
        for key in keys:
            with suppress(NotFoundError), _using_store():
                await self._store.delete_async(key)

    async def delete_folder(self, folder: str) -> None:
        if isinstance(self._store, LocalStore):
            # Listing would miss the folders, whose names are ids, and what a crash left half written.
            with suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.rmtree, Path(self._store.prefix or "", folder))
        elif keys := list(await self.sizes(folder)):
            with _using_store():
                await self._store.delete_async(keys)

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        """Gone afterwards or, after a crash, when the service starts again."""
        with TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    @asynccontextmanager
    async def local_copy(self, key: str) -> AsyncIterator[Path]:
        with self.scratch_folder() as folder:
            path = folder / PurePosixPath(key).name
            with path.open("wb") as file:
                async for piece in self.pieces(key):
                    await asyncio.to_thread(file.write, piece)
            yield path

    def local_copy_if_any(self, key: str) -> AbstractAsyncContextManager[Path | None]:
        """None for an empty key, which is how a message says that there is no such file."""
        return self.local_copy(key) if key else nullcontext()


def _sync_blob(root: Path, key: str) -> None:
    """obstore does not, and whatever the blob was made from is deleted next."""
    with suppress(FileNotFoundError):
        for part in (Path(key), *Path(key).parents):
            sync_to_disk(root / part)


@contextmanager
def _using_store() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        # S3 answers 404 for a missing bucket too. Work must wait for that, not be dropped as gone.
        if isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
            raise NotFoundError("There is no such file.") from None
        # Its text holds the key, and so a member's id.
        raise UnavailableError("The file store cannot be reached. Try again in a moment.") from None
