"""Files as dances, and a spreadsheet of marks as examples."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eightcount.capture.sources import Recording, read_sources
from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.moves.examples import Dance, Example, check_example
from eightcount.moves.marks import check_counts
from eightcount.progress import Progress, ignore_progress
from eightcount.sheets.rows import Cell, read_sheet

AddProgress = Callable[[str], Progress]


@dataclass(frozen=True, slots=True)
class _Mark:
    place: str
    file: Path
    name: str
    dancer: str
    start_s: float | None
    end_s: float | None


def dance_of(path: Path, recording: Recording, add_progress: AddProgress = lambda _: ignore_progress) -> Dance:
    """With its footage, if the recording was tracked in one video at `path`."""
    if recording.keypoints2d is None:
        return Dance(recording.motion)
    # The video libraries load late, since motion files have no use for them.
    from eightcount.moves.filming import describe_video

    progress = add_progress(f"Optical flow in {path.name}")
    (footage,) = describe_video(path, recording.motion.times_s, [recording.keypoints2d], recording.audio, progress)
    return Dance(recording.motion, footage)


def read_examples(
    path: Path, *, by_dancer: bool = False, add_progress: AddProgress = lambda _: ignore_progress
) -> tuple[list[Example], dict[Dance, str]]:
    """The examples, and who dances each recording. The whole sheet is checked before any video is tracked."""
    marks = _marks(path, read_sheet(path, ("file", "move", "dancer") if by_dancer else ("file", "move")), by_dancer)
    check_counts(str(path), [mark.name for mark in marks])
    dancers: dict[Path, str] = {}
    for mark in marks:
        if dancers.setdefault(mark.file, mark.dancer) != mark.dancer:
            raise BadInputError(mark.place, "an earlier row gives this file another dancer", "Give each file one")
    if by_dancer and len(set(dancers.values())) < 2:
        raise BadInputError(path, "its examples are all by one dancer", "Add another dancer's, to leave one out")
    files = list(dancers)
    recordings = read_sources(files, add_progress=add_progress)
    dances = {file: dance_of(file, each, add_progress) for file, each in zip(files, recordings, strict=True)}
    return [_example(mark, dances[mark.file]) for mark in marks], {dances[file]: dancers[file] for file in files}


def _marks(path: Path, rows: Sequence[dict[str, Cell]], by_dancer: bool) -> list[_Mark]:
    spellings: dict[str, str] = {}
    return [
        _Mark(
            row["move"].place,
            row["file"].path(path.parent),
            spellings.setdefault(row["move"].filled().word, row["move"].text),
            row["dancer"].filled().word if by_dancer else "",
            *_times_s(row),
        )
        for row in rows
    ]


def _times_s(row: dict[str, Cell]) -> tuple[float | None, float | None]:
    cells = {re.sub(r"\(?s(ec(onds)?)?\)?$", "", key): cell for key, cell in row.items()}
    if ("start" in cells) != ("end" in cells):
        raise BadInputError(row["move"].place, "only one end of it has a column", "Name them start_s and end_s")
    return (_seconds(cells["start"]), _seconds(cells["end"])) if "start" in cells else (None, None)


def _seconds(cell: Cell) -> float | None:
    """Also from minutes and seconds, as a video player shows them."""
    remedy = "Write it in seconds, such as 75.5 or 1:15.5"
    if clock := re.fullmatch(r"(?:0?0:)?([0-9]{1,2}):([0-5][0-9](?:[.,][0-9]+)?)", cell.word):
        return 60 * int(clock[1]) + float(clock[2].replace(",", "."))
    return cell.number(0, MAX_DURATION_S + 1, remedy)


def _example(mark: _Mark, dance: Dance) -> Example:
    first_s, last_s = dance.motion.times_s[[0, -1]].tolist()
    start_s, end_s = first_s if mark.start_s is None else mark.start_s, last_s if mark.end_s is None else mark.end_s
    check_example(example := Example(mark.name, dance, start_s, end_s), mark.place)
    return example
