"""A couple's review, labels and levels in the app. The couples are synthetic, and so are their levels."""

import time

import httpx
import pytest
from playwright.sync_api import expect

from eightcount.demo.salsa import Style, salsa_couple
from eightcount.motion.files.npz import npz_bytes
from tests.web.accessibility import check_accessible
from tests.web.steps import arrive, press, told
from tests.web.studio_steps import PASSWORD

BEGINNER, ADVANCED = Style(uneven_s=0.06, step_m=0.36), Style(uneven_s=0.01, step_m=0.22)
LATE_ON_1 = Style(late_s=(0.15, 0.04, 0.04, 0.04), step_m=0.36)
PAIR = "<b>Child 8a and <b>Child 8b"


def sent(reply):
    return reply.raise_for_status().json()


@pytest.fixture(scope="module")
def guardian(demo):
    fields = {"name": "Guardian of many", "role": "guardian", "email": "couples@example.org"}
    member_id = sent(demo.owner.post("/api/members", json=fields))["member_id"]
    token = sent(demo.owner.post(f"/api/members/{member_id}/invitation", json={}))["token"]
    with httpx.Client(base_url=demo.url, trust_env=False) as client:
        signed_in = sent(client.post("/auth/password", json={"token": token, "password": PASSWORD}))
        client.headers["authorization"] = f"Bearer {signed_in['token']}"
        yield member_id, client


@pytest.fixture(scope="module")
def couples(demo, guardian):
    """Seven have a level, the eighth is a beginner still to be labelled, and the last do not allow training."""
    owner, (guardian_id, family) = demo.owner, guardian
    styles = [(ADVANCED, ADVANCED), (BEGINNER, BEGINNER)] * 4 + [(Style(step_m=0.36), LATE_ON_1)]
    ids = []
    for number, pair in enumerate(styles):
        ids.append(sent(owner.post("/api/rehearsals", json={"source": "files", "bpm": 160}))["rehearsal_id"])
        for file, motion in enumerate(salsa_couple(*pair, seed=number)[:2], start=1):
            owner.put(f"/api/rehearsals/{ids[-1]}/files/{file}", content=npz_bytes(motion)).raise_for_status()
        sent(owner.post(f"/api/rehearsals/{ids[-1]}/submit", json={"file_names": ["a.npz", "b.npz"]}))
    for number, rehearsal_id in enumerate(ids):
        matches = []
        for track, letter in enumerate("ab", start=1):
            child = {"name": f"<b>Child {number}{letter}", "role": "student", "guardian_ids": [guardian_id]}
            dancer_id = sent(owner.post("/api/members", json=child))["member_id"]
            consent = {"recording": True, "training": number < 8}
            sent(family.put(f"/api/members/{dancer_id}/consent", json={"consent": consent}))
            matches.append({"track": track, "dancer_id": dancer_id})
        while sent(owner.get(f"/api/rehearsals/{rehearsal_id}"))["state"] == "tracking":
            time.sleep(0.1)
        matching = {"matches": matches, "leader_id": matches[0]["dancer_id"]}
        sent(owner.post(f"/api/rehearsals/{rehearsal_id}/match", json=matching))
        if number < 7:
            label = {"sequence": "basics", "level": "beginner" if number % 2 else "advanced"}
            sent(owner.put(f"/api/couples/{rehearsal_id}/label", json=label))
    return ids


def opened(visit, demo, client, place, **options):
    return visit(
        f"{demo.url}/#/{place}", extra_http_headers={"authorization": client.headers["authorization"]}, **options
    )


def test_a_teacher_reads_a_review_labels_and_trains_and_then_a_family_sees_a_level(visit, demo, couples, guardian):
    page = opened(visit, demo, demo.owner, "couples")
    expect(page.get_by_role("group", name=PAIR).get_by_label("Level")).to_be_disabled()
    press(page, PAIR)
    arrive(page, PAIR)
    told(page, "The follower steps late on 1, by about 150 ms.")
    steps = page.get_by_role("list", name="Follower").get_by_role("listitem")
    expect(steps).to_have_text(["On 1Late+150 ms", "On 3On time+40 ms", "On 5On time+40 ms", "On 7On time+40 ms"])
    expect(page.get_by_role("row", name="lag on 1").get_by_role("cell")).to_have_count(4)
    expect(page.get_by_role("heading", name="Level", exact=True)).to_have_count(0)
    press(page, "All 27 features")
    expect(page.locator(".couple-eights tbody tr")).to_have_count(27)
    expect(page.get_by_role("row", name="follower's left foot travels").get_by_role("cell").nth(1)).to_contain_text(
        "0.7"
    )
    check_accessible(page)

    page.go_back()
    press(page, "Train")
    told(page, "There are 3 beginner, 0 intermediate, 4 advanced")
    page.get_by_role("group", name="Child 7a").get_by_label("Level").select_option("Beginner")
    told(page, "Labels have changed since")
    press(page, "Train again")
    expect(page.get_by_text("In use:")).to_contain_text("100% of couples that it had not seen", timeout=60_000)
    page.get_by_text("Right on couples left out of training").click()
    expect(page.get_by_role("region", name="get mixed up").get_by_role("cell")).to_have_text(["4", "0", "0", "4"])
    told(page, "What tells the levels apart")
    check_accessible(page)

    family = opened(visit, demo, guardian[1], "family")
    press(family, "Dances with a partner")
    press(family, PAIR)
    told(family, "most like the studio's beginner couples in basics")
    expect(family.get_by_text("Your label")).to_have_count(0)
    check_accessible(family)
