from dataclasses import replace

import numpy as np
import pytest

from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint
from eightcount.rig.cast import choose_dancers
from eightcount.rig.live_filter import LiveFilter
from eightcount.rig.matching import match_people
from tests.rig.stage import Floor, bystander, dancer, error_mm, make_rig, reflected, sighting

TIMES_S = np.arange(114) / 30


def errors_mm(floor, people):
    """For each body, against each person."""
    return np.array([[error_mm(m.joints_m, person(TIMES_S)) for person in people] for m in floor.motions(TIMES_S)])


def test_four_dancers_in_uniform_and_in_unison_are_matched_across_two_cameras():
    places_m = [(-1.4, -0.6), (-0.5, 0.6), (0.5, 0.5), (1.5, -0.7)]
    people_m = [dancer(at_m=at_m)(np.array([1.0]))[0] for at_m in places_m]
    matches = match_people([sighting(camera, each, 1.0) for camera in make_rig().cameras for each in people_m])
    assert len(matches) == 4
    assert all(min(error_mm(match.joints_m, each) for match in matches) < 30 for each in people_m)


def test_two_strangers_each_in_one_camera_make_nobody():
    first, second = make_rig().cameras
    one_m, other_m = dancer()(np.array([1.0]))[0], bystander(at_m=(1.5, -1.5))(np.array([1.0]))[0]
    assert match_people([sighting(first, one_m, 1.0), sighting(second, other_m, 1.0)]) == []


def test_dancers_dressed_alike_keep_their_identities_as_one_passes_behind_the_other():
    people = [dancer(at_m=(-1.2, 0.35), speed_m_s=(0.6, 0)), dancer(at_m=(1.2, -0.35), speed_m_s=(-0.6, 0))]

    def hidden(who, seen):
        start_s = {"cam0": 1.3, "cam1": 2.2}[seen.camera.name]
        return None if who == 1 and start_s < seen.time_s < start_s + 0.5 else seen

    errors = errors_mm(Floor(make_rig()).run(people, 0, 4, alter=hidden), people)
    assert sorted(errors.argmin(axis=1)) == [0, 1]
    assert errors.min(axis=1).max() < 20


@pytest.mark.parametrize(("shade", "bodies"), [(0.0, 1), (40.0, 2)])
def test_whoever_comes_back_is_known_by_their_clothes_and_a_stranger_is_not(shade, bodies):
    floor = Floor(make_rig()).run([dancer()], 0, 1).run([], 1, 3).run([dancer(at_m=(0.5, 0))], 3, 4, shades=[shade])
    assert len(floor.motions(TIMES_S)) == bodies


def test_a_passer_by_who_takes_over_one_camera_leaves_a_gap_and_is_not_spliced_in():
    passer_m = bystander(at_m=(-0.9, 1.2))(np.zeros(1))[0]

    def blocked(_, seen):
        in_the_way = seen.camera.name == "cam0" and 1.5 < seen.time_s < 2.5
        return sighting(seen.camera, passer_m, seen.time_s, shade=40) if in_the_way else seen

    (motion,) = Floor(make_rig()).run([dancer()], 0, 4, alter=blocked).motions(TIMES_S)
    assert not motion.seen[50:70].any()
    assert motion.seen[80:].mean() > 0.99
    assert error_mm(motion.joints_m, dancer()(TIMES_S)) < 15


@pytest.mark.parametrize(
    ("cameras", "from_s", "to_s"), [(["cam1"], 1, 3), (["cam0", "cam1"], 1, 1.4), (["cam0", "cam1"], -1, 0.3)]
)
def test_left_and_right_are_repaired(cameras, from_s, to_s):
    def exchanged(_, seen):
        return seen.relabelled() if seen.camera.name in cameras and from_s < seen.time_s < to_s else seen

    assert errors_mm(Floor(make_rig()).run([dancer()], 0, 4, alter=exchanged), [dancer()]).item() < 15


