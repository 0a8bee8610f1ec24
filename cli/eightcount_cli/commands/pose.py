"""eightcount pose: save a source's motion."""

import argparse
import sys
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, add_tracking_options, check_output

_SUFFIXES = (".npz", ".bvh", ".trc")


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "pose",
        help="save the motion of a video, a folder of videos or a motion file",
        description="Save the dancer's motion as .npz, which scores in a moment, or as .bvh or .trc for other tools.",
    )
    parser.add_argument("source", metavar="SOURCE", type=Path)
    parser.add_argument(
        "-o", "--output", metavar="F.npz", type=Path, required=True, help="the motion file to write: .npz, .bvh or .trc"
    )
    parser.add_argument(
        "--all", action="store_true", help="also save the other dancers of a folder, C3D or TRC, as F-2.npz and on"
    )
    add_tracking_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.capture.sources import read_sources
    from eightcount.export import motion_bytes
    from eightcount.motion.files.npz import write_file
    from eightcount_cli.bars import progress_bars

    if arguments.output.suffix.lower() not in _SUFFIXES:
        raise BadInputError(
            arguments.output, "motion is saved as .npz, BVH or TRC", "Give a name that ends in .npz, .bvh or .trc"
        )
    if arguments.all and arguments.source.is_file() and arguments.source.suffix.lower() not in (".c3d", ".trc"):
        raise BadInputError(arguments.source, "this file gives one dancer", "Leave out --all, or give a rig's folder")
    check_output(arguments.output, _SUFFIXES, arguments.source)
    with progress_bars() as add_bar:
        (recording,) = read_sources(
            [arguments.source],
            every_frame=arguments.every_frame,
            pose=arguments.pose,
            everyone=arguments.all,
            add_progress=add_bar,
        )
    write_file(arguments.output, motion_bytes(arguments.output, recording.motion, recording.keypoints2d))
    seen = recording.motion.seen
    print(f"The dancer was seen in {seen.any(axis=1).sum()} of {len(seen)} frames.", file=sys.stderr)
    if arguments.all:
        for number, motion in enumerate(recording.other_dancers, 2):
            path = arguments.output.with_stem(f"{arguments.output.stem}-{number}")
            write_file(path, motion_bytes(path, motion))
            print(f"Dancer {number} is in {path}.", file=sys.stderr)
    elif recording.other_dancers:
        print(f"There were {1 + len(recording.other_dancers)} dancers. --all saves each.", file=sys.stderr)
