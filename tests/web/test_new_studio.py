"""A new studio's first week, through the browser alone. The videos are real, and the members are placeholders."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.web import class_steps, rating_steps, studio_steps
from tests.web.lesson_steps import make_lesson
from tests.web.steps import LAPTOP, arrive, press, told
from tests.web.studio_steps import go

CHILD, LESSON, COMMENT = "Child Älder", "Feels real", "Reach further here"
ROSTER = (
    f"Name,Born,Parent,Parent's email,Class\n{CHILD},{date.today().year - 10}-03-04,Parent,parent@example.org,Jazz\n"
)


@pytest.mark.timeout(600)
def test_a_studio_goes_from_its_roster_through_homework_and_ratings_to_a_report_and_an_erasure(data, demo, visit):
    owner = studio_steps.new_studio(visit, demo, "New studio", viewport=LAPTOP)
    studio_steps.import_roster(owner, ROSTER)
    guardian = studio_steps.join(visit, *studio_steps.invitation_links(owner))
    for choice in ("Record and score", "Keep videos", "Use takes to improve"):
        guardian.get_by_label(choice).check()
    press(guardian, "Save my choices")
    told(guardian, "Your choices are saved")

    make_lesson(owner, LESSON, data / "video/pair-feels-real/a.mp4")
    class_steps.open_section(owner, "Classes")
    press(owner, "Jazz")
    arrive(owner, "Jazz")
    class_steps.give_homework(owner, LESSON, date.today() + timedelta(days=7))
    told(owner, "0 of 1 handed in")

    for step in ("Progress", LESSON):
        press(guardian, step)
    guardian.locator("summary", has_text="clip").click()
    guardian.get_by_label("Video", exact=True).set_input_files(data / "video/pair-feels-real/b.mp4")
    press(guardian, "Hand in")
    expect(guardian.get_by_text("Count by count")).to_be_visible(timeout=180_000)
    review_url = guardian.url

    owner.reload()
    told(owner, "1 of 1 handed in")
    owner.goto(review_url)
    class_steps.comment(owner, 5, COMMENT)
    rating_steps.open_ratings(owner)
    expect(owner.get_by_label("The dancer's video")).to_be_visible()
    rating_steps.rate_by_keys(owner, [7, 8, 6, 9, 7, 8])
    rating_steps.all_saved(owner)
    # One rating is usable, and too few. test_ratings.py has a fit that is accepted.
    assert rating_steps.fit(owner).startswith("Rate 19 more takes")

    go(guardian, "Family", "Term report")
    arrive(guardian, f"Term report: {CHILD}")
    for words in (f"{CHILD} practised on", LESSON, COMMENT):
        told(guardian, words)

    def holding_the_video():
        size = (data / "video/pair-feels-real/b.mp4").stat().st_size
        return [path for path in (demo.folder / "blobs").rglob("*") if path.stat().st_size == size]

    assert holding_the_video()
    studio_steps.open_member(owner, CHILD)
    studio_steps.erase(owner, CHILD)
    assert not holding_the_video()
    owner.goto(review_url)
    told(owner, "There is no such take")
    go(guardian, "Family")
    guardian.reload()
    told(guardian, "No child is linked to you")
