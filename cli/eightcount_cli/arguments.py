"""What commands share when they declare their arguments."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from eightcount.errors import BadInputError
from eightcount.saving import check_writable

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


def number_between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = float(text)
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return value

    return number


def port_number(text: str) -> int:
    return int(number_between(1, 65535)(str(int(text))))


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="DIR", type=Path, help="where all is kept (default: your user's data folder)")


def data_folder(arguments: argparse.Namespace) -> Path:
    from platformdirs import user_data_path

    return Path(arguments.data or user_data_path("eightcount") / "service")


def add_tracking_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--every-frame", action="store_true", help="run the pose network on every frame of a video")
    parser.add_argument(
        "--pose",
        choices=("litert", "mediapipe"),
        default="litert",
        help="mediapipe runs the slower reference, from the extra of that name",
    )


def check_output(output: Path, suffixes: tuple[str, ...], *others: Path | None) -> None:
    """Refuses an output that cannot be written, or would replace an input or another kind of file."""
    if output.is_dir():
        raise BadInputError(output, "it is a folder", "Give a file name")
    if not output.parent.is_dir():
        raise BadInputError(output, "its folder does not exist", "Make the folder, or give another path")
    if not output.exists() and output != Path("-"):
        check_writable(output)
    if any(other is not None and other.resolve() == output.resolve() for other in others):
        raise BadInputError(output, "writing it would replace another file of this command", "Give it another name")
    if output.is_file() and output.stat().st_size and output.suffix and output.suffix.lower() not in suffixes:
        raise BadInputError(output, "it exists, and is another kind of file", f"Give a name that ends in {suffixes[0]}")
