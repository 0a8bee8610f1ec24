"""Classes, homework, comments and the term report, as a person does them. Each starts from a signed-in page."""

from playwright.sync_api import expect

from tests.web.steps import arrive, press, submit, told


def open_section(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
    arrive(page, name)


def make_class(page, name, dancers, level="Beginner"):
    """Ends on the class's page."""
    open_section(page, "Classes")
    page.get_by_label("Level", exact=True).select_option(label=level)
    submit(page, "Make the class", {"Class name": name})
    arrive(page, "Dancers and level")
    for dancer in dancers:
        page.get_by_label("Find a student").fill(dancer)
        page.get_by_role("checkbox", name=dancer, exact=True).check()
    page.get_by_role("button", name=f"Add {len(dancers)} dancer").click()
    expect(page.get_by_label(f"Level for {dancers[-1]}", exact=True)).to_be_visible()
    press(page, name)
    arrive(page, name)


def give_homework(page, lesson, due_on, note=""):
    """On a class's page. `due_on` is a date."""
    if not page.get_by_label("Due on").first.is_visible():
        page.get_by_text("Give homework").click()
    form = page.locator("form", has=page.get_by_role("button", name="Assign"))
    form.get_by_label("Lesson").select_option(label=lesson)
    form.get_by_label("Due on").fill(due_on.isoformat())
    form.get_by_label("Note for the dancers").fill(note)
    press(page, "Assign")
    told(page, " handed in")


def comment(page, count, text):
    """On a take's page."""
    submit(page, "Add comment", {"Comment": text, "On count": str(count)})
    expect(page.get_by_title(f"Show count {count}").filter(has_text=text)).to_be_visible()


def give_score(page, overall):
    """On a take's page."""
    page.get_by_text("Give your own score").click()
    submit(page, "Save score", {"Overall, 1 to 10": str(overall)})
    told(page, "It counts in place of Eightcount's")


def open_report(page, dancer_id, name):
    page.evaluate("hash => { location.hash = hash }", f"#/report/{dancer_id}")
    arrive(page, f"Term report: {name}")