def test_legs_exchanged_in_a_side_view_are_repaired():
    legs = np.where(np.arange(33) >= Joint.L_KNEE, LEFT_RIGHT_SWAP, np.arange(33))

    def striding(times_s):
        joints_m = bystander()(times_s)
        joints_m[:, Joint.L_KNEE :: 2, 2] += 0.2
        return joints_m

    def exchanged(_, seen):
        return seen.relabelled(legs) if seen.camera.name == "cam1" and 1 < seen.time_s < 1.5 else seen

    (motion,) = Floor(make_rig(20, 90)).run([striding], 0, 2, alter=exchanged).motions(TIMES_S[:55])
    assert error_mm(motion.joints_m[30:45], striding(TIMES_S[30:45])) < 15


def test_a_reflection_is_marked_and_never_takes_the_place_of_the_dancer():
    real = dancer(at_m=(0, 0.3))
    floor = Floor(make_rig()).run([reflected(real, -0.8), real], 0, 2)
    assert {body.is_reflection: body.joints_at(2)[Joint.NOSE, 2] > -0.8 for body in floor.roster.bodies} == {
        True: False,
        False: True,
    }
    (own,) = (body for body in floor.roster.bodies if not body.is_reflection)
    floor.run([], 2, 4).run([reflected(real, -0.8)], 4, 5)
    assert own in floor.roster.lost


def test_a_twin_dancing_in_unison_right_behind_is_no_reflection():
    floor = Floor(make_rig())
    for _ in floor.play([dancer(at_m=(0, 0.6)), dancer(at_m=(0, -0.9))], 0, 3):
        assert not any(body.is_reflection for body in floor.roster.bodies)
    assert len(floor.roster.bodies) == 2


def test_the_dancer_comes_before_someone_nearer_who_stands_still_and_a_distant_onlooker_is_left_out():
    people = [bystander(at_m=(0.2, 1.0)), dancer(at_m=(-0.6, -0.3)), bystander(at_m=(0, -7))]
    floor = Floor(make_rig(-20, 20)).run(people, 0, 2, shades=[0, 40, 80])
    assert len(floor.motions(TIMES_S)) == 3
    first, second = choose_dancers(floor.motions(TIMES_S), floor.rig)
    assert error_mm(first.joints_m, people[1](TIMES_S)) < 20
    assert error_mm(second.joints_m, people[0](TIMES_S)) < 20


def test_the_live_filter_lags_by_less_than_a_frame_with_cameras_taking_turns():
    cameras, true_m = make_rig().cameras, dancer()(TIMES_S)
    live, shown_m = LiveFilter(0.0, true_m[0]), []
    for frame, time_s in enumerate(TIMES_S):
        live.add(sighting(cameras[frame % 2], true_m[frame], time_s))
        shown_m.append(live.show(time_s))
    assert error_mm(np.array(shown_m), true_m) < min(25, error_mm(np.array(shown_m)[2:], true_m[:-2]))


def test_a_slow_cameras_sighting_counts_as_if_it_had_come_on_time():
    cameras, true_m = make_rig().cameras, dancer()(TIMES_S)
    seen = [sighting(cameras[frame % 2], true_m[frame], TIMES_S[frame]) for frame in range(30)]
    prompt, slow = LiveFilter(0.0, true_m[0]), LiveFilter(0.0, true_m[0])
    for each in seen:
        prompt.add(each)
    for each in sorted(seen, key=lambda each: each.time_s + 0.1 * (each.camera is cameras[1])):
        slow.add(replace(each))
    assert slow.joints_at(1.0) == pytest.approx(prompt.joints_at(1.0))


def test_a_dancer_found_again_in_a_shadow_gets_their_identity_back():
    floor = Floor(make_rig()).run([dancer()], 0, 1).run([], 1, 3).run([dancer()], 3, 3.1, shades=[20])
    assert [body.id for body in floor.roster.bodies] == [2]
    assert [body.id for body in floor.run([dancer()], 3.1, 5).roster.bodies] == [1]
