"""What a person does on a page, by the words that they see."""

from playwright.sync_api import expect

PHONE, LAPTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
# For tests that do not look at the figures, as software rendering is slow.
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name)).first.click()


def submit(page, button, fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, button)


def arrive(page, title):
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(page.get_by_text("Loading…")).to_have_count(0)
    check_fit(page)


def check_fit(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def copied(page, label):
    value = page.get_by_label(label).input_value()
    check_fit(page)
    return value


def told(page, words):
    expect(page.get_by_text(words).first).to_be_visible()
    check_fit(page)
