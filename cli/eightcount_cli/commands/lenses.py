"""`eightcount lenses`"""

import argparse
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands, check_output


def register(commands: Commands) -> None:
    parser = commands.add_parser("lenses", help="measure lenses with a printed board, for a closer calibration")
    steps = parser.add_subparsers(title="steps", metavar="STEP", required=True)

    board = steps.add_parser("board", help="write the board to print")
    board.add_argument("-o", "--output", type=Path, required=True, metavar="F.png")
    board.set_defaults(run=write_board)

    measure = steps.add_parser("measure", help="measure each lens from a video of the board")
    measure.add_argument(
        "source", type=Path, metavar="SOURCE", help="a video named after its camera, or a folder of them"
    )
    measure.add_argument("-o", "--output", type=Path, required=True, metavar="F.json", help="for `calibrate --lenses`")
    measure.add_argument(
        "--squares",
        type=int,
        nargs=2,
        choices=range(3, 31),
        metavar="N",
        help="across and down, for a board of your own",
    )
    measure.set_defaults(run=measure_lenses)


def write_board(arguments: argparse.Namespace) -> None:
    import cv2

    from eightcount.rig.calibration.board import board_picture

    if arguments.output.suffix.lower() != ".png":
        raise BadInputError(arguments.output, "the board is a PNG picture", "Give a name that ends in .png")
    arguments.output.write_bytes(cv2.imencode(".png", board_picture())[1].tobytes())
    print(f"Wrote {arguments.output}. Print it to fit the page, without stretching, and fix it to something flat.")


def measure_lenses(arguments: argparse.Namespace) -> None:
    from eightcount.rig.calibration.board import SQUARES, measure_lens
    from eightcount.rig.camera_files import write_lenses
    from eightcount.rig.folder import find_videos
    from eightcount_cli.bars import progress_bars

    source, (across, down) = arguments.source, arguments.squares or SQUARES
    videos = find_videos(source) if source.is_dir() else {source.stem: source}
    with progress_bars() as add_bar:
        measured = {name: measure_lens(path, (across, down), progress=add_bar(name)) for name, path in videos.items()}
    check_output(arguments.output, (".json", ".toml"))
    write_lenses({name: result.lens for name, result in measured.items()}, arguments.output)
    for name, result in measured.items():
        advice = "" if result.reached_corners else " For a closer result, take the board into the picture's corners."
        print(
            f"{name}: focal length {result.lens.focal_px:.0f} px, from {result.sightings} pictures "
            f"that it fits within {result.error_px:.1f} px.{advice}"
        )
    print(f"Wrote {arguments.output}.")
