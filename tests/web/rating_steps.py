"""What a teacher does in the rating tool, with its six criteria from 1 to 10."""

from playwright.sync_api import expect

from tests.web.steps import arrive, press, told


def open_ratings(page, tab="Takes"):
    press(page, "Ratings")
    arrive(page, "Ratings")
    page.get_by_role("navigation", name="Ratings").get_by_role("link", name=tab).click()
    arrive(page, "Ratings")


def rate_by_keys(page, scores):
    """Rates what is being shown, one score for each criterion, and moves on."""
    expect(page.get_by_role("group", name="Criteria")).to_be_visible()
    for key in [*(str(score % 10) for score in scores), "Enter"]:
        page.keyboard.press(key)


def all_saved(page):
    told(page, "All saved")


def fit(page):
    """What the page says came of it."""
    open_ratings(page, "Agreement and fit")
    told(page, "usable rated take")
    press(page, "Fit the scorer")
    outcome = page.locator("form").get_by_role("status").first
    expect(outcome).not_to_be_empty(timeout=60_000)
    return outcome.inner_text()
