"""eightcount import-ddpa: make a ratings table from a copy of the DDPA data set."""

import argparse
from pathlib import Path

from eightcount_cli.arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "import-ddpa",
        help="turn your copy of the DDPA data set into a ratings table",
        description="Turn your own copy of the Dance Database for Performance Analysis into motion files and a table "
        "for `eightcount evaluate`. Only plain arrays are read from its pickles.",
    )
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="holds annotations.csv and the unpacked keypoints")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="a new or empty folder")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.evaluation.ddpa import import_ddpa

    imported = import_ddpa(arguments.folder, arguments.output)
    if imported.missing:
        print(f"Left out, since your copy lacks them: {', '.join(imported.missing)}.")
    print(f"Imported {imported.takes} takes. Next: eightcount evaluate {imported.table}")
