"""eightcount couple: the features and the review of a leader and a follower."""

import argparse
import textwrap
from pathlib import Path
from typing import Any

from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.together.couples import BPM_RANGE
from eightcount_cli.arguments import Commands, add_tracking_options, check_output, number_between
from eightcount_cli.results import add_json_option, write_json


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "couple",
        help="review how a couple keep time, lead and follow",
        description="Measure a salsa couple in each eight counts, and say who steps early or late. Give a motion file "
        "for each dancer, on one clock, or one source with both: a rig's folder, a C3D, a TRC or a video. "
        "Whatever is not given of the tempo, the beat and the 1 is found from the steps.",
    )
    parser.add_argument("first", metavar="LEADER", type=Path, help="the leader, or one source with both")
    parser.add_argument("follower", metavar="FOLLOWER", type=Path, nargs="?")
    counts = parser.add_mutually_exclusive_group()
    counts.add_argument("--bpm", metavar="N", type=number_between(*BPM_RANGE), help="counts a minute")
    counts.add_argument("--counts", metavar="F.txt", type=Path, help="the counts, as Audacity labels")
    parser.add_argument("--music", metavar="F", type=Path, help="the music, on the leader's clock")
    parser.add_argument("--leader", type=int, choices=(1, 2), help="who leads, of the two in one source")
    parser.add_argument(
        "--offset",
        metavar="S",
        type=number_between(-MAX_DURATION_S, MAX_DURATION_S),
        default=0,
        help="the follower's clock minus the leader's in seconds (default: 0)",
    )
    parser.add_argument("--levels", metavar="F.json", type=Path, help="give a level, by what couple-levels trained")
    parser.add_argument(
        "--sequence",
        choices=("basics", "improvisation"),
        default="basics",
        help="what was danced, for --levels (default: basics)",
    )
    add_json_option(parser, "the review and every window's features")
    add_tracking_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.together.couples.level_files import read_levels
    from eightcount.together.couples.levels import untrained
    from eightcount.together.couples.sources import Sources, review_sources
    from eightcount_cli.bars import progress_bars

    paths = tuple(filter(None, (arguments.first, arguments.follower)))
    if arguments.leader and len(set(paths)) > 1:
        raise BadInputError("--leader", "it chooses within one source", "Give the leader's file first instead")
    if arguments.offset and len(paths) == 1:
        raise BadInputError("--offset", "one source has one clock", "Leave it out")
    if arguments.json:
        check_output(arguments.json, (".json",), *paths, arguments.counts, arguments.music, arguments.levels)
    model = read_levels(arguments.levels, arguments.sequence) if arguments.levels else None
    sources = Sources(paths, arguments.bpm, arguments.counts, arguments.music, arguments.leader, arguments.offset)
    with progress_bars() as add_bar:
        review = review_sources(sources, every_frame=arguments.every_frame, pose=arguments.pose, add_progress=add_bar)

    result = review.to_json()
    if arguments.levels:
        result["level"] = model.judge(review, arguments.sequence) if model else untrained(arguments.sequence)
    if write_json(arguments.json, result):
        print("\n\n".join(filter(None, _paragraphs(result))))


def _paragraphs(result: dict[str, Any]) -> list[str]:
    def wrapped(texts: list[str], indent: str = "") -> str:
        return "\n".join(textwrap.fill(text, 100, subsequent_indent=indent) for text in texts)

    if result["not_scored"]:
        return [wrapped([f"Not scored. {result['not_scored']}"])]
    is_judged = any(step["verdict"] for steps in result["steps"].values() for step in steps)
    findings = [
        f"{number}. {each['text']} (Watch from {each['start_s']:.1f} s.)"
        for number, each in enumerate(result["findings"], 1)
    ]
    return [
        wrapped([result["summary"], f"Eights measured: {len(result['windows'])}, at {result['bpm']:g} bpm."]),
        _steps(result["steps"]),
        wrapped(["To work on:", *findings], "   ") if findings else "No fault stood out." * is_judged,
        wrapped([result["level"]["text"]]) if "level" in result else "",
        wrapped(result["notes"]),
    ]


def _steps(steps: dict[str, list[dict[str, Any]]]) -> str:
    def cell(step: dict[str, Any]) -> str:
        if step["verdict"] in (None, "missed"):
            return step["verdict"] or "not judged"
        return f"{step['verdict'].replace('_', ' ')} ({step['lateness_ms']:+} ms)"

    rows = [["Step on", *(str(step["count"]) for step in steps["leader"])]]
    rows += [[role.capitalize(), *map(cell, own)] for role, own in steps.items()]
    return "\n".join(f"{name:<10}" + "".join(f"{text:<20}" for text in cells).rstrip() for name, *cells in rows)
