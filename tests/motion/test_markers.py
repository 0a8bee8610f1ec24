"""TRC and C3D, and the names, units and axes that any list of points may use."""

import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from eightcount.errors import BadInputError
from eightcount.motion.files import read_dancers, read_motion
from eightcount.motion.skeleton import Joint
from tests.motion.figures import FPS, assert_same_dance, dance, save_npz, save_text, trc_text, write_c3d

PARTS = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"]
SETS = {
    "MediaPipe": ("{side}_{part}", "shoulder elbow wrist hip knee ankle foot_index"),
    "OpenPose": ("{S}{part}", "Shoulder Elbow Wrist Hip Knee Ankle BigToe"),
    "Kinect": ("{part}{Side}", "Shoulder Elbow Wrist Hip Knee Ankle Foot"),
    "Mixamo": ("mixamorig{Side}{part}", "Arm ForeArm Hand UpLeg Leg Foot ToeBase"),
    "Plug-in Gait": ("Ada:{S}{part}", "SHO ELB WRA+WRB HJC KNE+KNM ANK+MED TOE"),
    "CAST": ("Ada_{S}_{part}", "SAE HLE+HME RSP+USP FTC FLE+FME FAL+TAM FM1+FM5"),
    "OpenSim": ("{S}.{part}", "Acromium Elbow Wrist.Med+Wrist.Lat HJC Knee.Lat+Knee.Med Ankle.Lat+Ankle.Med Toe.Tip"),
    "OpenCap": ("{S}_{part}_study", "shoulder lelbow+melbow lwrist+mwrist HJC knee+mknee ankle+mankle toe"),
}


@pytest.fixture
def read(tmp_path):
    return lambda text: read_motion(save_text(tmp_path / "take.trc", text))


def transformed(joints, matrix):
    return {name: points @ np.transpose(matrix) for name, points in joints.items()}


@pytest.mark.parametrize("name", SETS)
def test_each_marker_set_gives_the_same_joints(read, name):
    pattern, labels = SETS[name]
    joints = {name: points for name, points in dance().items() if name != "nose"}
    markers = {"box:corner": np.ones((30, 3))}
    for joint, points in joints.items():
        side = {"l": "Left", "r": "Right"}[joint[0]]
        pair = labels.split()[PARTS.index(joint[2:])].split("+")
        for part, shift_m in zip(pair, (0.04, -0.04) if len(pair) == 2 else (0,), strict=True):
            markers[pattern.format(Side=side, side=side.lower(), S=side[0], part=part)] = points + shift_m
    assert_same_dance(read(trc_text(markers)), joints)


def test_a_medial_marker_taken_off_after_calibration_does_not_lose_the_joint(read):
    medial = dance()["l_knee"] + 0.1
    medial[3:] = np.nan
    assert_same_dance(read(trc_text(dance() | {"LKNM": medial})), dance())


@pytest.mark.parametrize("forward", [1, -1])
def test_hips_lie_behind_and_below_the_front_of_the_pelvis_in_either_handedness(read, forward):
    still = {"LASI": (0.125, 1, 0.1), "RASI": (-0.125, 1, 0.1), "SACR": (0, 1, -0.1)}
    still |= {"LKNE": (0.1, 0.5, 0), "RKNE": (-0.1, 0.5, 0)}
    motion = read(trc_text({name: np.tile(point, (3, 1)) * (1, 1, forward) for name, point in still.items()}))
    assert motion.joints_m[0, Joint.L_HIP] == pytest.approx([0.09, 0.925, 0.0525 * forward])


@pytest.mark.parametrize(("unit", "scale"), [("m", 1), ("cm", 100), ("mm", 1), ("m", 1000), ("", 100), ("MM", 1000)])
def test_units_are_as_stated_unless_the_body_says_otherwise(read, unit, scale):
    assert_same_dance(read(trc_text(dance(), unit=unit, scale=scale)), dance())


def test_a_small_child_keeps_their_size(read):
    child = transformed(dance(), np.eye(3) * 0.55)
    assert_same_dance(read(trc_text(child)), child)


@pytest.mark.parametrize(("axis", "degrees"), [("x", 90), ("x", -90), ("x", 180), ("z", 90), ("z", -90)])
def test_any_up_axis_becomes_y(read, axis, degrees):
    assert_same_dance(
        read(trc_text(transformed(dance(), Rotation.from_euler(axis, degrees, degrees=True).as_matrix()))), dance()
    )


def test_a_tilted_sensor_and_a_dancer_lying_on_the_floor_are_left_alone(read):
    tilted = transformed(dance(), Rotation.from_euler("x", 50, degrees=True).as_matrix())
    assert_same_dance(read(trc_text(tilted)), tilted)
    lying = transformed(dance(), [[1, 0, 0], [0, 0, 0.3], [0, -1, 0]])
    lying = {name: points + np.array([0, 0.15, 1]) for name, points in lying.items()}
    assert_same_dance(read(trc_text(lying)), lying)


