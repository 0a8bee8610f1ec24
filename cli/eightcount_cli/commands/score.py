"""eightcount score: review a student's take against the teacher."""

import argparse
from dataclasses import replace
from pathlib import Path

from eightcount.limits import MAX_DURATION_S
from eightcount_cli.arguments import Commands, add_tracking_options, check_output, number_between
from eightcount_cli.results import add_json_option, write_json


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "score",
        help="review a student's dance against the teacher's",
        description="Review a student's dance against the teacher's. Each is a video, a motion file "
        "(.npz, .bvh, .c3d, .trc) or a folder with one video per camera and a cameras.json.",
    )
    parser.add_argument("teacher", metavar="TEACHER", type=Path)
    parser.add_argument("student", metavar="STUDENT", type=Path)
    counts = parser.add_mutually_exclusive_group()
    counts.add_argument("--bpm", metavar="N", type=number_between(40, 240), help="the tempo, if you know it")
    counts.add_argument("--counts", metavar="F.txt", type=Path, help="the teacher's counts, as Audacity labels")
    parser.add_argument("--music", metavar="F", type=Path, help="the teacher's music, on the teacher's clock")
    parser.add_argument(
        "--offset",
        metavar="S",
        type=number_between(-MAX_DURATION_S, MAX_DURATION_S),
        help="the student's clock minus the teacher's in seconds, if you know it",
    )
    parser.add_argument(
        "--level",
        choices=("beginner", "intermediate", "advanced"),
        default="advanced",
        help="how strictly to score; it changes no measured amount (default: advanced)",
    )
    add_json_option(parser, "the review")
    parser.add_argument("--report", metavar="F.html", type=Path, help="write the review as one web page")
    add_tracking_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from eightcount.capture.sources import read_sources
    from eightcount.coaching.coach import review_take
    from eightcount.coaching.viewpoint import facing_the_audience
    from eightcount.music.labels import read_labels
    from eightcount.scoring.learned.scorer import DEFAULT_SCORER
    from eightcount.scoring.levels import Level
    from eightcount_cli.bars import progress_bars

    inputs = (arguments.teacher, arguments.student, arguments.counts, arguments.music)
    if arguments.json:
        check_output(arguments.json, (".json",), *inputs, arguments.report)
    if arguments.report:
        check_output(arguments.report, (".html", ".htm"), *inputs)
    grid = read_labels(arguments.counts) if arguments.counts else None
    music = None
    if arguments.music:
        from eightcount.music.audio import read_music

        music = read_music(arguments.music)

    with progress_bars() as add_bar:
        teacher, student = read_sources(
            inputs[:2], every_frame=arguments.every_frame, pose=arguments.pose, add_progress=add_bar
        )
    ours, theirs = facing_the_audience(teacher.motion, student.motion)
    teacher, student = replace(teacher, motion=ours, audio=music or teacher.audio), replace(student, motion=theirs)
    scorer = replace(DEFAULT_SCORER, level=Level(arguments.level))
    review = review_take(teacher, student, grid=grid, bpm=arguments.bpm, offset_s=arguments.offset, scorer=scorer)

    if write_json(arguments.json, review.to_json()):
        from eightcount_cli.summary import print_summary

        print_summary(review)
    if arguments.report:
        from eightcount.report.page import render_report

        names = {"teacher_name": arguments.teacher.name, "student_name": arguments.student.name}
        page = render_report(review, teacher.motion, student.motion, music=teacher.audio, **names)
        arguments.report.write_text(page, encoding="utf-8", errors="replace")
