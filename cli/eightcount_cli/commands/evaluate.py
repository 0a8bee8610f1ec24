"""eightcount evaluate: how well each model agrees with a table of ratings, on dancers it has not seen."""

import argparse
import json
from pathlib import Path
from typing import Any

from eightcount_cli.arguments import Commands, check_output

_AGREEMENT = {
    "ratings": "Takes",
    "qwk": "QWK",
    "kappa": "Kappa",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "mean_lesson_spearman": "By lesson",
    "mae": "MAE",
}
_WEAK = {"takes": "Takes", "precision": "Precision", "recall": "Recall", "f1": "F1", "lowest_is_weak": "Lowest is weak"}


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "evaluate",
        help="compare the scores with a teacher's ratings",
        description="Compare every model's scores with a table of ratings, on dancers that it was not fitted to. The "
        "table has the columns file, dancer, lesson and is_reference, and one of 1-10 ratings for each criterion.",
    )
    parser.add_argument("ratings", metavar="RATINGS.csv", type=Path)
    parser.add_argument("--json", metavar="F", type=Path, help="write the figures as JSON; - is standard output")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.evaluation.evaluate import evaluate, observe_table
    from eightcount.evaluation.table import read_table
    from eightcount_cli.bars import progress_bars

    if arguments.json:
        check_output(arguments.json, (".json",), arguments.ratings)
    table = read_table(arguments.ratings)
    with progress_bars() as add_bar:
        result = evaluate(table, observe_table(table, add_bar(arguments.ratings.name)))

    as_json = json.dumps(result, indent=2, allow_nan=False)
    if arguments.json == Path("-"):
        print(as_json)
        return
    if arguments.json:
        arguments.json.write_text(as_json + "\n", encoding="utf-8")
    print(f"{result['takes']} takes of {result['dancers']} dancers, each predicted without that dancer's ratings.")
    models = result["models"]
    for name in table.criteria:
        _print_table(name, _AGREEMENT, {model: figures["criteria"][name] for model, figures in models.items()})
    if len(table.criteria) > 1:
        _print_table(
            "Finding the weak criteria", _WEAK, {model: each["weak_criteria"] for model, each in models.items()}
        )
    if result["notes"]:
        print("", *result["notes"], sep="\n")


def _print_table(title: str, columns: dict[str, str], models: dict[str, dict[str, Any]]) -> None:
    def shown(value: float | None) -> str:
        return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)

    print(f"\n{title}")
    lines = {"Model": list(columns.values())} | {
        name: [shown(each[key]) for key in columns] for name, each in models.items()
    }
    for name, cells in lines.items():
        padded = (cell.rjust(max(len(heading), 5)) for cell, heading in zip(cells, columns.values(), strict=True))
        print(f"  {name:<16}", *padded, sep="  ")
