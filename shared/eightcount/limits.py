"""The largest input that Eightcount accepts."""

from os import PathLike

from eightcount.errors import BadInputError

MAX_DURATION_S = 15 * 60
# No clock reads this much, and fitting one that did would overflow.
MAX_CLOCK_S = 1e11
MAX_LONG_SIDE_PX = 4096
MAX_SHORT_SIDE_PX = 2304


def check_duration(source: str | PathLike[str], duration_s: float) -> None:
    # Encoders pad a recording, so one of exactly the limit comes out slightly longer.
    if duration_s > MAX_DURATION_S + 1:
        raise BadInputError(source, f"it is longer than the limit of {MAX_DURATION_S // 60} minutes", "Trim it")
