"""eightcount beats: write a piece of music's count grid."""

import argparse
import sys
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, check_output, number_between


def register(commands: Commands) -> None:
    summary = "find the counts in a piece of music"
    parser = commands.add_parser("beats", help=summary, description=f"{summary.capitalize()}, as Audacity labels.")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="a sound file or a video")
    parser.add_argument("-o", "--output", metavar="F.txt", type=Path, required=True, help="the label track to write")
    parser.add_argument("--bpm", metavar="N", type=number_between(40, 240), help="roughly the tempo, if you know it")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.music.audio import read_audio
    from eightcount.music.beats import find_counts
    from eightcount.music.labels import write_labels

    check_output(arguments.output, (".txt",), arguments.audio)
    audio = read_audio(arguments.audio)
    if audio is None:
        raise BadInputError(arguments.audio, "it has no sound", "Use a file with the music in it")
    grid = find_counts(audio, arguments.bpm)
    if grid is None:
        raise BadInputError(
            arguments.audio,
            "no steady beat was found",
            "Use a longer or clearer recording, or mark the counts in Audacity",
        )
    write_labels(grid, arguments.output)
    print(f"{len(grid.beats_s)} counts at {grid.bpm:.0f} bpm; count 1 is at {grid.time_s(1):.2f} s.", file=sys.stderr)
