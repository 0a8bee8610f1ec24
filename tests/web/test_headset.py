"""The headset's app in Chromium with an emulated headset, against `eightcount up --demo`. The dancing is synthetic."""

import json
import re

import cv2
import numpy as np
import pytest

from eightcount.rig.camera_files import rig_json
from tests.rig.scenes import ring
from tests.servers import wait_until
from tests.web.accessibility import check_accessible
from tests.web.steps import arrive, submit, told
from tests.web.wearer import GUIDANCE, TINY, FilmedFloor, Wearer, emulator, running_rig

LESSON, RIG = "Demo: the first two eights", "Demo rig"
CAMERAS = ring(-35, 40, distance_m=4.5)


@pytest.fixture
def wearing(demo, visit):
    """A new member, signed in by their invitation, at a page of the headset's."""

    def wearing(role, address, **options):
        name = f"{role}{len(demo.owner.get('/api/members').json()['members'])}"
        member = {"name": name, "role": role, "minor": False, "email": f"{name}@example.org"}
        member_id = demo.owner.post("/api/members", json=member).json()["member_id"]
        link = demo.owner.post(f"/api/members/{member_id}/invitation").json()["url"]
        page = visit(link, init_script=emulator(), viewport=TINY)
        submit(page, "Save and sign in", {"New password": "a long password for a test"})
        arrive(page, "Lessons")
        page.goto(f"{demo.url}/#/{address}")
        told(page, "Enter VR")
        wearer = Wearer(page, **options)
        wearer.takes = lambda: demo.owner.get("/api/takes", params={"dancer_id": member_id}).json()["takes"]
        return wearer

    return wearing


@pytest.fixture
def calibrated(demo):
    [rig] = [each for each in demo.owner.get("/api/rigs").json()["rigs"] if each["name"].startswith(RIG)]
    demo.owner.put(f"/api/rigs/{rig['rig_id']}/cameras", json={"cameras": json.loads(rig_json(CAMERAS))})


def own_hand_travel_m(wearer):
    """Over a second, of the avatar on the wearer's body."""
    script = """async () => {
        const [body] = wearer.shown((each) => each.reflected), places = [];
        const hand = body.own.getObjectByProperty("isSkinnedMesh", true).skeleton.bones.find(
            (bone) => bone.userData.tag?.bone === "l_hand");
        for (let frame = 0; frame < 12; frame++) await wearer.wait(1), places.push(hand.position.clone());
        return Math.max(...places.map((place) => place.distanceTo(places[0])));
    }"""
    return wearer.do(script)


@pytest.mark.usefixtures("calibrated")
def test_two_headsets_go_from_practice_to_their_own_reviews_and_loops_by_controller_and_by_hand(demo, wearing):
    both = controller, hand = wearing("student", "headset"), wearing("student", "headset", hands=True)
    check_accessible(controller.page)
    controller.enter(2.0, 1.5, -0.7)
    hand.enter(-0.6, -3.0, 2.0, "Enter with pass-through")
    controller.press(RIG, LESSON)
    hand.press(RIG, LESSON, by="poke")
    for wearer in both:
        assert wearer.is_aligned()
        wearer.press_nothing()

    controller.press("Move teacher")
    spot = {"x": 1.0, "y": 0.0, "z": 1.5}
    controller.do("spot => wearer.press(spot)", spot)
    teacher = "wearer.shown(each => each.track)[0].getWorldPosition(wearer.vector()).toArray()"
    assert controller.do(teacher) == pytest.approx(list(spot.values()), abs=0.02)

    controller.press("Get scored")
    controller.reads('"counts":"1\N{EN DASH}4"')
    assert "Pause" not in controller.sees()
    assert '"counts"' not in hand.sees()
    assert own_hand_travel_m(controller) > 0.1 > 0.01 > own_hand_travel_m(hand)
    hand.press("Get scored")
    hand.reads('"counts":"1\N{EN DASH}4"')

    for wearer in both:
        wearer.reads("One thing to work on")
        [take] = wearer.takes()
        # Not `whole`, which sound that stutters on a busy machine can spoil.
        review = demo.owner.get(f"/api/takes/{take['take_id']}").json()["review"]
        assert [segment["not_scored"] for segment in review["segments"]] == 4 * [None]
        assert f"Overall: {take['overall']:.1f}" in wearer.sees()
        first, last = demo.owner.get(f"/api/takes/{take['take_id']}/replay").json()["payload"]["weakest_counts"]
        wearer.press("Overlaid")
        eyes = np.array_split(cv2.imdecode(np.frombuffer(wearer.picture(), np.uint8), cv2.IMREAD_COLOR), 2, axis=1)
        assert min(eye.std() for eye in eyes) > 20
        assert not np.array_equal(*eyes)

        wearer.press("Loop counts")
        panel = wearer.call_panel()
        assert f"Looping counts {first}\N{EN DASH}{last}" in panel
        assert '"label":"0.5\N{MULTIPLICATION SIGN}","isOn":true' in panel
        wearer.reads(f'"Count {first}"')
        wearer.page.goto(f"{demo.url}/#/lessons")
        wearer.until("!wearer.xr.activeSession")
        assert 20 < max(frame["calls"] for frame in wearer.do("wearer.frames")) < 100


