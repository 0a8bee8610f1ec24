"""What `eightcount sync` prints and writes."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Console
from rich.table import Table

from eightcount.errors import BadInputError
from eightcount.together.groups.sources import Group
from eightcount.together.groups.synchrony import Synchrony
from eightcount.together.groups.timelines import stacked
from eightcount_cli.arguments import check_output
from eightcount_cli.results import write_json

_FINDINGS_SHOWN = 5
_EIGHTS_A_LINE = 10
_THIS_ONE = "This rehearsal"

Earlier = Sequence[tuple[str, Mapping[str, Any]]]


def check_outputs(arguments: argparse.Namespace) -> None:
    taken = [*arguments.sources, *arguments.earlier, arguments.counts, arguments.music, arguments.fit]
    kinds = ((arguments.json, (".json",)), (arguments.report, (".html", ".htm")), (arguments.overlay, (".mp4",)))
    for output, suffixes in kinds:
        if output:
            check_output(output, suffixes, *taken)
            taken.append(output)
    if folder := arguments.clips:
        if folder.exists() and not folder.is_dir():
            raise BadInputError(folder, "it is not a folder", "Give --clips a folder, new or existing")
        for clip in [*folder.glob("best-?.mp4"), *folder.glob("worst-?.mp4"), folder / "best-1.mp4"]:
            check_output(clip if folder.is_dir() else folder, (".mp4",), *taken)


def write_outputs(arguments: argparse.Namespace, group: Group, synchrony: Synchrony, earlier: Earlier) -> None:
    told = synchrony.to_json()
    timelines = stacked([*earlier, (_THIS_ONE, told)])
    if write_json(arguments.json, {**told, "timelines": timelines} if earlier else told):
        _print_summary(synchrony, timelines)
    if arguments.report:
        _write_report(arguments, group, synchrony, earlier)
    if arguments.overlay or arguments.clips:
        _write_videos(arguments, group, synchrony)


def _write_report(arguments: argparse.Namespace, group: Group, synchrony: Synchrony, earlier: Earlier) -> None:
    from eightcount.report.group import group_payload, render_group_report

    footage = None
    if arguments.embed_video and synchrony.segments and len(arguments.sources) == 1 and group.videos[0]:
        with TemporaryDirectory() as folder:
            _write_clip(clip := Path(folder, "footage.mp4"), group, synchrony, slice(None), footage=True, heat=False)
            footage = clip.read_bytes()
    title = ", ".join(path.name for path in arguments.sources)
    payload = group_payload(synchrony, music=group.music, title=title, earlier=earlier, footage=footage)
    arguments.report.write_text(render_group_report(payload), encoding="utf-8", errors="replace")


def _write_videos(arguments: argparse.Namespace, group: Group, synchrony: Synchrony) -> None:
    if synchrony.similarity is None:
        Console(stderr=True).print("No video was written, since nothing was scored.")
        return
    footage = not arguments.figures
    if arguments.overlay:
        _write_clip(arguments.overlay, group, synchrony, slice(None), footage=footage)
    if arguments.clips:
        arguments.clips.mkdir(exist_ok=True)
        for name, segments in (("best", synchrony.spotlights.best), ("worst", synchrony.spotlights.worst)):
            for rank, index in enumerate(segments, 1):
                path = arguments.clips / f"{name}-{rank}.mp4"
                _write_clip(path, group, synchrony, slice(index, index + 1), footage=footage, heat=name == "worst")


def _write_clip(
    path: Path, group: Group, synchrony: Synchrony, eights: slice, *, footage: bool, heat: bool = True
) -> None:
    from eightcount.together.groups.clips import Footage, write_clip, write_side_by_side
    from eightcount.together.groups.scene import clip_scene

    segments = synchrony.segments[eights]
    scene = clip_scene(synchrony, segments[0].start_s, segments[-1].end_s)
    if not (footage and all(group.videos)):
        write_clip(path, scene, music=group.music, heat=heat)
    elif len(set(group.videos)) == 1 and not any(each.offset_s for each in synchrony.dancers):
        write_clip(path, scene, music=group.music, video=group.videos[0], heat=heat)
    else:
        pairs = zip(group.videos, synchrony.dancers, strict=True)
        videos = [Footage(video, -dancer.offset_s, dancer.speed) for video, dancer in pairs if video]
        write_side_by_side(path, scene, videos, music=group.music, heat=heat)


def _print_summary(synchrony: Synchrony, timelines: Mapping[str, Any]) -> None:
    console = Console(markup=False, highlight=False)
    console.width = min(console.width, 100)
    if synchrony.similarity is None:
        console.print(f"Not scored. {synchrony.not_scored}")
        return
    console.print(f"Similarity {synchrony.similarity:.0%}, with lateness taken out.", style="bold", end="\n\n")
    dancers = Table("Dancer", "Similarity", "Timing", "Seen", box=None, pad_edge=False)
    for index, each in enumerate(synchrony.dancers):
        timing = "leads" if index == synchrony.leader else _timing(each.lateness_ms)
        dancers.add_row(each.name, _percent(each.similarity), each.not_scored or timing, _percent(each.seen_share))
    console.print(dancers, "")
    for first in range(0, len(timelines["counts"]), _EIGHTS_A_LINE):
        shown = slice(first, first + _EIGHTS_A_LINE)
        table = Table("Counts", *(f"{a}-{b}" for a, b in timelines["counts"][shown]), box=None, pad_edge=False)
        for row in timelines["rows"]:
            table.add_row(row["label"], *(_percent(each and each["similarity"]) for each in row["segments"][shown]))
        console.print(table, "")
    console.print("To work on, biggest first:" if synchrony.findings else "Nobody stood out.", style="bold")
    for number, finding in enumerate(synchrony.findings[:_FINDINGS_SHOWN], 1):
        console.print(f"{number}. {finding.text}")
    if more := len(synchrony.findings[_FINDINGS_SHOWN:]):
        console.print(f"   --report and --json have {more} more.", style="dim")
    if synchrony.notes:
        console.print("", *synchrony.notes, sep="\n", style="dim")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _timing(lateness_ms: int | None) -> str:
    if not lateness_ms:
        return "-" if lateness_ms is None else "on time"
    return f"{abs(lateness_ms)} ms {'late' if lateness_ms > 0 else 'early'}"
