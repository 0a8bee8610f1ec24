"""How long jobs say how far they are."""

from collections.abc import Callable

# Called with the seconds of input done, and the total where the file states one.
Progress = Callable[[float, float | None], None]


def ignore_progress(done_s: float, total_s: float | None) -> None:
    """The default, for callers who show nothing."""
