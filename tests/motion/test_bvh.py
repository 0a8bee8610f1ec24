from itertools import permutations

import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion
from eightcount.motion.skeleton import Joint
from tests.motion.figures import FPS, assert_same_dance, bvh_text, dance, save_text

PARTS = ["collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"]
RIGS = {
    "Mixamo": ("mixamorig:{Side}{part}", "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase"),
    "Biovision and Xsens": ("{Side}{part}", "Collar Shoulder Elbow Wrist Hip Knee Ankle Toe"),
    "leg means hip": ("{Side}{part}", "Shoulder Arm ForeArm Hand Leg Shin Foot ToeBase"),
    "Biped": ("Bip01 {S} {part}", "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0"),
    "Unreal": ("{part}_{s}", "clavicle upperarm lowerarm hand thigh calf foot ball"),
    "Poser": ("{s}{part}", "Collar Shldr ForeArm Hand Thigh Shin Foot Toe"),
    "SMPL": ("m_avg_{S}_{part}", "Collar Shoulder Elbow Wrist Hip Knee Ankle Foot"),
    "Blender": ("{part}.{S}", "shoulder upper_arm forearm hand thigh shin foot toe"),
    "OptiTrack": ("Skeleton 001_{S}{part}", "Shoulder UArm FArm Hand Thigh Shin Foot Toe"),
}


@pytest.fixture
def read(tmp_path):
    return lambda text: read_motion(save_text(tmp_path / "take.BVH", text))


@pytest.mark.parametrize("rig", RIGS)
def test_each_rig_gives_the_same_joints(read, rig):
    pattern, names = RIGS[rig]

    def rename(name):
        if name[2:] not in PARTS:
            return name
        side = {"l": "Left", "r": "Right"}[name[0]]
        return pattern.format(Side=side, S=side[0], s=name[0], part=names.split()[PARTS.index(name[2:])])

    assert_same_dance(read(bvh_text(rename)), dance())


@pytest.mark.parametrize("order", ["".join(order) for order in permutations("XYZ")])
def test_every_rotation_order_agrees_with_scipy(read, order):
    assert_same_dance(read(bvh_text(order=order)), dance(order=order))


@pytest.mark.parametrize(
    "options", [{"all_positions": True}, {"twists": True}, *({"scale": scale} for scale in (1, 1000, 1 / 0.0254))]
)
def test_position_channels_twist_bones_and_units_change_nothing(read, options):
    assert_same_dance(read(bvh_text(**options)), dance())


def test_a_rig_in_no_real_unit_becomes_a_person_of_usual_size(read):
    joints_m = read(bvh_text(scale=17.7)).joints_m
    assert np.linalg.norm(joints_m[:, Joint.L_HIP] - joints_m[:, Joint.L_KNEE], axis=1) == pytest.approx(0.42, abs=0.02)


def test_a_long_take_keeps_every_frame_and_its_exact_rate(read):
    motion = read(bvh_text(frames=4200))
    assert_same_dance(motion, dance(4200))
    assert motion.fps == pytest.approx(FPS, rel=1e-9)


@pytest.mark.parametrize("frames", [1, 5])
def test_a_leading_t_pose_is_dropped_and_the_clock_kept(read, frames):
    motion = read(bvh_text(t_pose_frames=frames))
    assert_same_dance(motion, dance())
    assert motion.times_s[0] == pytest.approx(frames / FPS)


def test_a_dancer_who_waits_before_moving_keeps_those_frames(read):
    header, rows = bvh_text().split("0.016667\n")
    assert len(read(f"{header}0.016667\n{rows.splitlines(keepends=True)[0] * 5}{rows}").times_s) == 35


@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n\r\n"), ("\n{", " {"), (" ", "\t "), ("HIER", "\ufeffHIER")])
def test_layout_of_the_text_does_not_matter(read, old, new):
    assert_same_dance(read(bvh_text().replace(old, new)), dance())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Frames: 30", "Frames: 90", "ends after 30 of the 90"),
        ("Frames: 30", "Frames: 99999999999", "15 minutes"),
        ("0.016667", "0", "frame rate"),
        ("0.016667", "30", "frame rate"),
        ("0.016667\n", "0.016667\n1 2 3\n", "frame 1 is not"),
        ("Zrotation", "Wobble", "damaged"),
        ("JOINT l_", "JOINT bone", "no usable skeleton"),
        ("MOTION", "JOINT a\n{\nOFFSET 0 0 0\n" * 5000, "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_is_refused_with_its_cause(read, old, new, cause):
    with pytest.raises(BadInputError, match=cause):
        read(bvh_text().replace(old, new))


def test_two_skeletons_are_called_two_people(read):
    text = bvh_text()
    with pytest.raises(BadInputError, match="2 people"):
        read(text.replace("MOTION", text[text.index("ROOT") : text.index("MOTION")] + "MOTION"))
