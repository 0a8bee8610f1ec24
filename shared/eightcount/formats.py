"""The number that each stored format carries. docs/formats.md lists them."""

from collections.abc import Callable
from os import PathLike

from eightcount.errors import BadInputError


class NewerFormatError(BadInputError):
    """Not damage: whatever meets it must leave the data as it is."""


def check_format(source: str | PathLike[str], found: object, known: int) -> None:
    if isinstance(found, int) and found > known:
        raise NewerFormatError(source, f"a newer Eightcount wrote it (format {found})", "Update Eightcount")


def known_format(source: str, known: int = 1) -> Callable[[object], object]:
    """For pydantic's BeforeValidator, which lets this refusal through in place of its own list of errors."""

    def check(found: object) -> object:
        check_format(source, found, known)
        return found

    return check