def test_left_stays_left_in_left_handed_axes(read):
    assert_same_dance(read(trc_text(transformed(dance(), np.diag([1, 1, -1])))), dance())


def test_an_upper_body_is_usable_and_one_arm_is_not(tmp_path):
    upper = {name: points for name, points in dance().items() if name[2:] in ("shoulder", "elbow", "wrist")}
    assert_same_dance(read_motion(save_npz(tmp_path / "a.npz", upper)), upper)
    with pytest.raises(BadInputError, match="no usable skeleton"):
        read_motion(save_npz(tmp_path / "a.npz", {name: upper[name] for name in upper if name[0] == "l"}))


def test_two_people_are_named_in_the_refusal(read):
    couple = {f"{subject}:{name}": points for subject in ("Lead", "Follow") for name, points in dance().items()}
    with pytest.raises(BadInputError, match=r"2 people \('Lead', 'Follow'\)"):
        read(trc_text(couple))


@pytest.mark.parametrize(
    "save", [write_c3d, lambda path, markers: save_text(path.with_suffix(".trc"), trc_text(markers))]
)
def test_everyone_in_a_file_is_read_onto_one_floor(tmp_path, save):
    people = {"Lead": dance(), "Follow": {name: points * 0.8 + (1, 0, 0) for name, points in dance().items()}}
    markers = {f"{subject}:{name}": people[subject][name] for name in dance() for subject in people}
    dancers = read_dancers(save(tmp_path / "couple.c3d", markers))
    assert [dancer.name for dancer in dancers] == ["Lead", "Follow"]
    for dancer in dancers:
        assert_same_dance(dancer.motion, people[dancer.name])


def test_blank_zero_and_huge_cells_hide_one_marker_and_shift_no_other(read):
    written, expected = dance(), dance()
    for name, frame, fill in (("l_elbow", 3, np.nan), ("r_toe", 4, np.nan), ("l_knee", 5, 0), ("nose", 6, 9999.999)):
        written[name][frame], expected[name][frame] = fill, np.nan
    assert_same_dance(read(trc_text(written)), expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\n", "\r\n\r\n"),
        lambda text: "\ufeffTuesday class\n" + text.upper(),
    ],
)
def test_a_table_saved_another_way_reads_the_same_with_unrounded_times(read, change):
    motion = read(change(trc_text(dance())))
    assert_same_dance(motion, dance())
    np.testing.assert_allclose(motion.times_s, np.arange(30) / FPS)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("60\t60\t30", "60\t60\t90", "ends after 30 of the 90"),
        ("60\t60\t30", "60\t60\t99999", "15 minutes"),
        ("60\t60\t30", "0\t60\t30", "frame rate"),
        ("\t0.050\t", "\tsoon\t", "line 10 has 'soon'"),
        ("Frame#", "Row", "no row that starts with Frame#"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(read, old, new, cause):
    with pytest.raises(BadInputError, match=cause):
        read(trc_text(dance()).replace(old, new))


@pytest.mark.parametrize("point_scale", [-1.0, 0.1])
def test_c3d_in_floats_or_integers_is_read_with_hidden_markers_unseen(tmp_path, point_scale):
    joints = dance()
    joints["r_wrist"][4:9] = np.nan
    motion = read_motion(write_c3d(tmp_path / "a.C3D", joints, point_scale=point_scale))
    assert_same_dance(motion, joints, atol=2e-4)
    assert motion.fps == pytest.approx(FPS)


def test_c3d_without_analog_channels_may_state_any_analog_rate(tmp_path):
    path = write_c3d(tmp_path / "a.c3d", dance())
    content = bytearray(path.read_bytes())
    struct.pack_into("<H", content, 18, 1)  # the header's analog samples per frame
    path.write_bytes(content)
    assert_same_dance(read_motion(path), dance())


def test_c3d_longer_than_its_header_can_count_is_read_to_the_end(tmp_path):
    legs = {name: points for name, points in dance(64).items() if name[2:] in ("hip", "knee")}
    path = write_c3d(tmp_path / "a.c3d", legs)
    content = bytearray(path.read_bytes())
    struct.pack_into("<H", content, 8, 0xFFFF)  # the header's last frame
    path.write_bytes(content + content[-64 * 4 * 16 :])
    assert_same_dance(read_motion(path), {name: np.tile(points, (2, 1)) for name, points in legs.items()})


def test_joint_centres_under_a_prefix_of_their_own_are_not_a_second_person(read):
    legs = [name for name in dance() if name[2:] in ("hip", "knee")]
    markers = {name: points + 0.05 * (name in legs) for name, points in dance().items()}
    assert_same_dance(read(trc_text(markers | {f"V_{name}_JC": dance()[name] for name in legs})), dance())
