"""The error that users see."""

import re
from os import PathLike


class BadInputError(Exception):
    """Input that cannot be used. Reads as one line: what it is, the cause, the next step."""

    def __init__(self, source: str | PathLike[str], cause: str, remedy: str) -> None:
        super().__init__(str(source), cause, remedy)
        self.source = str(source)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        line = " ".join(f"{self.source}: {self.cause}. {self.remedy}.".splitlines())
        # It may quote a file, whose control characters would act on the terminal.
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", line)
