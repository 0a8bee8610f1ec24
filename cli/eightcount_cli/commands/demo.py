"""eightcount demo"""

import argparse
import shlex
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands

_COUNTS_FILE = "counts.txt"
_NOTE_FILE = "synthetic.txt"


def register(commands: Commands) -> None:
    parser = commands.add_parser("demo", help="make a synthetic teacher and students to try `score` on")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("demo"), metavar="FOLDER", help="default: demo")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from eightcount.demo.routine import count_grid
    from eightcount.demo.takes import STUDENTS, TAKES, TEACHER
    from eightcount.music.labels import write_labels
    from eightcount_cli.bars import progress_bars

    folder: Path = arguments.folder
    names = [_COUNTS_FILE, *(take.name + suffix for take in TAKES for suffix in (".mp4", ".npz"))]
    _check_nothing_is_lost(folder, names)
    folder.mkdir(parents=True, exist_ok=True)
    note = "\n".join(
        [
            "Synthetic dancers and music, made by `eightcount demo`. Each .npz holds the exact joints of its video.",
            *(f"  {take.name + '.mp4':15}{take.description:40}--offset {take.offset_s:g}" for take in TAKES),
            f"  {_COUNTS_FILE:15}the teacher's counts, as Audacity labels",
            f"Videos are aligned by their music. An .npz has none, so give its --offset and --counts {_COUNTS_FILE}.",
        ]
    )
    (folder / _NOTE_FILE).write_text(note + "\n", encoding="utf-8")
    write_labels(count_grid(), folder / _COUNTS_FILE)
    with progress_bars() as add_bar, ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda take: take.write(folder, add_bar(f"Filming {take.name}")), TAKES))

    teacher, student = (str(folder / f"{take.name}.mp4") for take in (TEACHER, STUDENTS[0]))
    command = shlex.join(["eightcount", "score", teacher, student, "--report", str(folder / "report.html")])
    print(f"{note}\n\nTry:\n  {command}")


def _check_nothing_is_lost(folder: Path, names: list[str]) -> None:
    """A studio's own teacher.mp4 must survive, while an earlier demo may be replaced."""
    if folder.is_file():
        raise BadInputError(folder, "it is a file", "Name a new folder")
    taken = [name for name in names if (folder / name).exists()]
    if taken and not (folder / _NOTE_FILE).exists():
        raise BadInputError(folder, f"it already has a {taken[0]} that the demo did not make", "Name a new folder")
