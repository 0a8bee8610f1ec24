from dataclasses import replace

import numpy as np

from eightcount.demo.faults import noisy
from eightcount.demo.routine import teacher_motion
from eightcount.motion.motion import Motion
from eightcount.report.page import render_report
from tests.report.reviews import scored_review

TEACHER = teacher_motion()


def page(review, motion):
    return render_report(review, motion, motion, teacher_name="a", student_name="b")


def test_the_page_carries_the_licences_of_what_it_bundles():
    html = page(scored_review(), TEACHER)
    for notice in ("three.js authors", "Jason Miller", "SIL OPEN FONT LICENSE"):
        assert notice in html


def test_fifteen_minutes_of_noisy_motion_take_under_five_megabytes():
    frames = np.arange(15 * 60 * 30)
    motion = noisy(Motion.from_joints(frames / 30, TEACHER.joints_m[frames % len(TEACHER.times_s)]), 0.005)
    whole = replace(scored_review().segments[0], start_s=0, end_s=15 * 60)
    assert len(page(scored_review(segments=(whole,)), motion)) < 5e6
