"""Takes and walks on the rig's disk, from when they begin until the service has all of them.

Each has a folder, named by its id. `opened.json` says what it is, `0007.chunk`, `0008.last` and `0000.walk` wait to be
sent, and an empty `0006.sent` keeps the count. A piece is a line that names the format, a CRC-32 and a message.
"""

import errno
import os
import re
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from eightcount.formats import NewerFormatError, check_format
from eightcount.saving import replace_file, sync_to_disk
from eightcount_api.ids import is_id
from eightcount_edge.hosted.state import Saved

_FORMAT = b"eightcount spool 1\n"
_ANY_FORMAT = re.compile(rb"eightcount spool (\d{1,9})\n")
_NAME = re.compile(r"(\d{4})\.(chunk|last|walk|sent)")
_OPENED, _LIKENESS = "opened.json", "likeness"
# Room for a dozen of the longest takes of one dancer, or one of a full floor.
_MIN_FREE_BYTES = 200 * 10**6


class Opened(Saved):
    kind: Literal["take", "floor take", "walk"]
    screen_id: str
    started_unix_s: float


@dataclass(frozen=True, slots=True)
class Piece:
    item_id: str
    index: int
    kind: str

    @property
    def name(self) -> str:
        return f"{self.index:04}.{self.kind}"

    @property
    def ends(self) -> bool:
        return self.kind in ("last", "walk")


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    opened: Opened | None  # None if that file is damaged
    likeness: str
    unsent: list[Piece]
    next_index: int
    is_newer: bool = False  # a later release opened it, and only that may go on with it

    @property
    def is_open(self) -> bool:
        return not any(piece.ends for piece in self.unsent)


class Spool:
    """Every call waits for the disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def items(self) -> list[Item]:
        folders = [each for each in self._folder.glob("*") if is_id(each.name) and each.is_dir()]
        return [self._item(each) for each in folders if (each / _OPENED).exists()]

    def tidy(self) -> None:
        """Removes what a crash left of a beginning or an ending."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        for folder in self._folder.iterdir():
            if is_id(folder.name) and folder.is_dir() and not (folder / _OPENED).exists():
                shutil.rmtree(folder)

    def is_full(self) -> bool:
        return shutil.disk_usage(self._folder).free < _MIN_FREE_BYTES

    def open(self, item_id: str, opened: Opened) -> None:
        (self._folder / item_id).mkdir(0o700, exist_ok=True)
        opened.write(self._folder / item_id / _OPENED)
        sync_to_disk(self._folder / item_id)
        sync_to_disk(self._folder)

    def write(self, piece: Piece, message: bytes) -> None:
        replace_file(self._path(piece), _FORMAT + _checksum(message) + message, mode=0o600)
        sync_to_disk(self._folder / piece.item_id)

    def write_likeness(self, item_id: str, likeness: str) -> None:
        replace_file(self._folder / item_id / _LIKENESS, likeness.encode(), mode=0o600)

    def read(self, piece: Piece) -> bytes | None:
        """None if it is damaged or gone."""
        try:
            content = self._path(piece).read_bytes()
        except OSError as error:
            # Other errors may pass, such as a virus scanner's hold on the file.
            if error.errno in (errno.ENOENT, errno.EIO, errno.EISDIR):
                return None
            raise
        if found := _ANY_FORMAT.match(content):
            check_format(self._path(piece), int(found[1]), 1)
        message = content[len(_FORMAT) + 4 :]
        return message if content.startswith(_FORMAT + _checksum(message)) else None

    def sent(self, piece: Piece) -> None:
        if piece.ends:
            self.remove(piece.item_id)
        else:
            # Emptying it needs no free space.
            marker = self._path(Piece(piece.item_id, piece.index, "sent"))
            os.truncate(self._path(piece).replace(marker), 0)

    def remove(self, item_id: str) -> None:
        if (folder := self._folder / item_id).exists():
            (folder / _OPENED).unlink(missing_ok=True)
            shutil.rmtree(folder)

    def _path(self, piece: Piece) -> Path:
        return self._folder / piece.item_id / piece.name

    def _item(self, folder: Path) -> Item:
        names = filter(None, (_NAME.fullmatch(path.name) for path in sorted(folder.iterdir())))
        pieces = [Piece(folder.name, int(name[1]), name[2]) for name in names]
        likeness = (folder / _LIKENESS).read_text(errors="replace") if (folder / _LIKENESS).exists() else ""
        unsent = [piece for piece in pieces if piece.kind != "sent"]
        try:
            opened = Opened.read(folder / _OPENED)
        except NewerFormatError:
            return Item(folder.name, None, "", unsent, 0, is_newer=True)
        return Item(folder.name, opened, likeness, unsent, pieces[-1].index + 1 if pieces else 0)


def _checksum(message: bytes) -> bytes:
    return zlib.crc32(message).to_bytes(4, "little")
