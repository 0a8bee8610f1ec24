"""A command's result, as `--json` asks for it."""

import argparse
import json
from pathlib import Path
from typing import Any

STANDARD_OUTPUT = Path("-")


def add_json_option(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--json", metavar="F", type=Path, help=f"write {what} as JSON; - is standard output")


def write_json(target: Path | None, result: Any) -> bool:
    """Whether standard output is still free for a summary."""
    if target is not None:
        text = json.dumps(result, indent=2, allow_nan=False)
        if target == STANDARD_OUTPUT:
            print(text)
        else:
            target.write_text(text + "\n", encoding="utf-8")
    return target != STANDARD_OUTPUT
