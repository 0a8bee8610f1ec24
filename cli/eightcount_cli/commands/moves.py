"""eightcount moves: a dance's key poses, and the moves that a teacher has named."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eightcount.errors import BadInputError
from eightcount.saving import replace_file
from eightcount_cli.arguments import Commands, check_output, number_between
from eightcount_cli.results import add_json_option, write_json

if TYPE_CHECKING:
    from eightcount.capture.sources import Recording
    from eightcount.moves.examples import Dance
    from eightcount.moves.recogniser import Recogniser
    from eightcount.moves.spans import Span
    from eightcount.music.grid import CountGrid

_SHEET = "a spreadsheet with the columns file, move and, unless the whole file is the move, start_s and end_s"


def register(commands: Commands) -> None:
    about = "find key poses, and recognise the moves that you name"
    steps = commands.add_parser("moves", help=about, description=f"{about.capitalize()}.").add_subparsers(
        title="commands", metavar="COMMAND", required=True
    )

    def step(name: str, about: str, run: Any) -> argparse.ArgumentParser:
        parser: argparse.ArgumentParser = steps.add_parser(name, help=about, description=f"{about.capitalize()}.")
        parser.set_defaults(run=run)
        add_json_option(parser, "the result")
        return parser

    poses = step("poses", "list the poses at which a dancer arrives", run_poses)
    poses.add_argument("source", metavar="SOURCE", type=Path)
    poses.add_argument("--pictures", metavar="F.png", type=Path, help="write a video's thumbnails as one picture")
    poses.add_argument("--thumbnails", metavar="N", type=_thumbnails, default=8, help="how many to choose (default: 8)")

    learn = step("learn", "learn moves from marked examples", run_learn)
    learn.add_argument("examples", metavar="EXAMPLES", type=Path, help=_SHEET)
    learn.add_argument("-o", "--output", metavar="MOVES.npz", type=Path, required=True)

    find = step("find", "find the learnt moves in a dance", run_find)
    review = step("review", "score a student against the teacher, move by move", run_review)
    for parser, source in ((find, "SOURCE"), (review, "TEACHER")):
        parser.add_argument("moves", metavar="MOVES.npz", type=Path, help="from `eightcount moves learn`")
        parser.add_argument("source", metavar=source, type=Path)
    find.add_argument("--group", action="store_true", help="look at every dancer in the source")
    review.add_argument("student", metavar="STUDENT", type=Path)

    evaluate = step("evaluate", "measure how well examples name one another, leaving one dancer out", run_evaluate)
    evaluate.add_argument("examples", metavar="EXAMPLES", type=Path, help=f"{_SHEET}; and dancer")

    for parser in (poses, find, review):
        counts = parser.add_mutually_exclusive_group()
        counts.add_argument("--bpm", metavar="N", type=number_between(40, 240), help="the tempo, if you know it")
        counts.add_argument("--counts", metavar="F.txt", type=Path, help="the counts, as Audacity labels")
        parser.add_argument("--music", metavar="F", type=Path, help="the music, on the dance's clock")


def _thumbnails(text: str) -> int:
    return int(number_between(1, 200)(str(int(text))))


def run_poses(arguments: argparse.Namespace) -> None:
    from eightcount.motion.files import MOTION_SUFFIXES
    from eightcount.moves.key_poses import key_poses, thumbnails
    from eightcount_cli.moves_summary import print_poses

    source = arguments.source
    if arguments.pictures:
        check_output(arguments.pictures, (".png",), source, arguments.json)
        if source.is_dir() or source.suffix.lower() in MOTION_SUFFIXES:
            raise BadInputError(source, "it is not a video, so it has no pictures", "Leave out --pictures")
    (recording,), dance, grid = _read(arguments, source)
    poses = key_poses(dance.motion, dance.footage, recording.audio)
    chosen = thumbnails(poses, dance.motion, arguments.thumbnails)
    if arguments.pictures:
        from eightcount.moves.pictures import contact_sheet

        if not chosen:
            raise BadInputError(source, "no key pose was found in it to picture", "Choose a video of someone dancing")
        replace_file(arguments.pictures, contact_sheet(source, chosen))
    listed = [
        {
            "time_s": round(pose.time_s, 3),
            "count": round(grid.count_at(pose.time_s), 2) if grid else None,
            "strength": round(pose.strength, 2),
            "thumbnail": pose in chosen,
        }
        for pose in poses
    ]
    result = {"measured_by": "optical_flow" if dance.footage else "joint_speed", "key_poses": listed}
    if write_json(arguments.json, result):
        print_poses(result)


def run_learn(arguments: argparse.Namespace) -> None:
    from eightcount.moves.recogniser import learn_moves
    from eightcount.moves.sources import read_examples
    from eightcount_cli.bars import progress_bars
    from eightcount_cli.moves_summary import print_learnt

    _check_json(arguments, arguments.examples, arguments.output)
    check_output(arguments.output, (".npz",), arguments.examples)
    _check_holds_no_motion(arguments.output)
    with progress_bars() as add_bar:
        recogniser = learn_moves(read_examples(arguments.examples, add_progress=add_bar)[0])
    replace_file(arguments.output, recogniser.to_bytes())
    moves = [{"name": name, "examples": len(recogniser.examples_of(at))} for at, name in enumerate(recogniser.names)]
    result = {"moves": moves, "kernel_weights": recogniser.kernel_weights}
    if write_json(arguments.json, result):
        print_learnt(result)


def run_find(arguments: argparse.Namespace) -> None:
    from eightcount.moves.finding import find_moves
    from eightcount_cli.moves_summary import print_spans

    recogniser = _read_recogniser(arguments.moves)
    if arguments.group:
        dances, grid = _read_group(arguments)
    else:
        _, dance, grid = _read(arguments, arguments.source)
        dances = [(arguments.source.stem, dance)]
    dancers = [
        {"name": name, "spans": [_span_json(span) for span in find_moves(recogniser, dance, grid)]}
        for name, dance in dances
    ]
    if write_json(arguments.json, {"dancers": dancers}):
        print_spans(dancers)


def run_review(arguments: argparse.Namespace) -> None:
    from eightcount.coaching.coach import review_take
    from eightcount.moves.finding import find_moves
    from eightcount.moves.per_move import review_by_move
    from eightcount_cli.moves_summary import print_review

    recogniser = _read_recogniser(arguments.moves)
    (teacher, student), dance, grid = _read(arguments, arguments.source, arguments.student)
    review = review_take(teacher, student, grid=grid)
    moves = [
        asdict(move) | {"spans": [_span_json(span) for span in move.spans]}
        for move in review_by_move(review, find_moves(recogniser, dance, grid))
    ]
    result = review.to_json() | {"moves": moves}
    if write_json(arguments.json, result):
        print_review(result)


def run_evaluate(arguments: argparse.Namespace) -> None:
    from eightcount.moves.evaluation import leave_one_dancer_out, summarise
    from eightcount.moves.marks import marked_dances
    from eightcount.moves.sources import read_examples
    from eightcount_cli.bars import progress_bars
    from eightcount_cli.moves_summary import print_evaluation

    _check_json(arguments, arguments.examples)
    with progress_bars() as add_bar:
        examples, dancers = read_examples(arguments.examples, by_dancer=True, add_progress=add_bar)
        progress, trials = add_bar("Leaving one dancer out"), []
        for trial in leave_one_dancer_out(marked_dances(examples), dancers):
            trials.append(trial)
            progress(len(trials), len(examples))
    result = summarise(trials)
    if write_json(arguments.json, result):
        print_evaluation(result)


def _check_json(arguments: argparse.Namespace, *others: Path | None) -> None:
    if arguments.json:
        check_output(arguments.json, (".json",), *others)


def _check_holds_no_motion(output: Path) -> None:
    """Motion files end in .npz too."""
    from zipfile import ZipFile, is_zipfile

    if output.is_file() and is_zipfile(output):
        with ZipFile(output) as archive:
            if "labels.npy" not in archive.namelist():
                raise BadInputError(output, "it exists, and holds something other than moves", "Give another name")


def _read_recogniser(path: Path) -> "Recogniser":
    from eightcount.moves.archive import MAX_BYTES
    from eightcount.moves.recogniser import Recogniser

    with path.open("rb") as file:
        return Recogniser.from_bytes(file.read(MAX_BYTES), path)


def _given_counts_and_music(arguments: argparse.Namespace) -> tuple["CountGrid | None", Any]:
    _check_json(arguments, arguments.source, arguments.counts, arguments.music)
    if not (arguments.counts or arguments.music):
        return None, None
    from eightcount.music.audio import read_music
    from eightcount.music.labels import read_labels

    return arguments.counts and read_labels(arguments.counts), arguments.music and read_music(arguments.music)


def _read(arguments: argparse.Namespace, *paths: Path) -> tuple[list["Recording"], "Dance", "CountGrid | None"]:
    """Every recording, and the dance and the counts of the first."""
    from eightcount.capture.sources import read_sources
    from eightcount.coaching.coach import counts_of
    from eightcount.moves.sources import dance_of
    from eightcount_cli.bars import progress_bars

    grid, music = _given_counts_and_music(arguments)
    with progress_bars() as add_bar:
        first, *others = read_sources(paths, add_progress=add_bar)
        first = replace(first, audio=music or first.audio)
        return [first, *others], dance_of(paths[0], first, add_bar), grid or counts_of(first, arguments.bpm)


def _read_group(arguments: argparse.Namespace) -> tuple[list[tuple[str, "Dance"]], "CountGrid | None"]:
    from eightcount.moves.examples import Dance
    from eightcount.together.groups.sources import read_group
    from eightcount_cli.bars import progress_bars

    grid, music = _given_counts_and_music(arguments)
    with progress_bars() as add_bar:
        group = read_group([arguments.source], music=music, add_progress=add_bar)
        dances = [Dance(each.motion) for each in group.dancers]
        if filmed := [each.keypoints2d for each in group.dancers if each.keypoints2d is not None]:
            from eightcount.moves.filming import describe_video

            times_s = dances[0].motion.times_s
            footage = describe_video(arguments.source, times_s, filmed, group.music, add_bar("Optical flow"))
            dances = [replace(dance, footage=each) for dance, each in zip(dances, footage, strict=True)]
    names = [each.name for each in group.dancers]
    return list(zip(names, dances, strict=True)), grid or group.counts(arguments.bpm)


def _span_json(span: "Span") -> dict[str, Any]:
    from eightcount.moves.examples import UNKNOWN

    return asdict(span) | {"name": span.name or UNKNOWN}
