"""eightcount train"""

import argparse
import importlib.util
import sys
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_cli.arguments import Commands

_EXTRA = ("torch", "onnx", "optuna")


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="train the scoring networks on motion capture with synthetic faults")
    parser.add_argument("data", type=Path, metavar="DATA", help="a folder with aistpp, cmu_salsa and cmu_solo in it")
    parser.add_argument("-o", "--output", type=Path, default=Path("weights"), metavar="FOLDER", help="default: weights")
    parser.add_argument("--seed", type=_whole_number, default=0, metavar="N", help="default: 0")
    parser.add_argument("--preset", choices=("small", "paper"), default="small", help="the networks' sizes")
    parser.add_argument("--trials", type=_whole_number, default=0, metavar="N", help="search each network's settings")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if missing := [name for name in _EXTRA if not importlib.util.find_spec(name)]:
        raise BadInputError("train", f"it needs {', '.join(missing)}", "Install Eightcount with its `train` extra")
    from eightcount_training.dances import read_split

    split, folder = read_split(arguments.data), arguments.output
    if any(folder.glob("*.onnx")):
        raise BadInputError(folder, "it already holds models", "Name a new folder")
    folder.mkdir(parents=True, exist_ok=True)

    from eightcount_training.material import Material
    from eightcount_training.presets import PRESETS
    from eightcount_training.results import summary
    from eightcount_training.run import train

    material = Material(split, PRESETS[arguments.preset], arguments.seed)
    _, results = train(material, folder, trials=arguments.trials, announce=lambda stage: print(stage, file=sys.stderr))
    print(f"{summary(results)}\n\nThe models and these results are in {folder}.")


def _whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 0 to {2**32 - 1}")
    return int(text)
