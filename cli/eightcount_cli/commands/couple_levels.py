"""eightcount couple-levels: learn a studio's levels from its labelled couples."""

import argparse
import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from eightcount_cli.arguments import Commands, check_output
from eightcount_cli.results import add_json_option, write_json

_FEATURES_SHOWN = 5


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "couple-levels",
        help="train levels on your own labelled couples",
        description="Train nearest neighbours, an SVM and a random forest on a sheet with the columns file, couple and "
        "level, and keep the best if it beats chance on couples that it has not seen. Optional columns: follower_file, "
        "sequence (basics or improvisation), bpm, counts, music, leader, start_s and end_s.",
    )
    parser.add_argument("sheet", metavar="LABELS.csv", type=Path)
    parser.add_argument("-o", "--output", metavar="F.json", type=Path, required=True, help="the levels to write")
    parser.add_argument("--two-levels", action="store_true", help="leave out the intermediate couples")
    add_json_option(parser, "the accuracies and each feature's importance")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.saving import replace_file
    from eightcount.together.couples.level_files import levels_bytes
    from eightcount.together.couples.levels import Labelled, rows_of, train_levels
    from eightcount.together.couples.sheet import read_labels_sheet
    from eightcount.together.couples.sources import review_sources
    from eightcount_cli.bars import progress_bars

    check_output(arguments.output, (".json",), arguments.sheet)
    if arguments.json:
        check_output(arguments.json, (".json",), arguments.sheet, arguments.output)
    sheet = read_labels_sheet(arguments.sheet)
    recordings: dict[str, list[Labelled]] = defaultdict(list)
    reviewed = cache(review_sources)
    with progress_bars() as add_bar:
        progress = add_bar(arguments.sheet.name)
        for done, row in enumerate(sheet):
            progress(done, len(sheet))
            review = reviewed(row.sources)
            inside = [
                each for each in review.windows if row.span_s[0] <= (each.start_s + each.end_s) / 2 < row.span_s[1]
            ]
            rows = rows_of(replace(review, windows=inside))
            if not len(rows):
                reason = review.not_scored or "No eight of it could be measured on the counts."
                print(f"{row.place} is left out. {reason}", file=sys.stderr)
            recordings[row.sequence].append(Labelled(row.people, row.level, rows))

    reports = {name: train_levels(own, two_levels=arguments.two_levels) for name, own in sorted(recordings.items())}
    if any(report["used"] for report in reports.values()):
        replace_file(arguments.output, levels_bytes(reports, recordings), mode=0o600)
    else:
        print(f"No levels are in use, so {arguments.output} was not written.", file=sys.stderr)
    if write_json(arguments.json, reports):
        print("\n\n".join(_summary(name, report) for name, report in reports.items()))


def _summary(sequence: str, report: dict[str, Any]) -> str:
    lines = [f"{sequence.capitalize()}. {report['text']}"]
    lines += [
        f"  {each['method'].replace('_', ' '):<20}{each['couples_right']:>5.0%} of couples, "
        f"{each['eights_right']:.0%} of eights"
        for each in report["methods"]
    ]
    if telling := [each for each in report["importance"][:_FEATURES_SHOWN] if each["importance"]]:
        lines.append("  What tells the levels apart, by the accuracy lost without it:")
        lines += [f"  {each['importance']:>6.1%}  {each['label']}" for each in telling]
    return "\n".join(lines)
