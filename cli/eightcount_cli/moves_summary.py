"""What `eightcount moves` prints, from its JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table

Json = dict[str, Any]


def print_poses(result: Json) -> None:
    rows = [
        (f"{each['time_s']:.2f} s", each["count"], each["strength"], "yes" * each["thumbnail"])
        for each in result["key_poses"]
    ]
    title = f"{len(rows)} key poses, by {result['measured_by'].replace('_', ' ')}."
    _print(title if rows else "No key poses: nobody was seen to move and stop.", "Time,Count,Strength,Thumbnail", rows)


def print_learnt(result: Json) -> None:
    _print("Learnt:", "Move,Examples", [(each["name"], each["examples"]) for each in result["moves"]])
    for kind, weights in result["kernel_weights"].items():
        print(f"Kernels for {kind}:", ", ".join(f"{name} {each:.2f}" for name, each in weights.items() if each))


def print_spans(dancers: Sequence[Json]) -> None:
    if not dancers:
        print("Nobody was found dancing.")
    for dancer in dancers:
        rows = [
            (
                f"{span['start_s']:.1f}-{span['end_s']:.1f} s",
                span["counts"] and "{} to {}".format(*span["counts"]),
                span["name"] + " (mirrored)" * span["mirrored"] if span["seen"] else "not in view",
                span["confidence"],
            )
            for span in dancer["spans"]
        ]
        _print(dancer["name"], "Time,Counts,Move,Confidence", rows)


def print_review(result: Json) -> None:
    if result["overall"] is None:
        print("Not scored.", result["not_scored"][0]["reason"])
        return
    rows = [
        (move["name"], len(move["spans"]), move["overall"] or "not scored", *(f["text"] for f in move["findings"][:1]))
        for move in result["moves"]
    ]
    title = f"Overall {result['overall']}." + " None of the moves is in the teacher's dance." * (not rows)
    _print(title, "Move,Times,Score,To work on", rows)


def print_evaluation(result: Json) -> None:
    lines = []
    if taught := result["taught"]:
        lines.append(f"{result['right']} of {taught} examples named right ({result['accuracy']:.1%}).")
    if untaught := result["untaught"]:
        lines.append(f"{result['untaught_unknown']} of {untaught} whose move nobody else dances were called unknown.")
    rows = [(each["move"], each["named"], each["examples"]) for each in result["mistakes"]]
    _print("\n".join(lines), "Move,Taken for,Examples", rows)


def _print(title: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    console, table = Console(markup=False, highlight=False, emoji=False), Table(*columns.split(","), box=None)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    console.print(title, style="bold")
    if table.row_count:
        console.print(table)
