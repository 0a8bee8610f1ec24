"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from eightcount.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Callable[[str], Progress]]:
    """Yields a function that adds a bar with the given label."""
    console = Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
    )
    with rich.progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4
    ) as bars:

        def add_bar(label: str) -> Progress:
            task = bars.add_task(label, total=None)
            return lambda done_s, total_s: bars.update(task, completed=done_s, total=total_s)

        yield add_bar
