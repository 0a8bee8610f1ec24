"""What an operator, an owner and a guardian do to set a studio up. `visit` is the fixture."""

import re

from playwright.sync_api import expect

from tests.web.steps import arrive, copied, press, submit, told

PASSWORD = "a long password for a test"


def go(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).first.click()


def join(visit, link, **options):
    """The page of whoever accepts this invitation."""
    page = visit(link, **options)
    submit(page, "Save and sign in", {"New password": PASSWORD})
    expect(page.get_by_role("link", name="Account")).to_be_visible()
    return page


def new_studio(visit, demo, name, **options):
    """Its owner's page."""
    operator = visit(demo.operator_link())
    arrive(operator, "Studios")
    studio = {"Studio's name": name, "Owner's name": "Owner", "Owner's email address": "owner@example.org"}
    submit(operator, "Create the studio", studio)
    return join(visit, copied(operator, "Invitation link"), **options)


def choose_roster(owner, text):
    go(owner, "Members", "Import")
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": text.encode()}
    owner.get_by_label("Roster", exact=True).set_input_files(file)


def import_roster(owner, text):
    choose_roster(owner, text)
    press(owner, "Import the roster")
    told(owner, "The roster is imported")


def _links(owner, tab, button):
    go(owner, "Members", tab)
    press(owner, button)
    told(owner, "to hand out")
    return [field.input_value() for field in owner.get_by_label("Link for").all()]


def consent_links(owner):
    """One for each guardian of each child who has not been asked about, in the order of the children's names."""
    return _links(owner, "Consent", "Ask everyone who has not been asked")


def invitation_links(owner):
    """One for each adult who has not been invited, in the order of their names."""
    return _links(owner, "Invite", "Invite everyone who has no invitation")


def give_consent(visit, link, *, keeping_video=False):
    guardian = visit(link)
    expect(guardian.get_by_role("checkbox", checked=False)).to_have_count(3)
    guardian.get_by_label("Record and score").check()
    guardian.get_by_label("Keep videos").set_checked(keeping_video)
    press(guardian, "Save my choices")
    told(guardian, "can now be recorded")


def open_member(staff, name):
    go(staff, "Members", "Everyone")
    staff.get_by_label("Search by name").fill(name)
    staff.locator("a.row", has=staff.locator(".what", has_text=re.compile(f"^{re.escape(name)}"))).first.click()
    arrive(staff, name)


def erase(page, name):
    """From the page that offers it: a member's, a child's data, Account, or the studio's export and erasure."""
    page.get_by_text(f"Erase {name}", exact=True).click()
    submit(page, "Erase for good", {f"Type “{name}” to confirm": name})
    expect(page.get_by_role("heading", level=1)).to_have_text("Erased", timeout=60_000)
    go(page, "Home")
