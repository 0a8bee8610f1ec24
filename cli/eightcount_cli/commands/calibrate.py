"""`eightcount calibrate`"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, check_output

if TYPE_CHECKING:
    from eightcount.rig.calibration.solve import Calibration


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "calibrate",
        help="find where the cameras are, from one person walking",
        description="Finds each camera's place, lag and lens from videos of one person walking about the floor.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="one video for each camera, named after it")
    parser.add_argument("--height", type=float, metavar="M", help="the person's height in metres, with shoes")
    parser.add_argument(
        "--lenses", type=Path, metavar="F", help="a camera file (.json or .toml) whose lenses to use; else estimated"
    )
    parser.add_argument(
        "--headset", type=Path, metavar="F", help="the path of a headset worn on the walk; gives scale, room and lag"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="F", help="cameras.json, or a .toml for Pose2Sim"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.capture.walk import track_walk
    from eightcount.rig.calibration.headset import read_headset_path
    from eightcount.rig.calibration.refusals import CalibrationRefusedError
    from eightcount.rig.calibration.screening import check_cameras, check_height
    from eightcount.rig.calibration.solve import calibrate
    from eightcount.rig.camera_files import read_lenses, write_rig
    from eightcount.rig.folder import find_videos, match_names
    from eightcount_cli.bars import progress_bars

    if arguments.height is None and arguments.headset is None:
        raise BadInputError(arguments.folder, "nothing gives the scale", "Add the person's height, as in --height 1.70")
    check_output(arguments.output, (".json", ".toml"))
    videos = find_videos(arguments.folder)
    lenses = None
    if arguments.lenses:
        known = read_lenses(arguments.lenses)
        lenses = {video: known[name] for video, name in match_names(videos, known, arguments.lenses).items()}
    headset = read_headset_path(arguments.headset) if arguments.headset else None
    try:
        # Whatever can be refused at once is refused before the videos are read.
        check_cameras(list(videos))
        if arguments.height is not None:
            check_height(arguments.height)
        with progress_bars() as add_bar:
            tracks = track_walk(videos, progress=add_bar("Following the walk"))
        calibration = calibrate(tracks, arguments.height, lenses, headset)
    except CalibrationRefusedError as refusal:
        raise BadInputError(f"{arguments.folder}: {refusal.source}", refusal.cause, refusal.remedy) from None
    write_rig(calibration.rig, arguments.output)
    print("\n".join([*summary(calibration), f"Wrote {arguments.output}."]))


def summary(calibration: "Calibration") -> list[str]:
    from eightcount_cli.commands.cameras import describe

    rig, verdict, coverage = calibration.rig, calibration.verdict, calibration.coverage
    lines = [*describe(rig), *verdict.sentences]
    if coverage.next_m:
        x_m, z_m = coverage.next_m
        distances = (f"{math.dist(coverage.next_m, c.centre_m[::2]):.1f} m from {c.name}" for c in rig.cameras[:2])
        lines.append(
            f"The walk covered {coverage.share:.0%} of the floor in view. "
            f"To improve it, also walk to x {x_m:.1f}, z {z_m:.1f}: {' and '.join(distances)}."
        )
    return lines
