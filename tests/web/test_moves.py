from playwright.sync_api import expect

from tests.web.accessibility import check_accessible
from tests.web.steps import LAPTOP, arrive, press, submit, told

NAME = "<b>Drop"


def test_a_teacher_names_a_move_and_the_dancer_finds_it_in_reviews_progress_and_free_practice(demo, visit, films):
    teacher = visit(
        demo.url, viewport=LAPTOP, extra_http_headers={"authorization": demo.owner.headers["authorization"]}
    )
    arrive(teacher, "Lessons")
    expect(teacher.locator(".tile .figure")).to_have_count(8, timeout=30_000)
    press(teacher, "Demo: the whole routine")
    press(teacher, "Step through it")
    arrive(teacher, "Step by step")
    caption = teacher.locator(".steps-caption")
    teacher.get_by_role("button", name="Robot arms").click(timeout=30_000)
    expect(caption).to_have_text("Count 9Robot arms · Wide feet, square elbows")
    teacher.keyboard.press("ArrowRight")
    expect(caption).to_have_text("Count 10Robot arms")
    submit(teacher, "Mark as an example", {"Move's name": NAME, "First count": "17", "Last count": "17"})
    told(teacher, "Mark from 0.8 to 30 seconds")
    submit(teacher, "Mark as an example", {"Last count": "20"})
    expect(teacher.get_by_role("button", name=NAME)).to_contain_text("Counts 17\N{EN DASH}20", timeout=30_000)
    check_accessible(teacher)
    teacher.goto(f"{demo.url}/#/moves")
    press(teacher, "Robot arms")
    submit(teacher, "Rename", {"Move's name": "Tin arms"})
    arrive(teacher, "Tin arms")
    check_accessible(teacher)

    dancer = visit(demo.dancer_link, has_touch=True)
    press(dancer, "Demo: the whole routine")
    row = dancer.get_by_role("listitem").filter(has_text="Tin arms")
    expect(row).to_contain_text("9 takes", timeout=60_000)
    expect(row).to_contain_text("Rising")
    expect(dancer.get_by_role("listitem").filter(has_text=NAME)).to_be_visible()
    check_accessible(dancer)
    dancer.locator("a.row[href*=takes]").last.click()
    expect(dancer.locator(".findings")).to_contain_text("Tin arms · ", timeout=30_000)
    expect(dancer.get_by_role("link", name="Practise Tin arms")).to_be_visible()

    dancer.goto(f"{demo.url}/#/moves")
    press(dancer, "Record free practice")
    dancer.locator("input[name=video]").set_input_files(films / "student.mp4")
    dancer.locator("form:has(input[name=video])").get_by_role("button").last.click()
    expect(dancer.locator(".moves-list .named")).to_have_text(["Step and punch"], timeout=90_000)
    told(dancer, "Unknown")
    expect(dancer.get_by_role("button", name="Mark as an example")).to_have_count(0)
    dancer.locator(".steps-stage").scroll_into_view_if_needed()
    stage, touch = dancer.locator(".steps-stage").bounding_box(), dancer.context.new_cdp_session(dancer)
    for kind, xs in (("touchStart", [250]), ("touchMove", [150]), ("touchEnd", [])):
        points = [{"x": x, "y": stage["y"] + 100} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(dancer.get_by_role("slider")).to_have_value("1")
    check_accessible(dancer)
