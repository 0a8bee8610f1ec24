import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.avatar.models import glb, mannequin
from tests.servers import wait_until
from tests.web.accessibility import check_accessible
from tests.web.steps import arrive, check_fit, press, told

SCORE = re.compile(r"\d\.\d|\d ?(%|ms|°|cm)")


def figure_pixels(page):
    """Where the right half of the stage is orange, and where it is bright."""
    picture = cv2.imdecode(np.frombuffer(page.locator("canvas").screenshot(), np.uint8), cv2.IMREAD_COLOR)
    blue, green, red = picture[45:, picture.shape[1] // 2 :].astype(int).transpose(2, 0, 1)
    return (red - blue > 110) & (green > 100), green > 120


def test_a_dancer_reviews_a_take_hides_the_numbers_and_goes_on_to_practise(demo, visit):
    page = visit(demo.dancer_link)

    def takes():
        return page.evaluate("fetch('/api/takes').then((reply) => reply.json())")["takes"]

    wait_until(lambda: all(each["state"] == "reviewed" for each in takes()), "the demo's reviews")
    take = next(each for each in takes() if each["whole"])
    page.goto(f"{demo.url}/#/takes/{take['take_id']}")
    headings = page.locator(".opening h2")
    expect(headings).to_have_text([re.compile("What (went well|got better)"), re.compile("One thing|What next")])
    expect(page.locator(".radar-legend")).to_contain_text("Last take")
    expect(page.locator(".overall strong")).to_have_text(f"{take['overall']:.1f}")
    check_fit(page)
    check_accessible(page)

    page.get_by_role("switch", name="Show numbers").click()
    expect(page.locator(".overall strong")).to_have_text(re.compile("Great|Good|Growing"))
    for part in (".strength", ".fix .headline", ".scores", ".timeline", ".caption"):
        assert not SCORE.search(page.locator(part).aria_snapshot())
    check_accessible(page)
    first, last = demo.owner.get(f"/api/takes/{take['take_id']}/replay").json()["payload"]["weakest_counts"]
    practise = page.get_by_role("link", name="Practise the weakest counts slowly")
    expect(practise).to_have_attribute("href", f"#/dance/{take['lesson_id']}/{first}-{last}/50")

    press(page, "Back to the lesson")
    expect(page.locator(".score").first).to_have_text(re.compile("Great|Good|Growing"))
    assert not SCORE.search(page.locator(".progress").aria_snapshot())
    expect(page.locator(".takes-heading")).to_contain_text("weeks")
    page.get_by_role("switch", name="Show numbers").click()
    expect(page.locator(f"[href$='{take['take_id']}'] .score")).to_have_text(f"{take['overall']:.1f}")
    check_accessible(page)


def test_a_teacher_uploads_an_avatar_sees_it_stand_and_goes_back(demo, visit):
    owner = {"authorization": demo.owner.headers["authorization"]}
    page = visit(
        f"{demo.url}/#/avatar", init_script="", viewport={"width": 640, "height": 640}, extra_http_headers=owner
    )
    arrive(page, "Avatar")
    _, standard = figure_pixels(page)

    def upload(name, content):
        page.get_by_label("Model").set_input_files({"name": name, "mimeType": "model/gltf-binary", "buffer": content})
        press(page, "Upload and use")

    upload("dancer.fbx", b"Kaydara FBX Binary")
    told(page, "dancer.fbx: it is not a glTF model. Export it as")
    # In centimetres, z up and facing away, with its arms half down.
    upload("boxes.glb", glb(*mannequin(scale=100, turn_deg=(180, 90), arms_down_deg=45)))
    told(page, "boxes.glb, with 228 triangles")
    check_accessible(page)
    orange, boxes = figure_pixels(page)
    assert not orange.any()
    assert 0.1 < boxes.sum() / standard.sum() < 0.8
    (top, foot), (usual_top, usual_foot) = (np.nonzero(each)[0][[0, -1]] for each in (boxes, standard))
    assert foot == pytest.approx(usual_foot, abs=8)
    assert foot - top == pytest.approx(usual_foot - usual_top, rel=0.15)
    press(page, "Mark an arm, as a review does")
    page.wait_for_timeout(300)
    # Facing us, a left arm is on our right.
    assert np.nonzero(figure_pixels(page)[0])[1].mean() > np.nonzero(boxes)[1].mean() + 10

    press(page, "Go back to the standard figure")
    expect(page.get_by_text("The standard figure", exact=True)).to_be_visible()
