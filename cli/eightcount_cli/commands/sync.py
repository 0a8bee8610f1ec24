"""eightcount sync: how closely a group dances together. eightcount sync-fit: fit that to a studio's ratings."""

import argparse
import json
import re
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.saving import replace_file
from eightcount.together.groups.sensitivity import DEFAULT_SENSITIVITY, MAX_SENSITIVITY, MIN_SENSITIVITY
from eightcount_cli.arguments import Commands, check_output, number_between
from eightcount_cli.results import add_json_option

MAX_SOURCES = 24


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "sync",
        help="measure how closely a group dances together",
        description="Measure how closely a group dances together. Give one video, rig folder or motion file of "
        "everyone, or one source for each dancer, with the leader's first.",
    )
    parser.add_argument("sources", metavar="SOURCE", type=Path, nargs="+")
    counts = parser.add_mutually_exclusive_group()
    counts.add_argument("--bpm", metavar="N", type=number_between(40, 300), help="the tempo, if you know it")
    counts.add_argument("--counts", metavar="F.txt", type=Path, help="the first source's counts, as Audacity labels")
    parser.add_argument("--music", metavar="F", type=Path, help="the music, on the first source's clock")
    parser.add_argument(
        "--offset",
        metavar="S",
        type=number_between(-MAX_DURATION_S, MAX_DURATION_S),
        action="append",
        default=[],
        help="a later source's clock minus the first's, in seconds: once for all of them, or once for each",
    )
    parser.add_argument("--same-room", action="store_true", help="the sources share one clock and one floor")
    parser.add_argument(
        "--leader",
        metavar="N",
        type=int,
        help="who leads, from 1; 0 is nobody (default: the first of several sources, and nobody in one)",
    )
    parser.add_argument(
        "--sensitivity",
        metavar="LAMBDA",
        type=number_between(MIN_SENSITIVITY, MAX_SENSITIVITY),
        default=DEFAULT_SENSITIVITY,
        help=f"a smaller one makes more of small differences (default: {DEFAULT_SENSITIVITY})",
    )
    parser.add_argument(
        "--differ",
        metavar="A-B",
        type=_count_ranges,
        action="extend",
        default=[],
        help="counts on which the dancers are meant to differ, such as 9-16,25-28",
    )
    parser.add_argument("--fit", metavar="F.json", type=Path, help="a fit to ratings, from `eightcount sync-fit`")
    parser.add_argument(
        "--earlier",
        metavar="F.json",
        type=Path,
        action="append",
        default=[],
        help="an earlier rehearsal's --json, to stack above this one; repeat it for more",
    )
    add_json_option(parser, "the result")
    parser.add_argument("--report", metavar="F.html", type=Path, help="write the result as one web page")
    parser.add_argument("--overlay", metavar="F.mp4", type=Path, help="write the whole rehearsal with its heat map")
    parser.add_argument("--clips", metavar="DIR", type=Path, help="write the best and worst eights as videos")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--figures", action="store_true", help="draw figures in the overlay and clips, not the footage")
    shown.add_argument("--embed-video", action="store_true", help="put a group's footage in the report too")
    parser.add_argument("--every-frame", action="store_true", help="run the pose network on every frame of a video")
    parser.set_defaults(run=run)

    parser = commands.add_parser(
        "sync-fit",
        help="fit group similarity to your own ratings",
        description="Fit group similarity to your own ratings. The spreadsheet has the columns rehearsal (a file "
        "from `eightcount sync --json`), count (any count of the eight) and rating (1 to 10).",
    )
    parser.add_argument("ratings", metavar="RATINGS", type=Path)
    parser.add_argument("-o", "--output", metavar="F.json", type=Path, required=True)
    parser.set_defaults(run=run_fit)


def _count_ranges(text: str) -> list[tuple[int, int]]:
    found = [re.fullmatch(r"\s*(\d{1,5})(?:\s*[-\N{EN DASH}]\s*(\d{1,5}))?\s*", each) for each in text.split(",")]
    ranges = [(int(each[1]), int(each[2] or each[1])) for each in found if each]
    if len(ranges) < len(found) or not all(0 < first <= last for first, last in ranges):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of counts, such as 9-16,25-28")
    return ranges


def run(arguments: argparse.Namespace) -> None:
    from eightcount.together.groups.files import read_fit, read_synchrony
    from eightcount.together.groups.inputs import Options
    from eightcount.together.groups.measure import measure_synchrony
    from eightcount.together.groups.sources import read_group
    from eightcount_cli.bars import progress_bars
    from eightcount_cli.group_outputs import check_outputs, write_outputs

    sources = arguments.sources
    offsets_s = _offsets_s(arguments)
    if len(sources) > MAX_SOURCES:
        raise BadInputError(sources[MAX_SOURCES], f"it is past the limit of {MAX_SOURCES} dancers", "Give fewer")
    _leader(arguments, len(sources) if len(sources) > 1 else MAX_SOURCES)
    check_outputs(arguments)
    fit = read_fit(arguments.fit) if arguments.fit else None
    earlier = [(path.stem, read_synchrony(path)) for path in arguments.earlier]
    grid = music = None
    if arguments.counts or arguments.music:
        from eightcount.music.audio import read_music
        from eightcount.music.labels import read_labels

        grid, music = (
            arguments.counts and read_labels(arguments.counts),
            arguments.music and read_music(arguments.music),
        )

    with progress_bars() as add_bar:
        group = read_group(
            sources, offsets_s=offsets_s, music=music, every_frame=arguments.every_frame, add_progress=add_bar
        )
    same_room = len(sources) == 1 or arguments.same_room
    leader = _leader(arguments, len(group.dancers))
    options = Options(leader, arguments.sensitivity, tuple(arguments.differ), same_room, fit)
    write_outputs(
        arguments, group, measure_synchrony(group.dancers, grid or group.counts(arguments.bpm), options), earlier
    )


def _offsets_s(arguments: argparse.Namespace) -> list[float]:
    later, given = len(arguments.sources) - 1, list(arguments.offset) or [0.0] * arguments.same_room
    if later and len(given) not in (0, 1, later):
        cause = f"it is given {len(given)} times for {later + 1} sources"
        raise BadInputError("--offset", cause, "Give it once, or once for each source after the first")
    return given * later if len(given) == 1 else given


def _leader(arguments: argparse.Namespace, dancers: int) -> int | None:
    number: int = int(len(arguments.sources) > 1) if arguments.leader is None else arguments.leader
    if not 0 <= number <= dancers:
        raise BadInputError("--leader", f"there is no dancer {number}", f"Give a number from 0 to {dancers}")
    return number - 1 if number else None


def run_fit(arguments: argparse.Namespace) -> None:
    from eightcount.together.groups.files import read_ratings
    from eightcount.together.groups.fit import fit_to_ratings

    ratings = read_ratings(arguments.ratings)
    check_output(arguments.output, (".json",), arguments.ratings, *{Path(each.rehearsal) for each in ratings})
    fit = fit_to_ratings(ratings)
    replace_file(arguments.output, json.dumps(fit.to_json(), allow_nan=False).encode())
    print(fit.text)
