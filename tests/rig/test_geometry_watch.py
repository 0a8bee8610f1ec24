import numpy as np
import pytest

from eightcount.rig.alerts import CameraAlert
from eightcount.rig.geometry_watch import GeometryWatch
from tests.rig.stage import dancer, make_rig, sighting

KNOCK_RAD = np.radians(5)


def watch_for(watch, rig, real_cameras, start_s, end_s, person=None):
    times_s = np.arange(start_s, end_s, 0.3)
    for time_s, joints_m in zip(times_s, (person or dancer())(times_s), strict=True):
        pairs = zip(rig.cameras, real_cameras, strict=True)
        watch.add({own.name: sighting(own, joints_m, time_s, noise_px=2, filmed_by=real) for own, real in pairs}, 1)
    return watch.alert


@pytest.mark.parametrize("bearings_deg", [(-35, 35), (-18, 18), (-50, 0, 50, 140)])
@pytest.mark.parametrize("turn", ["tilt_rad", "pan_rad"])
def test_a_knocked_camera_is_named_and_the_alert_ends_when_it_is_put_back(bearings_deg, turn):
    rig = make_rig(*bearings_deg)
    watch = GeometryWatch(rig)
    knocked = [rig.cameras[0], rig.cameras[1].nudged(**{turn: KNOCK_RAD}), *rig.cameras[2:]]
    assert watch_for(watch, rig, rig.cameras, 0, 4) is None
    alert = watch_for(watch, rig, knocked, 4, 10)
    assert alert.kind == "knocked"
    # Two cameras cannot always tell which of them was panned, and then both are named.
    assert alert.cameras == ("cam1",) or (turn == "pan_rad" and alert.cameras == rig.names == ("cam0", "cam1"))
    assert watch_for(watch, rig, rig.cameras, 10, 16) is None


@pytest.mark.parametrize("bearings_deg", [(-35, 35), (-10, 70), (-50, 0, 50)])
def test_swapped_cameras_are_named_even_where_their_rays_still_meet(bearings_deg):
    rig = make_rig(*bearings_deg)
    alert = watch_for(GeometryWatch(rig), rig, [rig.cameras[1], rig.cameras[0], *rig.cameras[2:]], 0, 6)
    assert alert == CameraAlert("swapped", ("cam0", "cam1"))
    assert "cam0 and cam1" in alert.message


def test_a_dancer_who_steps_onto_a_box_raises_no_alert():
    rig = make_rig(-18, 18)
    watch = GeometryWatch(rig)
    watch_for(watch, rig, rig.cameras, 0, 4)
    assert watch_for(watch, rig, rig.cameras, 4, 12, lambda times_s: dancer()(times_s) + np.array((0, 0.3, 0))) is None
