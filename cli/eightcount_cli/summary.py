"""A review for the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from eightcount.scoring.caveats import MOST_OF_THE_ROUTINE
from eightcount.scoring.review import Review

BAR_WIDTH = 20
FINDINGS_SHOWN = 5


def print_summary(review: Review) -> None:
    console = Console(markup=False, highlight=False)
    console.width = min(console.width, 100)
    if review.overall is None:
        console.print(Text.assemble(("Not scored. ", "bold"), review.not_scored[0].reason))
        return
    if review.strength:
        console.print(Text.assemble(("What went well: ", "bold green"), review.strength.text), end="\n\n")
    console.print(_scores(review), "")
    if review.findings:
        console.print("To work on, biggest first:", style="bold")
        console.print(
            _list([f"{finding.text} ({_clock(finding.start_s)})" for finding in review.findings[:FINDINGS_SHOWN]])
        )
        if more := len(review.findings[FINDINGS_SHOWN:]):
            console.print(f"   --report and --json have {more} more.", style="dim")
    else:
        console.print("No fault stood out.", style="bold")
    if review.advice:
        console.print(Text.assemble("\n", ("Try this: ", "bold cyan"), review.advice.text))
    if review.notes:
        console.print("", *review.notes, sep="\n", style="dim")


def _scores(review: Review) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column()
    table.add_column(justify="right")
    share = review.measures["danced_share"] or 0
    part = f", for {share:.0%} of the routine" if share < MOST_OF_THE_ROUTINE else ""
    table.add_row("Overall", f"{review.overall:.1f}", f"out of 10{part}", style="bold")
    reasons = {each.criterion: each.reason for each in review.not_scored}
    for criterion, score in review.scores.items():
        if score is None:
            table.add_row(criterion.capitalize(), "-", Text(f"Not scored. {reasons[criterion]}", "dim"))
        else:
            colour = "green" if score >= 8 else "yellow" if score >= 5 else "red"
            table.add_row(criterion.capitalize(), f"{score:.1f}", Text("=" * round(score / 10 * BAR_WIDTH), colour))
    return table


def _list(items: list[str]) -> Table:
    table = Table.grid(padding=(0, 1))
    for number, item in enumerate(items, 1):
        table.add_row(f"{number}.", item)
    return table


def _clock(time_s: float) -> str:
    minutes, seconds = divmod(int(max(time_s, 0)), 60)
    return f"at {minutes}:{seconds:02}"
