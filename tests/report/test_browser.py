import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from eightcount.demo.routine import DURATION_S, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.motion.skeleton import Joint
from eightcount.scoring.review import Criterion, Outcome
from tests.report.reviews import FINDINGS, scored_review, unscored_review, without

# Also for tests that do not look at the figures, as software rendering is slow.
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"
KEEP_AUDIO = "window.Audio = class extends Audio { constructor(url) { super(url); window.music = this; } }"


def position_s(page):
    return float(page.get_by_role("slider").input_value())


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def student_pixels(page):
    """Where the student's half of the stage is orange, and where it is the figure's blue."""
    picture = cv2.imdecode(np.frombuffer(page.locator("canvas").screenshot(), np.uint8), cv2.IMREAD_COLOR)
    blue, _, red = picture[40:, picture.shape[1] // 2 :].astype(int).transpose(2, 0, 1)
    return red - blue > 90, (blue - red > 90) & (blue > 170)


def test_the_page_opens_with_the_strength_then_one_fix_and_its_tip(open_report):
    review = scored_review()
    text = open_report(review, init_script=NO_WEBGL).locator("main").inner_text()
    in_order = [review.strength.text, FINDINGS[0].text, review.advice.text, "7.3", FINDINGS[1].text]
    in_order += ["81 / 100", "67 / 100", review.notes[0]]
    places = [text.index(words) for words in in_order]
    assert places == sorted(places)


def test_an_unscored_criterion_has_a_reason_and_no_point_on_the_radar(open_report):
    page = open_report(scored_review(), init_script=NO_WEBGL)
    radar = page.get_by_role("img", name="Accuracy: 7.7, Stability: Not scored")
    expect(radar.locator("circle")).to_have_count(5)
    expect(page.get_by_text("Not scored: stability. Your feet were out of view.")).to_be_visible()
    expect(page.get_by_role("row", name="Stability").get_by_role("cell", name="Not scored")).to_have_count(8)


def test_a_take_lined_up_by_movement_is_not_called_on_time(open_report):
    page = open_report(scored_review(aligned_by="motion", lateness_ms=0), init_script=NO_WEBGL)
    expect(page.locator(".measures dd").last).to_have_text("Not measured")


def test_a_click_on_a_finding_plays_that_moment(open_report):
    page = open_report(scored_review())
    page.locator(".findings").get_by_text(FINDINGS[1].text).click()
    expect(page.locator("canvas")).to_be_in_viewport()
    expect(page.locator(".counter strong")).to_have_text(re.compile("Count 2[234]"))
    button(page, "Pause").click()
    assert FINDINGS[1].start_s <= position_s(page) <= FINDINGS[1].end_s


def test_a_moment_repeats_with_its_music_until_told_to_stop(open_report):
    review = scored_review()
    page = open_report(review, music=recorded_music(0, DURATION_S), init_script=f"{NO_WEBGL};{KEEP_AUDIO}")
    page.get_by_role("button", name="Moment 1:").click()
    for counts in ("1[56]", "1[34]"):
        expect(page.locator(".counter strong")).to_have_text(re.compile(f"Count {counts}"))
    heard_s, shown_s = page.evaluate(
        """new Promise((done) => requestAnimationFrame(() =>
            done([music.paused ? null : music.currentTime, document.querySelector("input").valueAsNumber])))"""
    )
    assert review.segments[0].start_s + heard_s == pytest.approx(shown_s, abs=0.1)
    button(page, "0.75\N{MULTIPLICATION SIGN}").click()
    button(page, "Music").click()
    assert page.evaluate("[music.playbackRate, music.muted]") == [0.75, True]
    button(page, "Stop repeating").click()
    expect(page.locator(".counter strong")).to_have_text(re.compile(r"Count (1[789]|[23]\d)"))


@pytest.mark.parametrize(("mirrored", "side"), [(False, 1), (True, -1)])
def test_the_student_s_own_left_arm_is_coloured(open_report, mirrored, side):
    # Facing us, a left arm is on our right. In a mirror it is on our left.
    student = teacher_motion().mirrored() if mirrored else teacher_motion()
    page = open_report(scored_review(mirrored=mirrored), student=student)
    assert not student_pixels(page)[0].any()
    button(page, "Counts 13\N{EN DASH}16").click()
    for view, expected_side in (("Front", side), ("Back", -side)):
        button(page, view).click()
        orange, blue = student_pixels(page)
        assert 100 < orange.sum() < blue.sum()
        assert np.sign(np.nonzero(orange)[1].mean() - np.nonzero(blue)[1].mean()) == expected_side


def test_unseen_legs_are_not_drawn(open_report):
    def height_over_width(student):
        rows, columns = np.nonzero(student_pixels(open_report(scored_review(), student=student))[1])
        return np.ptp(rows) / np.ptp(columns)

    legless = without(teacher_motion(), list(range(Joint.L_KNEE, len(Joint))))
    assert height_over_width(legless) < 0.7 * height_over_width(teacher_motion())


def test_the_keyboard_steps_through_the_counts(open_report):
    review = scored_review()
    page = open_report(review, init_script=NO_WEBGL)
    button(page, "Counts 1\N{EN DASH}4").press("ArrowRight")
    expect(button(page, "Counts 5\N{EN DASH}8")).to_be_focused()
    expect(page.locator(".counter strong")).to_have_text("Count 5")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".counter strong")).to_have_text("Count 4")


