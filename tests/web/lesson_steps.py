"""Making a lesson in the browser, as a signed-in teacher does."""

from playwright.sync_api import expect

from tests.web.steps import press, told

_PREPARED_WITHIN_MS = 180_000


def upload_lesson(page, title, video):
    """Leaves the page in the editor. Only one person may be in view."""
    page.evaluate("location.hash = '#/edit'")
    page.get_by_label("Title", exact=True).fill(title)
    page.get_by_label("Video from the front").set_input_files(video)
    press(page, "Make the lesson")
    await_editor(page)


def await_editor(page):
    expect(page.get_by_role("slider", name="Place in the music")).to_be_visible(timeout=_PREPARED_WITHIN_MS)


def publish(page, version=1):
    """Gives the lesson's id."""
    press(page, "Publish")
    told(page, f"Published as version {version}")
    return page.url.rpartition("/")[2]


def make_lesson(page, title, video):
    """Gives its id, once students can see it."""
    upload_lesson(page, title, video)
    return publish(page)