@pytest.mark.usefixtures("calibrated")
def test_the_room_stays_aligned_through_recentring_twice_and_leaving_and_coming_back(wearing):
    wearer = wearing("student", "headset")
    wearer.enter(1.0, -2.0, 0.5)
    wearer.press(RIG, LESSON, by="tap")
    assert wearer.is_aligned()

    for tells_where, yaw in ((True, 2.5), (False, -1.0), (True, 0.3)):
        # The cameras are kept from helping: the wearer has left the synthetic dancer standing.
        error_m = wearer.do(f"""async () => {{
            Object.assign(wearer, {{ followsBody: false, head: {{ x: {yaw}, y: 1.6, z: 4, yaw: {yaw} }} }});
            await wearer.wait();
            wearer.recentre({json.dumps(tells_where)});
            await wearer.wait();
            const error_m = wearer.error_m();
            wearer.followsBody = true;
            return error_m;
        }}""")
        assert error_m < 0.03
        assert wearer.is_aligned()

    wearer.press_nothing()
    wearer.press("Settings", "Stage", "Leave VR")
    wearer.until("!wearer.xr.activeSession")
    wearer.enter(-2.2, 3.0, 1.0)
    wearer.press("Back")
    assert wearer.is_aligned()

    wearer.do("Object.assign(wearer, { followsBody: false, head: { ...wearer.head, z: 4 } }), 0")
    wearer.reads("Step back inside the blue line")
    # A figure's bounds are those of its rest pose, so culling by them would make a dancer who travels vanish.
    assert set(wearer.do("wearer.shown(each => each.isSkinnedMesh).map(each => each.frustumCulled)")) == {False}


def test_a_walk_behind_the_guide_finds_the_cameras_which_are_then_moved_undone_and_saved(demo, wearing, tmp_path):
    floor = FilmedFloor(CAMERAS, walk_s=10)
    with running_rig(demo, tmp_path, floor) as rig_id:
        teacher = wearing("teacher", f"headset/calibrate/{rig_id}")
        check_accessible(teacher.page)
        teacher.do("wearer.frame_ms = 20")
        teacher.enter(0.8, 1.0, -2.0, "Enter with pass-through")
        wait_until(lambda: "Connecting" not in teacher.sees(), "the rig")
        teacher.press("Start the walk")
        teacher.follow_guide(floor)
        teacher.reads(GUIDANCE)
        teacher.do("wearer.recentre(true)")
        teacher.reads("Good calibration")

        stands = (
            "wearer.shown(each => each.stands)[0].stands.map(({ model }) => model.getWorldPosition(wearer.vector()))"
        )
        np.testing.assert_allclose(teacher.really_m(stands), CAMERAS.centres_m, atol=0.1)

        wait_until(lambda: floor.rig, "the calibration")
        solved = floor.rig
        lift = f"""async ([camera, by_m]) => {{
            await wearer.aim({stands}[camera]);
            await wearer.squeeze(1);
            wearer.xr.controllers.right.position.y += by_m;
            await wearer.wait();
            await wearer.squeeze(0);
        }}"""
        teacher.do(lift, [0, 0.2])
        teacher.do(lift, [1, 0.5])
        teacher.reads("cam1: moved 50 cm")
        teacher.press("Undo")
        assert re.findall(r"cam\d: moved \d+", teacher.sees()) == ["cam0: moved 20"]
        teacher.press("Save")
        teacher.reads("Saved as version 2")
        wait_until(lambda: floor.rig is not solved, "the new version")
    np.testing.assert_allclose(floor.rig.centres_m - solved.centres_m, [[0, 0.2, 0], [0, 0, 0]], atol=0.002)
    np.testing.assert_allclose(floor.rig.cameras[0].rotation, solved.cameras[0].rotation, atol=1e-4)
