"""`eightcount cameras`"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, check_output, number_between

if TYPE_CHECKING:
    from eightcount.rig.cameras import Rig


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "cameras",
        help="show a camera file, nudge a camera in it, or convert it",
        description="Shows a camera file. With -o, writes it again: as cameras.json, or as Pose2Sim's .toml.",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="cameras.json, or TOML from Pose2Sim or Caliscope")
    parser.add_argument("-o", "--output", type=Path, metavar="F", help="where to write it; may be FILE itself")
    nudge = parser.add_argument_group("nudging one camera by hand")
    nudge.add_argument("--nudge", metavar="NAME", help="the camera")
    metres, degrees = number_between(-20, 20), number_between(-180, 180)
    nudge.add_argument(
        "--move", type=metres, nargs=3, default=(0, 0, 0), metavar=("X", "Y", "Z"), help="metres; y is up"
    )
    for name, way in (("pan", "to its right"), ("tilt", "upwards"), ("roll", "clockwise, seen from behind")):
        nudge.add_argument(f"--{name}", type=degrees, default=0, metavar="DEG", help=way)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.rig.camera_files import read_rig, write_rig
    from eightcount.rig.cameras import Rig

    rig = read_rig(arguments.file)
    turns = {f"{name}_rad": math.radians(getattr(arguments, name)) for name in ("pan", "tilt", "roll")}
    if arguments.nudge or any(arguments.move) or any(turns.values()):
        if arguments.nudge not in rig.names:
            raise BadInputError(arguments.file, f"its cameras are {', '.join(rig.names)}", "Name one with --nudge")
        if not arguments.output:
            raise BadInputError(arguments.file, "the nudge would not be saved", "Add -o and a file to write")
        rig = Rig(
            tuple(c.nudged(move_m=arguments.move, **turns) if c.name == arguments.nudge else c for c in rig.cameras)
        )
    if arguments.output:
        check_output(arguments.output, (".json", ".toml"))
        write_rig(rig, arguments.output)
    print("\n".join(describe(rig)))


def describe(rig: "Rig") -> list[str]:
    lines = []
    for camera in rig.cameras:
        lens, (x_m, y_m, z_m) = camera.lens, camera.centre_m
        view_deg = 2 * math.degrees(math.atan(max(lens.width_px, lens.height_px) / 2 / lens.focal_px))
        lag = "" if camera.lag_s is None else f", lag {round(camera.lag_s * 1000)} ms"
        lines.append(
            f"{camera.name}: {y_m:z.2f} m high at x {x_m:z.2f}, z {z_m:z.2f}; "
            f"{lens.width_px}x{lens.height_px}, {view_deg:.0f} degree lens{lag}"
        )
    return lines
