from datetime import date, timedelta

import openpyxl
from playwright.sync_api import expect

from eightcount.motion.files import read_motion
from tests.servers import wait_until
from tests.web.accessibility import check_accessible
from tests.web.class_steps import comment, give_homework, give_score, make_class, open_report, open_section
from tests.web.steps import arrive, press, told

NAME, PASSWORD = "=1+1 <b>", "five six seven eight"


def saved(page, button, folder):
    with page.expect_download() as started:
        press(page, button)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_a_teacher_gives_homework_and_notes_and_the_dancer_finds_them(demo, visit, tmp_path):
    # The two are 25 hours apart, and must see the same due day.
    dancer = visit(demo.dancer_link, timezone_id="Pacific/Pago_Pago", locale="en-GB")
    arrive(dancer, "Lessons")
    dancer_id = dancer.evaluate("fetch('/api/me').then(it => it.json())")["identity"]["member_id"]
    demo.owner.patch(f"/api/members/{dancer_id}", json={"name": NAME}).raise_for_status()
    fields = {"name": "Teacher <i>", "role": "teacher", "email": "classes@example.org"}
    teacher_id = demo.owner.post("/api/members", json=fields).json()["member_id"]
    token = demo.owner.post(f"/api/members/{teacher_id}/invitation", json={}).json()["token"]
    teacher = visit(f"{demo.url}/#invite={token}", timezone_id="Pacific/Kiritimati", locale="en-GB")
    teacher.get_by_label("New password").fill(PASSWORD)
    press(teacher, "Save and sign in")
    arrive(teacher, "Lessons")

    def takes():
        return demo.owner.get("/api/takes", params={"dancer_id": dancer_id}).json()["takes"]

    wait_until(lambda: takes() and takes()[0]["state"] == "reviewed", "the review")
    take, due_on = takes()[0], date.today() + timedelta(days=9)
    lesson = demo.owner.get(f"/api/lessons/{take['lesson_id']}").json()["title"]
    make_class(teacher, "<b>Juniors", [NAME])
    give_homework(teacher, lesson, due_on, "Big arms")
    due = f"Due {due_on:%a} {due_on.day} {due_on:%b}"
    expect(teacher.get_by_text(due)).to_be_visible()
    told(teacher, "0 of 1 handed in")
    check_accessible(teacher)
    press(teacher, "Dancers and level")
    arrive(teacher, "Dancers and level")
    check_accessible(teacher)
    open_section(teacher, "Classes")
    check_accessible(teacher)

    teacher.goto(f"{demo.url}/#/takes/{take['take_id']}")
    comment(teacher, 5, "<b>Reach")
    give_score(teacher, 9.9)
    check_accessible(teacher)
    assert read_motion(saved(teacher, "BVH, for Blender", tmp_path)).duration_s > 5

    dancer.reload()
    expect(dancer.get_by_role("link", name="Big arms")).to_contain_text(due)
    expect(dancer.get_by_role("link", name="Big arms")).to_contain_text("To do")
    check_accessible(dancer)
    with dancer.expect_response("**/notes/read"):
        press(dancer, "<b>Reach")
    told(dancer, "Teacher <i>'s score")
    expect(dancer.get_by_role("button", name="Add comment")).to_have_count(0)
    open_section(dancer, "Lessons")
    told(dancer, "Big arms")
    expect(dancer.get_by_text("<b>Reach")).to_have_count(0)

    open_report(teacher, dancer_id, NAME)
    told(teacher, f"{NAME} practised on")
    told(teacher, "<b>Reach")
    check_accessible(teacher)
    last = list(openpyxl.load_workbook(saved(teacher, "Download scores", tmp_path)).active.rows)[-1]
    assert (last[0].value, last[0].data_type, last[7].value, last[14].value) == (NAME, "s", 9.9, "Teacher <i>")
