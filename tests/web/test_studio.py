"""An owner runs a new studio in Chromium at a phone's size. Its people are placeholders, and its films synthetic."""

import json
import re
import shlex
import subprocess
import zipfile
from datetime import date

import pytest
from playwright.sync_api import expect

from eightcount.rig.camera_files import rig_json
from tests.edge import studio
from tests.test_up import EIGHTCOUNT
from tests.web import studio_steps as steps
from tests.web.accessibility import check_accessible
from tests.web.steps import arrive, check_fit, copied, press, submit, told
from tests.web.studio_steps import PASSWORD, go

MARKUP = "<img src=x>Child & co"
YEAR = date.today().year
ROSTER = f"""Spring term;;;;

Who;Born;Parent;Parent's email;Class
{MARKUP};03/04/{YEAR - 9};Parent Älder;alder@example.org;Jazz
=1+1;05/06/{YEAR - 11};Parent Älder;alder@example.org;Jazz
Zoë Birch;{YEAR - 12}-01-30;;;Tap
Mistyped;31/02/2015;;;Tap
"""


def seen(page, words):
    told(page, words)
    expect(page.get_by_text("Loading…")).to_have_count(0)
    check_fit(page)
    check_accessible(page)


def agreeing(page):
    """The questions that the page asks from now on, each answered with yes."""
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    return asked


def import_with_corrections(owner):
    go(owner, "Members")
    seen(owner, "It is just you so far")
    steps.choose_roster(owner, ROSTER)
    seen(owner, "No column of names")
    owner.get_by_label("Who", exact=True).select_option(label="Full name")
    seen(owner, "Which day is that?")
    expect(owner.get_by_role("button", name="Import the roster")).to_have_count(0)
    owner.get_by_role("button", name="day first").click()
    told(owner, "One row has a problem, on line 7")
    press(owner, "Leave out")
    seen(owner, "Put back")
    press(owner, "Import the roster")
    seen(owner, "Added 3 students, 1 guardian, 2 classes.")


def use_a_card(owner, screen):
    go(owner, "Cards")
    seen(owner, "Sign-in cards")
    owner.get_by_label("For", exact=True).select_option(label="Jazz")
    press(owner, "Make the cards")
    seen(owner, "2 cards")
    pin = owner.get_by_role("listitem").filter(has_text=MARKUP).locator("strong").inner_text()
    press(screen, "Sign in with a code")
    told(screen, "Waiting for the code")
    go(owner, "Account")
    owner.get_by_label("Who will use it").select_option(label="Any student, with their PIN")
    submit(owner, "Sign it in", {"Code": screen.locator(".code").inner_text().lower(), "A name for it": "Hall TV"})
    press(screen, MARKUP)
    submit(screen, "Let's dance", {f"PIN for {MARKUP}": f"{(int(pin) + 1) % 10_000:04}"})
    told(screen, "That is not your PIN")
    submit(screen, "Let's dance", {f"PIN for {MARKUP}": pin})
    arrive(screen, "Lessons")
    press(screen, "I'm done")
    arrive(screen, "Who is dancing?")
    owner.reload()
    seen(owner, "Hall TV")
    owner.get_by_role("listitem").filter(has_text="Hall TV").get_by_role("button").click()
    expect(owner.get_by_text("Hall TV")).to_have_count(0)
    screen.reload()
    arrive(screen, "Sign in")


def be_a_guardian(guardian):
    seen(guardian, "Answered by you through a link from staff")
    expect(guardian.get_by_role("link", name="Term report")).to_have_count(2)
    go(guardian, "Progress")
    seen(guardian, "No takes yet")
    go(guardian, "Account")
    submit(guardian, "Change the password", {"Current password": PASSWORD, "New password": f"{PASSWORD} 2"})
    seen(guardian, "Your password is changed")
    go(guardian, "Family", "=1+1's PIN, data and erasure")
    press(guardian, "Make an export")
    with guardian.expect_download() as download:
        go(guardian, "Download the export")
    with zipfile.ZipFile(download.value.path()) as export:
        (members,) = (export.read(name) for name in export.namelist() if name.endswith("studio_members.jsonl"))
    assert b"=1+1" in members
    guardian.get_by_text("Erase =1+1").click()
    submit(guardian, "Erase for good", {"Type “=1+1” to confirm": "2"})
    seen(guardian, "nothing was erased")
    guardian.reload()
    steps.erase(guardian, "=1+1")
    expect(guardian.get_by_role("link", name="Term report")).to_have_count(1)


