import csv

import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion
from eightcount.motion.skeleton import JOINT_NAMES, Joint
from tests.motion.figures import save_text

# Unnamed markers, or one arm and a shoulder blade.
NO_SKELETON = {
    "c3d/Optotrak.c3d",
    "c3d/markers_analogs.c3d",
    "trc/markers.trc",
    "trc/test_file_06_2tab_one_space.trc",
}


def test_every_sample_file_is_an_upright_person_in_metres_or_has_no_skeleton(data):
    folder = data / "motion/formats"
    for row in csv.DictReader((folder / "index.csv").read_text().splitlines()):
        if row["file"] in NO_SKELETON:
            with pytest.raises(BadInputError, match="no usable skeleton"):
                read_motion(folder / row["file"])
            continue
        motion = read_motion(folder / row["file"])
        dropped = int(row["header_frames"]) - len(motion.times_s)
        if "salsa" in row["file"]:  # these open with a T-pose, smeared over a few frames
            assert 1 <= dropped <= 5
            assert np.nanmean(np.linalg.norm(motion.joints_m[1] - motion.joints_m[0], axis=1)) < 0.04
        else:
            assert dropped == 0, row
        assert motion.fps == pytest.approx(float(row["fps"])), row
        hip, knee = motion.joints_m[:, Joint.L_HIP], motion.joints_m[:, Joint.L_KNEE]
        assert 0.3 < np.nanmedian(np.linalg.norm(hip - knee, axis=1)) < 0.5, row
        assert 1.2 < np.nanmax(motion.joints_m[:, Joint.R_SHOULDER, 1]) < 1.7, row
        forward = np.cross(hip - motion.joints_m[:, Joint.R_HIP], (0, 1, 0))
        heel = Joint.L_HEEL if motion.seen[:, Joint.L_HEEL].any() else Joint.L_ANKLE
        foot = motion.joints_m[:, Joint.L_TOE] - motion.joints_m[:, heel]
        assert np.nanmedian((foot * forward).sum(axis=1)) > 0, row


@pytest.mark.parametrize(
    "pattern",
    ["aistpp/gBR*", "cmu_salsa/6*_01", "cmu_solo/*", "kimore/p[26]1_*", "ui_prmd/s01/*e01*", "../video/*/*/truth*"],
)
def test_archives_in_metres_with_y_up_keep_their_coordinates(data, pattern):
    paths = list((data / "motion").glob(f"{pattern}.npz"))
    assert paths
    for path in paths:
        motion = read_motion(path)
        with np.load(path) as archive:
            for name, points in zip(archive["joint_names"], archive["joints"].swapaxes(0, 1), strict=True):
                name = {"head": "nose", "l_foot": "l_toe", "r_foot": "r_toe"}.get(name, name)
                if name in JOINT_NAMES:
                    np.testing.assert_array_equal(motion.joints_m[:, JOINT_NAMES.index(name)], points, f"{path}")


@pytest.mark.parametrize("take", ["walk", "squat"])
def test_hips_placed_from_the_pelvis_are_near_opencaps_own_hip_centres(data, tmp_path, take):
    text = (data / f"video/mv-opencap/{take}/reference.trc").read_text().replace("Hip\t", "Unused\t")
    theirs = read_motion(save_text(tmp_path / "a.trc", text))
    ours = read_motion(save_text(tmp_path / "b.trc", text.replace("HJC", "Unused")))
    # Measured: 4 cm. OpenCap predicts these markers 38 cm apart, wider than a real pelvis.
    assert 0 < np.linalg.norm(ours.joints_m - theirs.joints_m, axis=-1)[:, [Joint.L_HIP, Joint.R_HIP]].mean() < 0.05