def test_hostile_names_and_texts_stay_text(open_report):
    hostile = "</script><!--<script><img src=x onerror=alert(1)></noscript>{style} 舞&amp;.mp4"
    not_utf8 = "\udcff"
    review = scored_review(findings=(replace(FINDINGS[0], text=hostile),), notes=(hostile,))
    page = open_report(review, name=hostile + not_utf8, init_script=NO_WEBGL)
    expect(page.locator(".names dd")).to_contain_text([hostile, hostile])
    expect(page.locator(".fix .headline")).to_have_text(hostile)
    expect(page.locator("img")).to_have_count(0)


def test_a_long_name_and_a_long_timeline_fit_a_phone(open_report):
    page = open_report(scored_review(), name="x" * 200, width=320, music=recorded_music(0, DURATION_S))
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_without_webgl_the_rest_of_the_page_is_there(open_report):
    page = open_report(scored_review(), init_script=NO_WEBGL)
    expect(page.get_by_text("cannot draw the 3D replay")).to_be_visible()
    expect(page.get_by_role("row", name=Criterion.DYNAMICS)).to_contain_text("4.2")


@pytest.mark.parametrize("outcome", [outcome for outcome in Outcome if outcome != Outcome.SCORED])
def test_a_take_without_scores_says_why_and_what_to_try(open_report, outcome):
    empty = {
        Outcome.NO_TEACHER: {"teacher": teacher_motion().between(-2, -1)},
        Outcome.NO_DANCER: {"student": without(teacher_motion(), list(Joint))},
    }
    page = open_report(unscored_review(outcome, "The reason."), **empty.get(outcome, {}))
    expect(page.locator("main").get_by_text("The reason.")).to_have_count(1)
    expect(page.get_by_role("listitem").first).to_be_visible()
    expect(page.locator(".radar, table")).to_have_count(0)
    expect(page.locator("canvas")).to_have_count(int(outcome != Outcome.NO_TEACHER))
    expect(page.get_by_text("Not in view")).to_have_count(int(outcome == Outcome.NO_DANCER))


def test_overlaid_the_figures_share_the_middle_of_the_stage(open_report):
    page = open_report(scored_review())
    beside = np.nonzero(student_pixels(page)[1])[1].mean()
    button(page, "Overlaid").click()
    expect(page.get_by_text("Teacher, see-through")).to_be_visible()
    assert np.nonzero(student_pixels(page)[1])[1].mean() < beside / 3