def edit_a_member(owner):
    steps.open_member(owner, "Zoë Birch")
    seen(owner, "No guardian")
    owner.get_by_label("Find someone").fill("alder")
    press(owner, "Parent Älder · alder@example.org")
    press(owner, "Get a consent link")
    seen(owner, "Waiting for consent")
    press(owner, "Remove from the studio")
    seen(owner, "has been removed")
    press(owner, "Restore")
    owner.get_by_label("Role").select_option(label="Student, an adult")
    submit(owner, "Save", {"Name": "Zoë Cedar"})
    arrive(owner, "Zoë Cedar")
    expect(owner.get_by_text("Guardians and consent")).to_have_count(0)
    go(owner, "Members", "Add")
    seen(owner, "Add a member")
    submit(owner, "Add the member", {"Name": "New child"})
    submit(owner, "Add as guardian", {"Guardian's name": "New guardian"})
    told(owner, "Not asked yet")
    go(owner, "Members")
    seen(owner, "6 members")
    owner.get_by_label("Show").select_option(label="Guardians")
    told(owner, "2 members")


def test_a_studio_goes_from_its_roster_through_consent_and_cards_to_its_erasure(demo, visit):
    owner = steps.new_studio(visit, demo, "Test studio")
    asked = agreeing(owner)
    import_with_corrections(owner)

    links = steps.consent_links(owner)
    seen(owner, f"may record {MARKUP}")
    steps.give_consent(visit, links[0])
    owner.reload()
    seen(owner, "Yes to recording. Answered by Parent Älder through a link from staff")
    use_a_card(owner, visit(demo.url))
    (invitation,) = steps.invitation_links(owner)
    be_a_guardian(steps.join(visit, invitation))
    edit_a_member(owner)

    go(owner, "Studio")
    expect(owner.get_by_label("Days to keep homework videos")).to_have_value("14")
    submit(owner, "Save", {"Days to keep takes": "365"})
    seen(owner, "Saved.")
    assert "every take and audit entry older than 365 days" in asked[-1]
    go(owner, "Audit log")
    seen(owner, "Set takes to be kept for 365 days")
    expect(owner.get_by_text("=1+1")).to_have_count(0)
    owner.get_by_label("Show").select_option(label="Downloads")
    expect(owner.locator("tbody tr")).to_have_text([re.compile("Parent Älder.*Downloaded: An export")])

    go(owner, "Export and erasure")
    seen(owner, "The whole studio")
    steps.erase(owner, "Test studio")
    arrive(owner, "Sign in")


@pytest.fixture
def connect(tmp_path):
    """Runs a pairing command, and then the rig, with films for cameras."""
    agents, state = [], ["--state", tmp_path / "state"]

    def connect(command):
        films = studio.film(tmp_path / "films", studio.hands_down(duration_s=1))
        subprocess.run([*EIGHTCOUNT, *shlex.split(command)[1:], *state], check=True)
        agents.append(subprocess.Popen([*EIGHTCOUNT, "edge", "connect", films, *state]))

    yield connect
    for agent in agents:
        agent.terminate()
        agent.wait()


def test_a_rig_is_paired_aimed_and_removed_and_its_preview_runs_only_while_open(demo, visit, connect):
    teacher = {"name": "Teacher", "role": "teacher", "email": "teacher@example.org"}
    teacher_id = demo.owner.post("/api/members", json=teacher).json()["member_id"]
    page = steps.join(visit, demo.owner.post(f"/api/members/{teacher_id}/invitation").json()["url"])
    agreeing(page)
    go(page, "Rigs")
    submit(page, "Add the rig", {"Name": "Hall"})
    connect(copied(page, "Run this on the rig's computer"))
    expect(page.get_by_text("2 of 2 cameras working · Not calibrated")).to_be_visible(timeout=60_000)
    check_accessible(page)

    pictures = []
    page.on("request", lambda request: "/preview" in request.url and pictures.append(request))
    press(page, "Hall")
    seen(page, "Not calibrated yet")
    assert not pictures
    press(page, "Aim the cameras")
    expect(page.get_by_role("img", name="What door sees now")).not_to_have_js_property("naturalWidth", 0)
    seen(page, "never stored")
    press(page, "Close the preview")
    page.wait_for_timeout(300)
    pictures.clear()
    page.wait_for_timeout(1200)
    assert not pictures

    demo.owner.put(
        f"/api/rigs/{page.url.rpartition('/')[2]}/cameras", json={"cameras": json.loads(rig_json(studio.RIG))}
    )
    page.reload()
    expect(page.get_by_role("img", name="door is 4.2 m from the middle")).to_be_visible()
    submit(page, "Rename", {"Name": "Main hall"})
    arrive(page, "Main hall")
    seen(page, "Calibrated less than a day ago")
    submit(page, "Start the walk", {"Your height in centimetres": "170"})
    expect(page.locator(".rig-walk p")).not_to_have_text("Step onto the floor.", timeout=30_000)
    check_accessible(page)
    for step in ("Back to the rig", "Remove the rig"):
        press(page, step)
    arrive(page, "Rigs")
    expect(page.get_by_text("Main hall")).to_have_count(0)
    actions = [each["action"] for each in demo.owner.get("/api/studio/audit?kind=view").json()["entries"]]
    assert actions.count("What one camera sees now. It is never stored") == 1
